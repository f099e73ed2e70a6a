//! The view of a model fitted by least squares, for the questions that have no meaning without one.

use super::coordinate_covariance::CoordinateCovariance;
use super::covariance::Covariance;
use super::fit::{Fit, cached};
use super::inference::{centred_bread, model_leverages};
use super::residual_shape::ResidualShape;
use super::sample::Sample;
use super::wald::Wald;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::linear::Linear;
use crate::numeric::solve::{Solution, least_squares, sum_of_squares};
use crate::numeric::stats::sum_by;
use std::borrow::Cow;
use std::f64::consts::TAU;
use std::sync::OnceLock;

pub struct SumsOfSquares {
    /// Its `rss` is zero for a fit that is exact but for rounding.
    pub solution: Solution,
    pub n: f64,
    pub tss: f64,
    /// Whether the columns span a constant, so that `tss` is about the mean.
    pub is_centred: bool,
    /// What absorbed effects take beyond the constant. The solution is then of demeaned columns.
    pub absorbed_df: f64,
    residual_shape: OnceLock<ResidualShape>,
}

/// The normal log-likelihood at its maximum. `log_precisions` is their sum over the observations.
pub fn gaussian_loglik(rss: f64, n: f64, log_precisions: f64) -> f64 {
    (log_precisions - n * ((TAU * rss / n).ln() + 1.0)) / 2.0
}

impl SumsOfSquares {
    pub fn new(solution: Solution, n: f64, tss: f64, is_centred: bool) -> Self {
        Self {
            solution,
            n,
            tss,
            is_centred,
            absorbed_df: 0.0,
            residual_shape: OnceLock::new(),
        }
    }

    pub fn rss(&self) -> f64 {
        self.solution.rss
    }

    pub fn rank(&self) -> f64 {
        self.solution.rank() as f64 + self.absorbed_df
    }

    /// What the columns explain beyond the constant and any absorbed effects.
    fn explained(&self) -> f64 {
        if self.absorbed_df == 0.0 {
            return (self.tss - self.rss()).max(0.0);
        }
        sum_of_squares(&self.solution.response().as_slice()[1..], None)
    }

    /// The share that the columns explain of what the absorbed effects leave.
    pub fn within_r2(&self) -> f64 {
        self.explained() / (self.explained() + self.rss())
    }

    pub fn df_model(&self) -> f64 {
        self.rank() - f64::from(self.is_centred)
    }

    pub fn df_resid(&self) -> f64 {
        (self.n - self.rank()).max(0.0)
    }

    /// Whether the residuals say anything about the errors.
    pub fn can_test(&self) -> bool {
        self.df_resid() > 0.0 && self.rss() > 0.0
    }

    /// The residual mean square.
    pub fn variance(&self) -> f64 {
        if self.df_resid() > 0.0 {
            self.rss() / self.df_resid()
        } else {
            f64::NAN
        }
    }

    pub fn rse(&self) -> f64 {
        self.variance().sqrt()
    }

    pub fn r2(&self) -> f64 {
        if self.tss == 0.0 {
            f64::NAN
        } else if self.df_model() == 0.0 {
            0.0
        } else {
            (1.0 - self.rss() / self.tss).max(0.0)
        }
    }

    pub fn adj_r2(&self) -> f64 {
        if self.df_resid() == 0.0 {
            return f64::NAN;
        }
        let df_total = self.n - f64::from(self.is_centred);
        1.0 - (1.0 - self.r2()) * df_total / self.df_resid()
    }
}

impl Sample {
    /// The sum of the logarithms of the observations' precisions, which a likelihood includes.
    pub fn log_precisions(&self) -> f64 {
        if let Some(survey) = &self.survey {
            return survey.log_precisions;
        }
        let Some(precisions) = &self.precisions else {
            return 0.0;
        };
        let term = |row: usize| self.rows.frequency(row) * precisions[row].ln();
        sum_by(precisions.len(), &term)
    }

