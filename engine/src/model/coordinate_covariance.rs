//! The covariance of the response's coordinates, in the orthonormal basis of its solution.
//!
//! Beside eliminated levels that is not the covariance's own basis, so directions are carried over.

use super::covariance::Covariance;
use super::subspace::Subspace;
use super::wald::Wald;
use super::wide_test::Tested;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::Matrix;
use crate::numeric::kernels::dot;
use crate::numeric::matrix::{by_columns, column_of};
use crate::numeric::qr::OrthonormalBasis;
use crate::numeric::solve::{LevelsEliminated, Solution};
use crate::numeric::triangular::Triangle;
use nalgebra::DVector;
use std::borrow::Cow;

/// Carrying a column over goes through cross-products, and can move it by this share of its length.
const CARRYING_ROUNDING: f64 = 1e-7;

pub struct CoordinateCovariance<'a> {
    pub covariance: Cow<'a, Covariance>,
    /// The solution that it was estimated for.
    pub bread: &'a Solution,
    pub context: &'a Context,
}

/// What the basis's last axes span beyond some independent columns, which have a row for each of them.
/// In a regression on instruments, those axes are what the instruments add to the other terms.
#[derive(Clone, Copy)]
pub struct LastAxesBeyond<'a>(pub &'a Matrix);

