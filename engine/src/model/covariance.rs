//! The covariance of the estimates, and the standard errors and Wald tests that follow from it.
//!
//! It is held as whitener · meat · whitenerᵀ. A gradient times the whitener is *whitened*: in the
//! orthonormal basis of the fitted columns, where collinearity costs no digits. Beside eliminated
//! levels, that is the basis in which they come first, and not the solution's own.

use super::crowding::{Crowding, Reach};
use super::filling::ScoreProducts;
use super::meat_root::{meat_root, with_rank_of_at_most};
use super::null_space::NotEstimable;
use super::satterthwaite::Satterthwaite;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::Matrix;
use crate::numeric::columns::{Columns, per_row};
use crate::numeric::distributions::f_tail;
use crate::numeric::form::Form;
use crate::numeric::kernels::{add_scaled, dot};
use crate::numeric::linear::squared_lengths;
use crate::numeric::matrix::{product, product_in_steps, row_squares, square_in_steps};
use crate::numeric::qr::OrthonormalBasis;
use crate::numeric::random::Random;
use crate::numeric::solve::{Solution, Whitener};
use crate::numeric::triangular::{Real, whitened_length};
use nalgebra::DVector;
use std::convert::Infallible;
use std::sync::Arc;

pub use super::covariance_kind::{CovarianceKind, SecondWay};

/// A quantity rests on one unit if more than this share of its classic variance does. Less would
/// not show in its standard error, and rounding stays well below it.
pub(super) const LONE_SHARE: f64 = 1e-6;
/// A combination has no variance but for rounding, if it has under this share of what its parts have.
pub(super) const LEAST_VARIANCE_SHARE: f64 = 1e-12;

/// The covariance of the whitened coefficients.
#[derive(Clone, Debug)]
pub enum Meat {
    /// This standard deviation in every direction.
    Spherical(f64),
    Sandwich(Arc<Sandwich>),
}

/// Each form is of a whitened gradient.
#[derive(Clone, Debug)]
pub struct Sandwich {
    /// Its variance.
    pub spread: Form,
    /// The most that the rank of that can be.
    pub most_rank: usize,
    /// The square of its part along which the fit is decided by one row or one cluster alone, or by
    /// a few observations that are fitted exactly. No variance may have such a part.
    pub lone: Form,
    /// Likewise for exactly fitted rows, however many, and for what clipping left with no variance.
    /// No variance may lie wholly there.
    pub exact: Form,
    /// `None` where no test can be inflated by it.
    pub crowding: Option<Crowding>,
}

impl Sandwich {
    /// With no direction in doubt.
    pub(super) fn new(meat: ScoreProducts, most_rank: usize, context: &Context) -> Result<Self> {
        let (spread, most_rank) = match meat {
            ScoreProducts::Sparse(form) => (form, most_rank),
            ScoreProducts::Full(matrix) => {
                let root = with_rank_of_at_most(meat_root(&matrix, context)?, most_rank, context)?;
                let rank = root.ncols();
                (root.into(), rank)
            }
        };
        let none = Form::from(Matrix::zeros(spread.root.nrows(), 0));
        Ok(Self {
            spread,
            most_rank,
            lone: none.clone(),
            exact: none,
            crowding: None,
        })
    }

    /// An irregular vector, which has a part along every direction.
    pub(super) fn probe(&self, random: &mut Random) -> Vec<f64> {
        let axes = self.spread.root.nrows();
        (0..axes).map(|_| random.normal()).collect()
    }
}

#[derive(Clone, Debug)]
pub struct Covariance {
    pub(super) vcov: CovarianceKind,
    /// For the columns less `shift`.
    pub(super) whitener: Whitener,
    pub(super) shift: Vec<f64>,
    /// The whitener's first row for the unshifted columns.
    pub(super) intercept_row: Vec<f64>,
    pub(super) meat: Meat,
    pub(super) df: f64,
    /// Where each quantity has degrees of freedom of its own.
    pub(super) satterthwaite: Option<Satterthwaite>,
}

/// A joint test that some quantities are all zero.
#[derive(Clone, Copy, Debug)]
pub struct Wald {
    /// The chi-square over `df`.
    pub f: f64,
    pub df: f64,
    /// Infinite for a chi-square test.
    pub df_denominator: f64,
    pub p: f64,
    /// In least squares, the rise in the residual sum of squares under the restrictions.
    pub ss: f64,
    /// Why there is no test, if there is none.
    pub obstacle: Option<NotEstimable>,
}

impl Wald {
    /// Without its figures, if there is an obstacle.
    pub(super) fn unless(self, obstacle: Option<NotEstimable>) -> Self {
        if obstacle.is_none() {
            return self;
        }
        Self {
            f: f64::NAN,
            p: f64::NAN,
            ss: f64::NAN,
            obstacle,
            ..self
        }
    }
}

