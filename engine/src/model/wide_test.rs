//! The Wald test of thousands of eliminated levels, by way of the few slots that are not tested.
//!
//! The tested part of the fit has coordinates c. What those other slots' coordinates cannot take up of
//! c is its sum of squares, and under a sandwich the same holds once both are divided by the meat.

use super::covariance::{Covariance, Meat, Wald};
use crate::context::Context;
use crate::error::Result;
use crate::numeric::Matrix;
use crate::numeric::matrix::to_columns;
use crate::numeric::solve::{Coordinates, Whitener};
use crate::numeric::triangular::Triangle;

impl Covariance {
    /// Tests that these slots' coefficients, which have these values, are all zero.
    pub(super) fn wald_of_slots(
        &self,
        slots: &[usize],
        values: &[f64],
        context: &Context,
    ) -> Result<Wald> {
        match self.wald_by_other_slots(slots, values, context)? {
            Some(wald) => Ok(wald),
            None => self.wald_whitened(values, &self.whitened_coefficients(slots), context),
        }
    }

    /// `None` where that is no shorter a way.
    fn wald_by_other_slots(
        &self,
        slots: &[usize],
        values: &[f64],
        context: &Context,
    ) -> Result<Option<Wald>> {
        let Whitener::Compact(triangle, _) = &self.whitener else {
            return Ok(None);
        };
        let mut tested = vec![None; self.whitener.slots()];
        for (&slot, &value) in slots.iter().zip(values) {
            tested[slot] = Some(value);
        }
        let mut others = triangle.kept.clone();
        others.retain(|&slot| tested[slot].is_none());
        let df = triangle.kept.len() - others.len();
        // The intercept is no coefficient of the shifted slots.
        if df <= others.len() || tested[0].is_some() {
            return Ok(None);
        }
        let coordinates = Coordinates::Compact(triangle.clone());
        let mut columns = coordinates
            .columns(&others)
            .insert_column(others.len(), 0.0);
        let weights = Vec::from_iter(tested.iter().map(|value| value.unwrap_or(0.0)));
        let of_tested = coordinates.of_combination(&weights);
        columns.column_mut(others.len()).copy_from_slice(&of_tested);
        let ss = left_of_last(&columns, context)?;

        let errors = self.standard_errors_of_coefficients();
        let chi_square = match &self.meat {
            Meat::Spherical(sd) => Ok(ss / (sd * sd)),
            _ if slots.iter().any(|&slot| errors[slot].is_none()) => Err(self.lone_cause()),
            Meat::Sandwich { root, .. } if root.ncols() < df => Err(self.too_few_variances()),
            Meat::Sandwich { root, .. } => match divided_by(root, &columns) {
                Some(divided) => Ok(left_of_last(&divided, context)?),
                None => return Ok(None),
            },
        };
        Ok(Some(self.wald_from(chi_square, df, self.df, ss)))
    }
}

/// The squared length of what the other columns leave of the last.
fn left_of_last(columns: &Matrix, context: &Context) -> Result<f64> {
    let floors = vec![0.0; columns.ncols()];
    let triangle = Triangle::from_columns(to_columns(columns), &floors, context)?;
    Ok(triangle.remaining[columns.ncols() - 1].powi(2))
}

/// `None` unless the root is a lower triangle, as that of a meat of full rank is.
fn divided_by(root: &Matrix, columns: &Matrix) -> Option<Matrix> {
    let is_lower = |index: usize| root.view_range(..index, index).iter().all(|it| *it == 0.0);
    let is_triangle = root.is_square() && (0..root.ncols()).all(is_lower);
    is_triangle.then(|| root.solve_lower_triangular(columns))?
}
