//! Each smooth's effective degrees of freedom, and an approximate test that it is zero (Wood 2013).

use crate::context::Context;
use crate::error::Result;
use crate::formula::SmoothCurve;
use crate::model::{Coefficients, Covariance};
use crate::numeric::Matrix;
use crate::numeric::distributions::f_tail;
use crate::numeric::solve::Solution;
use crate::numeric::spectrum::Spectrum;
use nalgebra::DVector;

/// The share of each coefficient that the data decide, and not the penalty; zero where left out.
pub fn edf_by_slot(solution: &Solution, penalties: &[f64]) -> Vec<f64> {
    let mut edfs = vec![0.0; solution.slots()];
    let variances = solution.whitener.row_squares();
    for &slot in &solution.kept {
        edfs[slot] = (1.0 - penalties[slot] * variances[slot]).max(0.0);
    }
    edfs
}

pub struct SmoothTest {
    /// A little above the effective degrees of freedom, which allows for the penalty's bias.
    pub df: f64,
    pub f: f64,
    pub p: f64,
}

impl SmoothTest {
    pub const MISSING: Self = Self {
        df: f64::NAN,
        f: f64::NAN,
        p: f64::NAN,
    };
}

pub struct Tester<'a> {
    pub solution: &'a Solution,
    /// By slot.
    pub penalties: &'a [f64],
    pub coefficients: &'a Coefficients,
    pub context: &'a Context,
}

impl Tester<'_> {
    /// The slot's part in the trace of 2F − F², where F takes unpenalised estimates to penalised.
    fn test_df(&self, slot: usize) -> f64 {
        let whitener = &self.solution.whitener;
        let of_inverse = whitener.combination(whitener.rows(&[slot]).as_slice());
        let pairs = of_inverse.iter().zip(self.penalties);
        let shrinkage: f64 = pairs.map(|(entry, penalty)| entry * entry * penalty).sum();
        1.0 - self.penalties[slot] * shrinkage
    }

    /// Takes these slots' coefficients to the curve's values, in an orthonormal basis.
    fn curve_root(&self, slots: &[usize]) -> Result<Matrix> {
        let mut columns = self.solution.coordinates.columns(slots);
        let constant = self.solution.constant_direction();
        if self.solution.is_kept(0) {
            for (mut column, &slot) in columns.column_iter_mut().zip(slots) {
                column.axpy(self.solution.linear.shift[slot], &constant, 1.0);
            }
        }
        let mut gram = columns.tr_mul(&columns);
        for (at, &slot) in slots.iter().enumerate() {
            gram[(at, at)] -= self.penalties[slot];
        }
        let spectrum = Spectrum::of_cross_products(&gram, &[], self.context)?;
        let roots = DVector::from_vec(spectrum.values).map(f64::sqrt);
        Ok(Matrix::from_diagonal(&roots) * spectrum.vectors.transpose())
    }

    /// A Wald test in the directions in which the curve can vary most, as many as it has degrees of
    /// freedom. The others are shrunk to nothing, and would only dilute it.
    pub fn test(&self, curve: &SmoothCurve) -> Result<SmoothTest> {
        let mut slots = curve.slots.clone();
        slots.retain(|&slot| self.solution.is_kept(slot));
        let df_resid = self
            .coefficients
            .covariance
            .as_ref()
            .map_or(0.0, Covariance::df);
        let covariance = self.coefficients.covariance_of(&slots, self.context)?;
        let is_known = |it: &Matrix| !it.is_empty() && df_resid > 0.0 && it.sum().is_finite();
        let Some(covariance) = covariance.filter(is_known) else {
            return Ok(SmoothTest::MISSING);
        };
        let (root, estimates) = (self.curve_root(&slots)?, self.coefficients.estimates());
        let values = &root * DVector::from_fn(slots.len(), |at, _| estimates[slots[at]]);
        let of_values = &root * covariance * root.transpose();
        let spectrum = Spectrum::of_cross_products(&of_values, &[], self.context)?;
        let df: f64 = slots.iter().map(|&slot| self.test_df(slot)).sum();
        let df = df.max(1.0).min(spectrum.rank as f64);
        let part = |direction: usize| {
            let along = spectrum.vectors.column(direction).dot(&values);
            (df - direction as f64).min(1.0) * along * along / spectrum.values[direction]
        };
        let f = (0..df.ceil() as usize).map(part).sum::<f64>() / df;
        Ok(SmoothTest {
            df,
            f,
            p: f_tail(f, df, df_resid),
        })
    }
}