impl Covariance {
    pub(super) fn new(vcov: CovarianceKind, bread: &Solution, meat: Meat, df: f64) -> Self {
        let shift = bread.linear.shift.clone();
        let (whitener, intercept_row) = match bread.whitener.eliminated() {
            None => (bread.whitener.clone(), bread.intercept_row.clone()),
            Some(basis) => {
                let mut at_origin = Vec::from_iter(shift.iter().map(|it| -it));
                at_origin[0] = 1.0;
                (
                    Whitener::Eliminated(basis.clone()),
                    basis.whiten(&at_origin),
                )
            }
        };
        Self {
            vcov,
            whitener,
            shift,
            intercept_row,
            meat,
            df,
            satterthwaite: None,
        }
    }

    /// Of generalised least squares, with errors of this scale whose correlation was estimated.
    pub fn with_estimated_correlation(
        bread: &Solution,
        sd: f64,
        df: f64,
        satterthwaite: Satterthwaite,
    ) -> Self {
        Self {
            satterthwaite: Some(satterthwaite),
            ..Self::new(CovarianceKind::Classic, bread, Meat::Spherical(sd), df)
        }
    }

    pub fn vcov(&self) -> &CovarianceKind {
        &self.vcov
    }

    /// The degrees of freedom of t and F: infinite for z tests, and zero where there is no test.
    pub fn df(&self) -> f64 {
        self.df
    }

    /// Whether each quantity has its own, in place of [`Self::df`].
    pub fn has_satterthwaite_df(&self) -> bool {
        self.satterthwaite.is_some()
    }

    /// For each whitened gradient.
    pub(super) fn df_of(&self, whitened: &Matrix) -> Vec<f64> {
        match &self.satterthwaite {
            Some(satterthwaite) => satterthwaite.df_of(whitened, self.df),
            None => vec![self.df; whitened.nrows()],
        }
    }

    /// By slot.
    pub(super) fn df_of_coefficients(&self) -> Vec<f64> {
        let slots = Vec::from_iter(0..self.whitener.slots());
        match self.satterthwaite {
            Some(_) => self.df_of(&self.whitened_coefficients(&slots)),
            None => vec![self.df; slots.len()],
        }
    }

    /// For the linear predictor of each row of a design; `None` where all have [`Self::df`].
    pub(super) fn df_of_rows(&self, design: &dyn Columns) -> Result<Option<Vec<f64>>> {
        if self.satterthwaite.is_none() {
            return Ok(None);
        }
        let df = per_row(design, |picks, _, out| {
            let whitened = self
                .whitener
                .whiten_rows(&design.matrix(&picks, &self.shift)?);
            out.copy_from_slice(&self.df_of(&whitened));
            Ok(())
        });
        df.map(Some)
    }

    /// Why a variance along a lone direction is missing.
    pub fn lone_cause(&self) -> NotEstimable {
        let has_exact_rows = matches!(&self.meat, Meat::Sandwich(it) if !it.exact.is_empty());
        match self.vcov {
            _ if self.vcov.is_clipped() => NotEstimable::NegativeOrOneCluster,
            CovarianceKind::Clustered { .. } if has_exact_rows => {
                NotEstimable::ExactRowsOrOneCluster
            }
            CovarianceKind::Clustered { .. } => NotEstimable::OneCluster,
            _ if has_exact_rows => NotEstimable::ExactRows,
            _ => NotEstimable::OneRow,
        }
    }

    /// Each set of directions, with the share of a gradient's squared length that may lie along it.
    fn doubtful_directions(&self) -> Vec<(&Form, f64)> {
        let Meat::Sandwich(sandwich) = &self.meat else {
            return Vec::new();
        };
        let mut sets = vec![
            (&sandwich.lone, LONE_SHARE),
            (&sandwich.exact, 1.0 - LONE_SHARE),
        ];
        sets.retain(|(directions, _)| !directions.is_empty());
        sets
    }

    /// Row by row, the whitened gradients of quantities with this Jacobian in the coefficients.
    pub(super) fn whiten(&self, jacobian: &Matrix) -> Matrix {
        let mut of_slopes = jacobian.clone();
        of_slopes.column_mut(0).fill(0.0);
        let mut whitened = self.whitener.whiten_rows(&of_slopes);
        let intercept_row = DVector::from_column_slice(&self.intercept_row);
        whitened.ger(1.0, &jacobian.column(0), &intercept_row, 1.0);
        whitened
    }

