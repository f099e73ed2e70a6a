//! The view of a model as a weighted least-squares problem at its estimates, on which the
//! diagnostics of generalised linear models are built (Pregibon 1981). For least squares it is exact.

use super::fit::Fit;
use super::inference::{Dispersion, Inference, Scores, StandardErrors, model_leverages};
use super::sample::Sample;
use crate::context::Context;
use crate::error::Result;
use crate::formula::Unseen;

/// Each list that it gives has a value for each row of the sample, for one of the observations that
/// the row stands for. It is missing where the row is separated.
pub struct Linearisation<'a> {
    pub fit: &'a Fit,
    pub sample: &'a Sample,
    pub inference: &'a dyn Inference,
    scores: Scores,
    context: &'a Context,
}

impl<'a> Linearisation<'a> {
    /// `None` for a model with no scores, or with instruments, whose residuals are not those of its
    /// bread. A model from a file is asked for its rows.
    pub fn of(fit: &'a Fit, context: &'a Context) -> Result<Option<Self>> {
        let sample = fit.sample()?;
        let is_instrumented = sample.formula.parts.instruments.is_some();
        let Some(inference) = fit.details.inference().filter(|_| !is_instrumented) else {
            return Ok(None);
        };
        let view = |scores| Self {
            fit,
            sample,
            inference,
            scores,
            context,
        };
        Ok(inference.scores(sample, context)?.map(view))
    }

    /// `None` for all 1. They are zero where a row is separated.
    pub fn working_weights(&self) -> Option<&[f64]> {
        self.scores.working_weights.as_deref()
    }

    /// The dispersion, unless the distribution fixes it at 1.
    pub fn estimated_dispersion(&self) -> Option<f64> {
        match self.inference.dispersion() {
            Dispersion::Estimated(value)
            | Dispersion::Pearson(value)
            | Dispersion::Asymptotic(value) => Some(value),
            Dispersion::Unit { pearson } => {
                (self.fit.spec.errors == StandardErrors::Quasi).then_some(pearson)
            }
        }
    }

    pub fn dispersion(&self) -> f64 {
        self.estimated_dispersion().unwrap_or(1.0)
    }

    pub fn leverages(&self) -> Result<Vec<f64>> {
        let weights = self.working_weights();
        let values = model_leverages(self.inference, weights, self.sample, self.context)?;
        Ok(self.without_separated(values))
    }

    /// Each residual over the standard deviation that the model gives it at a dispersion of 1.
    pub fn pearson_residuals(&self) -> Vec<f64> {
        let mut residuals = self.scores.residuals.clone();
        let direction = self.fit.family().link.direction();
        let weights = self.working_weights().unwrap_or_default();
        for (residual, &weight) in residuals.iter_mut().zip(weights) {
            if weight > 0.0 {
                *residual *= direction / weight.sqrt();
            }
        }
        self.without_separated(residuals)
    }

    /// The signed root of each observation's part in the deviance.
    pub fn deviance_residuals(&self) -> Result<Vec<f64>> {
        if self.fit.details.sums_of_squares().is_some() {
            return Ok(self.pearson_residuals());
        }
        let family = self.fit.family();
        let predictor = &self.fit.predictor;
        let predictions = predictor.predict(&self.sample.rows, Unseen::Missing, self.context)?;
        let response = self.sample.response.values();
        let mut residuals = Vec::with_capacity(response.len());
        for (row, &eta) in predictions.linear_predictor().iter().enumerate() {
            let deviance = family.unit_deviance(response[row], eta);
            let size = (deviance.abs() * self.sample.precision(row)).sqrt();
            residuals.push(size.copysign(family.link.direction() * self.scores.residuals[row]));
        }
        Ok(self.without_separated(residuals))
    }

    fn without_separated(&self, mut values: Vec<f64>) -> Vec<f64> {
        for (value, &is_separated) in values.iter_mut().zip(self.inference.is_separated()) {
            if is_separated {
                *value = f64::NAN;
            }
        }
        values
    }
}
