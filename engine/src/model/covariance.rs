//! The covariance of the estimates, and the standard errors and Wald tests that follow from it.
//!
//! It is held as whitener · meat · whitenerᵀ. A gradient times the whitener is *whitened*: in the
//! orthonormal basis of the fitted columns, where collinearity costs no digits.

use super::null_space::NotEstimable;
use super::satterthwaite::Satterthwaite;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::Matrix;
use crate::numeric::columns::{Columns, per_row};
use crate::numeric::distributions::f_tail;
use crate::numeric::linear::squared_lengths;
use crate::numeric::solve::Solution;
use crate::numeric::triangular::whitened_length;

pub use super::covariance_kind::{CovarianceKind, SecondWay};

/// A quantity rests on one unit if more than this share of its classic variance does. Less would
/// not show in its standard error, and rounding stays well below it.
const LONE_SHARE: f64 = 1e-6;

/// A square root of the covariance of the whitened coefficients.
#[derive(Clone, Debug)]
pub enum Meat {
    /// This standard deviation in every direction.
    Spherical(f64),
    Sandwich {
        /// One row for each whitened coefficient.
        root: Matrix,
        /// Orthonormal columns along which the fit is decided by one row or one cluster alone, or
        /// by a few observations that are fitted exactly. No variance may have a part along them.
        lone: Matrix,
        /// Likewise for exactly fitted rows, however many, and for what clipping left with no
        /// variance. No variance may lie wholly along them.
        exact: Matrix,
    },
}