    /// The same of these slots' coefficients.
    pub(super) fn whitened_coefficients(&self, slots: &[usize]) -> Matrix {
        let mut whitened = self.whitener.rows(slots);
        if let Some(row) = slots.iter().position(|&slot| slot == 0) {
            whitened.row_mut(row).copy_from_slice(&self.intercept_row);
        }
        whitened
    }

    /// The covariances of these whitened gradients, whether or not they are in doubt.
    pub(super) fn of_whitened(&self, whitened: &Matrix, context: &Context) -> Result<Matrix> {
        match &self.meat {
            Meat::Spherical(sd) => square_in_steps(&(whitened * *sd), context),
            Meat::Sandwich(sandwich) => sandwich.spread.between_rows(whitened, context),
        }
    }

    /// For each of some whitened gradients, whether too much of it is along a doubtful direction.
    fn rests_on_one<E>(&self, count: usize, squares: &impl Squares<E>) -> Result<Vec<bool>, E> {
        let mut is_lone = vec![false; count];
        for (directions, share) in self.doubtful_directions() {
            let pairs = squares(Some(directions))?.into_iter().zip(squares(None)?);
            for ((along, whole), is_lone) in pairs.zip(&mut is_lone) {
                *is_lone |= along > share * whole;
            }
        }
        Ok(is_lone)
    }

    fn errors_by<E>(&self, squares: impl Squares<E>) -> Result<Vec<Option<f64>>, E> {
        let (variances, scale) = match &self.meat {
            Meat::Spherical(sd) => (squares(None)?, *sd),
            Meat::Sandwich(sandwich) => (squares(Some(&sandwich.spread))?, 1.0),
        };
        let is_lone = self.rests_on_one(variances.len(), &squares)?;
        // Summing products of a factor's coded entries can leave a variance of zero just below it.
        let errors = variances.into_iter().map(|it| scale * it.root());
        let pairs = errors.zip(is_lone);
        Ok(pairs
            .map(|(se, is_lone)| (!is_lone).then_some(se))
            .collect())
    }

    /// For each whitened gradient; `None` where it would rest on one row or one cluster.
    pub(super) fn standard_errors(&self, whitened: &Matrix) -> Vec<Option<f64>> {
        let Ok(errors) = self.errors_by(squares_of(whitened));
        errors
    }

    /// As [`Self::standard_errors`], for each slot's coefficient.
    pub(super) fn standard_errors_of_coefficients(&self) -> Vec<Option<f64>> {
        let Ok(errors) = self.errors_by(|form: Option<&Form>| -> Result<_, Infallible> {
            let Some(form) = form else {
                let mut squares = self.whitener.row_squares();
                squares[0] = dot(&self.intercept_row, &self.intercept_row);
                return Ok(squares);
            };
            let mut squares = row_squares(&self.whitener.combinations(&form.root));
            if let Some((sparse, basis)) = form.sparse.as_ref().zip(self.whitener.eliminated()) {
                for (slot, square) in squares.iter_mut().enumerate() {
                    *square += sparse.quadratic_form(&basis.own[slot], basis.border_row(slot));
                }
            }
            let intercept_row = Matrix::from_row_slice(1, form.root.nrows(), &self.intercept_row);
            squares[0] = form.at_rows(&intercept_row)[0];
            Ok(squares)
        });
        errors
    }

    /// As [`Self::standard_errors`], for the linear predictor of each row of a design.
    pub(super) fn standard_errors_of_rows(&self, design: &dyn Columns) -> Result<Vec<Option<f64>>> {
        self.errors_by(|form: Option<&Form>| match form {
            Some(form) => self.form_at_rows(form, design),
            None => self.whitener.squared_lengths(design, &self.shift),
        })
    }

    fn form_at_rows(&self, form: &Form, design: &dyn Columns) -> Result<Vec<f64>> {
        let root = self.whitener.combinations(&form.root);
        let mut values = squared_lengths(design, &self.shift, &root)?;
        if let Some((sparse, basis)) = form.sparse.as_ref().zip(self.whitener.eliminated()) {
            let of_sparse = per_row(design, |picks, _, out| {
                basis.visit_rows(design, &self.shift, &picks, |row, level, border| {
                    out[row] = sparse.quadratic_form(level, border);
                })
            })?;
            add_scaled(&mut values, 1.0, &of_sparse);
        }
        Ok(values)
    }

