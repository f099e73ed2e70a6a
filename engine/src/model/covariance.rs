//! The covariance of the estimates.
//!
//! It is held as whitener · meat · whitenerᵀ. A gradient times the whitener is *whitened*: in the
//! orthonormal basis of the fitted columns, where collinearity costs no digits. Beside eliminated
//! levels, that is the basis in which they come first, and not the solution's own.

use super::crowding::Crowding;
use super::filling::ScoreProducts;
use super::meat_root::{meat_root, with_rank_of_at_most};
use super::null_space::NotEstimable;
use super::satterthwaite::Satterthwaite;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::Matrix;
use crate::numeric::columns::{Columns, per_row};
use crate::numeric::form::Form;
use crate::numeric::matrix::square_in_steps;
use crate::numeric::random::Random;
use crate::numeric::solve::{LevelsEliminated, Solution, Whitener};
use nalgebra::DVector;
use std::sync::Arc;

pub use super::covariance_kind::{CovarianceKind, SecondWay};

/// A quantity rests on one unit if more than this share of its classic variance does. Less would
/// not show in its standard error, and rounding stays well below it.
pub(super) const LONE_SHARE: f64 = 1e-6;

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
    /// For judging tests of many coefficients; `None` where all are taken as they come.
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
    pub(super) fn doubtful_directions(&self) -> Vec<(&Form, f64)> {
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

    /// Beside eliminated levels, the whitened gradient of a slot's coefficient along the border.
    pub(super) fn border_row<'a>(&'a self, basis: &'a LevelsEliminated, slot: usize) -> &'a [f64] {
        match slot {
            0 => &self.intercept_row[basis.level_axes..],
            _ => basis.border_row(slot),
        }
    }

    /// The covariances of these whitened gradients, whether or not they are in doubt.
    pub(super) fn of_whitened(&self, whitened: &Matrix, context: &Context) -> Result<Matrix> {
        match &self.meat {
            Meat::Spherical(sd) => square_in_steps(&(whitened * *sd), context),
            Meat::Sandwich(sandwich) => sandwich.spread.between_rows(whitened, context),
        }
    }
}