#[derive(Clone, Debug)]
pub struct Covariance {
    pub(super) vcov: CovarianceKind,
    /// One row for each slot, for the columns less `shift`.
    pub(super) whitener: Matrix,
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
        Self {
            vcov,
            whitener: bread.whitener.clone(),
            shift: bread.linear.shift.clone(),
            intercept_row: bread.intercept_row.clone(),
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

    /// For the linear predictor of each row of a design; `None` where all have [`Self::df`].
    pub(super) fn df_of_rows(&self, design: &dyn Columns) -> Result<Option<Vec<f64>>> {
        if self.satterthwaite.is_none() {
            return Ok(None);
        }
        let df = per_row(design, |picks, _, out| {
            let whitened = design.matrix(&picks, &self.shift)? * &self.whitener;
            out.copy_from_slice(&self.df_of(&whitened));
            Ok(())
        });
        df.map(Some)
    }

    /// Why a variance along a lone direction is missing.
    pub fn lone_cause(&self) -> NotEstimable {
        let has_exact_rows =
            matches!(&self.meat, Meat::Sandwich { exact, .. } if exact.ncols() > 0);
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
    fn doubtful_directions(&self) -> Vec<(&Matrix, f64)> {
        let Meat::Sandwich { lone, exact, .. } = &self.meat else {
            return Vec::new();
        };
        let mut sets = vec![(lone, LONE_SHARE), (exact, 1.0 - LONE_SHARE)];
        sets.retain(|(directions, _)| directions.ncols() > 0);
        sets
    }

    /// Row by row, the whitened gradient of each coefficient.
    pub(super) fn whitened_coefficients(&self) -> Matrix {
        let mut whitened = self.whitener.clone();
        whitened.row_mut(0).copy_from_slice(&self.intercept_row);
        whitened
    }

    /// Rows whose products with each other are the covariances of these whitened gradients.
    pub(super) fn root(&self, whitened: &Matrix) -> Matrix {
        match &self.meat {
            Meat::Spherical(sd) => whitened * *sd,
            Meat::Sandwich { root, .. } => whitened * root,
        }
    }

    /// The covariances of these whitened gradients, whether or not they are in doubt.
    pub fn of_whitened(&self, whitened: &Matrix) -> Matrix {
        let root = self.root(whitened);
        &root * root.transpose()
    }

    /// For each whitened gradient, whether too much of it is along a doubtful direction.
    pub(super) fn rests_on_one(&self, whitened: &Matrix) -> Vec<bool> {
        let mut is_lone = vec![false; whitened.nrows()];
        for (directions, share) in self.doubtful_directions() {
            let along = row_squares(&(whitened * directions));
            mark_above(share, &along, &row_squares(whitened), &mut is_lone);
        }
        is_lone
    }

    /// For each whitened gradient; `None` where it would rest on one row or one cluster.
    pub fn standard_errors(&self, whitened: &Matrix) -> Vec<Option<f64>> {
        let variances = row_squares(&self.root(whitened));
        unless_lone(variances, self.rests_on_one(whitened))
    }

    /// As [`Self::standard_errors`], for the linear predictor of each row of a design.
    pub(super) fn standard_errors_of_rows(&self, design: &dyn Columns) -> Result<Vec<Option<f64>>> {
        let squares = |root: &Matrix| squared_lengths(design, &self.shift, root);
        let variances = squares(&self.root(&self.whitener))?;
        let mut is_lone = vec![false; variances.len()];
        for (directions, share) in self.doubtful_directions() {
            let along = squares(&(&self.whitener * directions))?;
            mark_above(share, &along, &squares(&self.whitener)?, &mut is_lone);
        }
        Ok(unless_lone(variances, is_lone))
    }

    /// Tests quantities with these values and whitened gradients, one to a row. Those that follow
    /// from the others are passed over.
    pub fn wald_whitened(
        &self,
        values: &[f64],
        whitened: &Matrix,
        context: &Context,
    ) -> Result<Wald> {
        let (df, ss, _) = whitened_length(&whitened.transpose(), values, context)?;
        let chi_square = match &self.meat {
            _ if self.df == 0.0 => Err(NotEstimable::NoResiduals),
            Meat::Spherical(sd) => Ok(ss / (sd * sd)),
            Meat::Sandwich { .. } if self.rests_on_one(whitened).contains(&true) => {
                Err(self.lone_cause())
            }
            Meat::Sandwich { .. } => {
                let root = self.root(whitened).transpose();
                match (whitened_length(&root, values, context)?, &self.vcov) {
                    ((rank, chi_square, _), _) if rank == df => Ok(chi_square),
                    (_, CovarianceKind::Clustered { .. }) => Err(NotEstimable::FewClusters),
                    _ => Err(NotEstimable::NoResiduals),
                }
            }
        };
        let df_denominator = match &self.satterthwaite {
            Some(satterthwaite) => satterthwaite.joint_df(whitened, df, self.df),
            None => self.df,
        };
        let df = df as f64;
        let f = chi_square.map_or(f64::NAN, |chi_square| chi_square / df);
        Ok(Wald {
            f,
            df,
            df_denominator,
            p: f_tail(f, df, df_denominator),
            ss,
            obstacle: chi_square.err(),
        })
    }
}

fn row_squares(matrix: &Matrix) -> Vec<f64> {
    let mut squares = vec![0.0; matrix.nrows()];
    for column in matrix.column_iter() {
        for (sum, value) in squares.iter_mut().zip(&column) {
            *sum += value * value;
        }
    }
    squares
}

fn mark_above(share: f64, parts: &[f64], wholes: &[f64], marks: &mut [bool]) {
    for ((part, whole), mark) in parts.iter().zip(wholes).zip(marks) {
        *mark |= *part > share * whole;
    }
}

fn unless_lone(variances: Vec<f64>, is_lone: Vec<bool>) -> Vec<Option<f64>> {
    // Summing products of a factor's coded entries can leave a variance of zero just below it.
    let root = |variance: f64| if variance < 0.0 { 0.0 } else { variance.sqrt() };
    let pairs = variances.into_iter().zip(is_lone);
    pairs
        .map(|(variance, is_lone)| (!is_lone).then(|| root(variance)))
        .collect()
}