impl CoordinateCovariance<'_> {
    pub fn df(&self) -> f64 {
        self.covariance.df()
    }

    /// By slot; `None` where it would rest on one row or one cluster.
    pub fn errors_of_coefficients(&self) -> Vec<Option<f64>> {
        self.covariance.standard_errors_of_coefficients()
    }

    /// The covariances along these columns, whether or not they are in doubt.
    pub fn along(&self, directions: &Matrix) -> Result<Matrix> {
        (self.covariance).of_whitened(&self.carried_over(directions).transpose(), self.context)
    }

    /// Tests that the response has no part along these columns.
    pub fn test_directions(&self, directions: &Matrix) -> Result<Wald> {
        self.test_part(self.bread.response().as_slice(), directions)
    }

    /// Tests that it has no part at all, or none but along the constant.
    pub fn test_all(&self, beyond_constant: bool) -> Result<Wald> {
        let rank = self.bread.rank();
        let constant = beyond_constant.then(|| self.bread.constant_direction());
        if let Some(basis) = self.bread.whitener.eliminated() {
            let mut subspace = Subspace::everything(basis);
            if let Some(constant) = constant {
                let constant = Matrix::from_columns(&[constant]);
                subspace = subspace.less(&self.carried_over(&constant), self.context)?;
            }
            return self.test_along(self.bread.response().as_slice(), &Tested::within(&subspace));
        }
        let mut directions = Matrix::identity(rank, rank);
        if let Some(constant) = constant {
            let pivot = constant.iamax();
            let balance = constant.transpose() / -constant[pivot];
            directions.row_mut(pivot).copy_from(&balance);
            directions = directions.remove_column(pivot);
        }
        self.test_directions(&directions)
    }

    /// Tests what the slots of `with` add to the span of those of `without`, which are among them.
    /// `None` unless levels are eliminated, and their basis is exact enough to tell what is added.
    pub fn test_addition(&self, without: &[usize], with: &[usize]) -> Result<Option<Wald>> {
        let Some(basis) = self.bread.whitener.eliminated() else {
            return Ok(None);
        };
        let beyond = |slots| self.beyond_with_left_out(slots, basis);
        let Some((within, beyond)) = beyond(without)?.zip(beyond(with)?) else {
            return Ok(None);
        };
        let tested = Tested {
            within: &within,
            beyond: Some(&beyond),
        };
        self.test_along(self.bread.response().as_slice(), &tested)
            .map(Some)
    }

    /// Tests that a response with these coordinates has no part along those directions.
    pub fn test_last_axes(&self, coordinates: &[f64], axes: LastAxesBeyond) -> Result<Wald> {
        match self.subspace_of(axes)? {
            Some(subspace) => self.test_along(coordinates, &Tested::within(&subspace)),
            None => self.test_part(coordinates, &self.directions_of(axes)?),
        }
    }

    /// The sum of the variances along them; missing if one would rest on one row or one cluster.
    pub fn total_variance(&self, axes: LastAxesBeyond) -> Result<f64> {
        if let Some(subspace) = self.subspace_of(axes)? {
            return Ok(self.covariance.total_variance_in(&subspace));
        }
        let whitened = self.carried_over(&self.directions_of(axes)?).transpose();
        let errors = self.covariance.standard_errors(&whitened);
        Ok(errors.iter().map(|se| se.unwrap_or(f64::NAN).powi(2)).sum())
    }

    /// As orthonormal columns.
    fn directions_of(&self, LastAxesBeyond(columns): LastAxesBeyond) -> Result<Matrix> {
        let rest = OrthonormalBasis::of(columns, self.context)?.complement(self.context)?;
        Ok(rest.insert_rows(0, self.bread.rank() - columns.nrows(), 0.0))
    }

    /// `None` where they are few enough to be written out.
    fn subspace_of(&self, LastAxesBeyond(columns): LastAxesBeyond) -> Result<Option<Subspace>> {
        let basis = self.bread.whitener.eliminated();
        let Some(basis) = basis.filter(|basis| columns.nrows() > basis.border_axes()) else {
            return Ok(None);
        };
        let earlier = self.bread.rank() - columns.nrows();
        let columns = columns.clone().insert_rows(0, earlier, 0.0);
        let last_axes = self.all_beyond(&self.bread.kept[..earlier], basis)?;
        last_axes
            .less(&self.carried_over(&columns), self.context)
            .map(Some)
    }

    /// All that the kept ones of these slots do not span, which is what the other coefficients'
    /// gradients do.
    fn all_beyond(&self, slots: &[usize], basis: &LevelsEliminated) -> Result<Subspace> {
        let mut is_other = vec![true; self.bread.slots()];
        slots.iter().for_each(|&slot| is_other[slot] = false);
        let others = self.bread.kept.iter().filter(|&&slot| is_other[slot]);
        let zeros = others.map(|&slot| (slot, 0.0));
        Ok(self.covariance.subspace_of(zeros, basis, self.context)?.0)
    }

    /// A column that was left out may depend on some that are not among `slots`, and so add to their
    /// span. `None` if what it adds is lost in rounding, as beside a number that is far from zero.
    fn beyond_with_left_out(
        &self,
        slots: &[usize],
        basis: &LevelsEliminated,
    ) -> Result<Option<Subspace>> {
        let beyond_kept = self.all_beyond(slots, basis)?;
        if slots.iter().all(|&slot| self.bread.is_kept(slot)) {
            return Ok(Some(beyond_kept));
        }
        let added = self.added_by_left_out(slots, &beyond_kept)?;
        let beyond = beyond_kept.less(&added, self.context)?;
        let rank = self.bread.fit_of(slots, self.context)?.rank;
        Ok((rank + beyond.dimension == self.bread.rank()).then_some(beyond))
    }

    /// Independent columns that span the parts of the left-out slots in a subspace.
    fn added_by_left_out(&self, slots: &[usize], beyond_kept: &Subspace) -> Result<Matrix> {
        let (mut parts, mut floors) = (Vec::new(), Vec::new());
        for &slot in slots.iter().filter(|&&slot| !self.bread.is_kept(slot)) {
            self.context.checkpoint()?;
            let column = self.in_own_basis(self.bread.coordinates.column(slot).as_slice());
            let rounding = CARRYING_ROUNDING * dot(&column, &column).sqrt();
            let floor = rounding.max(self.bread.negligible(slot));
            let part = beyond_kept.project(&column);
            if dot(&part, &part).sqrt() > floor {
                parts.push(part);
                floors.push(floor);
            }
        }
        let independent = Triangle::from_columns(parts.clone(), &floors, self.context)?.kept;
        let shape = (self.bread.rank(), independent.len());
        Ok(by_columns(shape, &|index| {
            parts[independent[index]].clone()
        }))
    }

    fn test_part(&self, coordinates: &[f64], directions: &Matrix) -> Result<Wald> {
        let values = directions.tr_mul(&DVector::from_column_slice(coordinates));
        let whitened = self.carried_over(directions).transpose();
        self.covariance
            .wald_whitened(values.as_slice(), &whitened, self.context)
    }

    fn test_along(&self, coordinates: &[f64], tested: &Tested) -> Result<Wald> {
        self.covariance
            .wald_along(tested, &self.in_own_basis(coordinates), self.context)
    }

    /// Each column in the covariance's own basis.
    fn carried_over<'m>(&self, columns: &'m Matrix) -> Cow<'m, Matrix> {
        if !self.bread.has_eliminated_levels() {
            return Cow::Borrowed(columns);
        }
        let carried = |index| self.in_own_basis(column_of(columns, index));
        Cow::Owned(by_columns(columns.shape(), &carried))
    }

    fn in_own_basis(&self, coordinates: &[f64]) -> Vec<f64> {
        let products = self.bread.coordinates.products_with(coordinates);
        self.covariance.whitener.whiten(&products)
    }
}