    /// Tests quantities with these values and whitened gradients, one to a row. Those that follow
    /// from the others are passed over.
    pub(super) fn wald_whitened(
        &self,
        values: &[f64],
        whitened: &Matrix,
        context: &Context,
    ) -> Result<Wald> {
        let (df, ss, _) = whitened_length(&whitened.transpose(), values, context)?;
        let Ok(is_lone) = self.rests_on_one(values.len(), &squares_of(whitened));
        let chi_square = match &self.meat {
            Meat::Spherical(sd) => Ok(ss / (sd * sd)),
            Meat::Sandwich(_) if is_lone.contains(&true) => Err(self.lone_cause()),
            Meat::Sandwich(sandwich) if df > sandwich.most_rank => Err(self.too_few_variances()),
            Meat::Sandwich(sandwich) => {
                let root = covariance_root(&sandwich.spread, whitened, context)?;
                match whitened_length(&root, values, context)? {
                    (rank, chi_square, _)
                        if rank == df && ss >= chi_square * least_variance(&root, whitened) =>
                    {
                        Ok(chi_square)
                    }
                    _ => Err(self.too_few_variances()),
                }
            }
        };
        let df_denominator = match &self.satterthwaite {
            Some(satterthwaite) => satterthwaite.joint_df(whitened, df, self.df, context)?,
            None => self.df,
        };
        let wald = self.wald_from(chi_square, df, df_denominator, ss);
        let reach = match self.whitener.eliminated() {
            Some(_) => Reach::BesideLevels,
            None => Reach::Anywhere,
        };
        self.unless_crowded(wald, reach, || projection_on(whitened, context), context)
    }

    /// Tests a sum of squares with so many degrees of freedom; `None` under a sandwich.
    pub fn wald_of_squares(&self, ss: f64, df: usize) -> Option<Wald> {
        let Meat::Spherical(sd) = self.meat else {
            return None;
        };
        Some(self.wald_from(Ok(ss / (sd * sd)), df, self.df, ss))
    }

    /// Why a sandwich of lower rank than a hypothesis gives no test.
    pub(super) fn too_few_variances(&self) -> NotEstimable {
        match self.vcov {
            CovarianceKind::Clustered { .. } => NotEstimable::FewClusters,
            _ if !self.doubtful_directions().is_empty() => self.lone_cause(),
            _ => NotEstimable::NoResiduals,
        }
    }

    pub(super) fn wald_from(
        &self,
        mut chi_square: Result<f64, NotEstimable>,
        df: usize,
        df_denominator: f64,
        ss: f64,
    ) -> Wald {
        if self.df == 0.0 {
            chi_square = Err(NotEstimable::NoResiduals);
        }
        let df = df as f64;
        let f = chi_square.map_or(f64::NAN, |chi_square| chi_square / df);
        Wald {
            f,
            df,
            df_denominator,
            p: f_tail(f, df, df_denominator),
            ss,
            obstacle: chi_square.err(),
        }
    }
}

/// Gives a vector's part in the span of these gradients.
fn projection_on(whitened: &Matrix, context: &Context) -> Result<impl Fn(&[f64]) -> Vec<f64>> {
    let axes = OrthonormalBasis::of(&whitened.transpose(), context)?.axes(context)?;
    let projection = Form::from(axes);
    Ok(move |vector: &[f64]| projection.times(vector))
}

/// Columns whose products with each other are the covariances of these whitened gradients.
fn covariance_root(spread: &Form, whitened: &Matrix, context: &Context) -> Result<Matrix> {
    if spread.sparse.is_none() {
        return Ok(product(whitened, &spread.root).transpose());
    }
    // Along orthonormal axes, gradients that are nearly alike lose no digits.
    let basis = OrthonormalBasis::of(&whitened.transpose(), context)?;
    let along_axes = spread.between_rows(&basis.axes(context)?.transpose(), context)?;
    let root = meat_root(&along_axes, context)?;
    product_in_steps(&root.transpose(), &basis.coordinates(), context)
}

/// For each unit of squared length, the least variance that a combination of these gradients can have
/// beyond rounding. `root` is as [`covariance_root`] gives it.
fn least_variance(root: &Matrix, whitened: &Matrix) -> f64 {
    let pairs = root.column_iter().zip(row_squares(whitened));
    let variances = pairs.map(|(column, square)| column.norm_squared() / square);
    let least = variances.filter(|it| it.is_finite()).reduce(f64::min);
    LEAST_VARIANCE_SHARE * least.unwrap_or(0.0)
}

/// Gives a form's value at each of some whitened gradients or, given `None`, its squared length.
/// Only gradients that are read from rows can fail.
trait Squares<E>: Fn(Option<&Form>) -> Result<Vec<f64>, E> {}

impl<E, F: Fn(Option<&Form>) -> Result<Vec<f64>, E>> Squares<E> for F {}

fn squares_of(whitened: &Matrix) -> impl Squares<Infallible> {
    move |form: Option<&Form>| {
        Ok(form.map_or_else(|| row_squares(whitened), |form| form.at_rows(whitened)))
    }
}