    /// What a linear function leaves of each row's target.
    pub fn residuals_of(&self, fit: &Linear, context: &Context) -> Result<Vec<f64>> {
        let fitted = fit.apply(&self.design(context)?)?;
        let target = self.target();
        let pairs = target.iter().zip(fitted);
        Ok(pairs.map(|(actual, fitted)| actual - fitted).collect())
    }

    /// Residuals times the root of their precision, which the model takes to have one variance.
    pub fn standardised(&self, mut residuals: Vec<f64>) -> Vec<f64> {
        for (residual, precision) in residuals.iter_mut().zip(self.precisions.iter().flatten()) {
            *residual *= precision.sqrt();
        }
        residuals
    }
}

#[derive(Clone, Copy)]
pub struct LeastSquares<'a> {
    pub fit: &'a Fit,
    pub sample: &'a Sample,
    pub sums: &'a SumsOfSquares,
    pub context: &'a Context,
}

impl<'a> LeastSquares<'a> {
    pub fn solution(&self) -> &'a Solution {
        &self.sums.solution
    }

    fn covariance(&self) -> Result<&'a Covariance> {
        let covariance = self.fit.covariance();
        covariance.ok_or_else(|| error!("this fit was made without its covariance"))
    }

    /// Residuals times the root of their precision, which the model takes to have one variance.
    pub fn weighted_residuals(&self) -> Result<Vec<f64>> {
        Ok(self.sample.standardised(self.fit.residuals(self.context)?))
    }

    /// Of the weighted residuals.
    pub fn residual_shape(&self) -> Result<ResidualShape> {
        let compute = || {
            if !self.sums.can_test() {
                return Ok(ResidualShape::of(&[], None, |place| place));
            }
            if self.sample.rows.is_scanned() {
                let fit = &self.solution().linear;
                return self.sample.scanned_residual_shape(fit, self.context);
            }
            let residuals = self.weighted_residuals()?;
            let sequence = self.sample.in_time_order(None)?;
            let frequencies = self.sample.frequencies();
            Ok(ResidualShape::of(&residuals, frequencies, |at| {
                sequence[at]
            }))
        };
        cached(&self.sums.residual_shape, compute).copied()
    }

    /// Of one observation in each row.
    pub fn leverages(&self) -> Result<Vec<f64>> {
        let inference = self.fit.details.inference().unwrap_or(self.sums);
        let weights = self.sample.precisions.as_deref();
        model_leverages(inference, weights, self.sample, self.context)
    }

    /// As [`centred_bread`].
    pub fn centred_solution(&self) -> Result<Cow<'a, Solution>> {
        if self.sample.rows.is_scanned() && !self.sample.formula.intercept {
            let mut problem = self.sample.posed(self.context);
            problem.poser.intercept = true;
            return least_squares(&problem).map(Cow::Owned);
        }
        centred_bread(self.sums, self.sample, self.context)
    }

    pub fn loglik(&self) -> f64 {
        if !self.sums.can_test() {
            return f64::NAN;
        }
        gaussian_loglik(self.sums.rss(), self.sums.n, self.sample.log_precisions())
    }

    /// Under the model's own errors.
    pub fn coordinate_covariance(&self) -> Result<CoordinateCovariance<'a>> {
        Ok(CoordinateCovariance {
            covariance: Cow::Borrowed(self.covariance()?),
            bread: self.solution(),
            context: self.context,
        })
    }

    /// The test that the model is no better than a constant, or than its absorbed effects.
    pub fn overall_test(&self) -> Result<Wald> {
        let covariance = self.covariance()?;
        let df = self.sums.df_model() - self.sums.absorbed_df;
        if covariance.vcov().is_sandwich() && df > 0.0 {
            return self.coordinate_covariance()?.test_all(self.sums.is_centred);
        }
        let ss = self.sums.explained();
        let is_testable = self.sums.can_test() && df > 0.0;
        let f = if is_testable {
            ss / df / self.sums.variance()
        } else {
            f64::NAN
        };
        Ok(Wald {
            f,
            df,
            df_denominator: covariance.df(),
            p: crate::numeric::distributions::f_tail(f, df, covariance.df()),
            ss,
            obstacle: None,
            may_be_noise: false,
        })
    }
}
