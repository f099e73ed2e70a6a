//! What the core knows of a model of a quantile: its name, and its sandwich.

use super::covariance::{Covariance, CovarianceKind, Meat};
use super::estimate_covariance::estimate_covariance;
use super::family::Loss;
use super::fit::Fit;
use super::inference::{Dispersion, Hc, Inference, Scores, StandardErrors};
use super::lone_directions;
use super::sample::Sample;
use crate::context::Context;
use crate::error::Result;
use crate::formula::Inverse;
use crate::numeric::solve::Solution;
use crate::words::exact;

impl Loss {
    /// "median" or "0.9 quantile", if that is what makes this loss least.
    pub fn quantile_name(self) -> Option<String> {
        match self {
            Self::Check { tau: 0.5 } => Some("median".into()),
            Self::Check { tau } => Some(format!("{} quantile", exact(tau))),
            _ => None,
        }
    }
}

impl Fit {
    /// `None` for a model of a mean.
    pub fn quantile_name(&self) -> Option<String> {
        self.loss().quantile_name()
    }

    /// What undoing the transform of the response does to its predictions.
    pub fn inverse_note(&self, inverse: &Inverse) -> String {
        let Some(quantile) = self.quantile_name() else {
            return inverse.note();
        };
        let response = &inverse.label;
        format!("In the units of {response}: the transform is undone, which gives its {quantile}.")
    }
}

/// A sandwich whose bread is weighted by the response's density at the fitted quantile.
pub struct DensitySandwich {
    pub bread: Solution,
    /// The bread's weights, frequencies aside.
    pub densities: Vec<f64>,
    /// Within clusters each observation's own score, and otherwise its standard deviation.
    pub scores: Vec<f64>,
    /// The rows that have no density, if some combination of the coefficients rests on them alone.
    pub without_density: Vec<u32>,
    pub df_resid: f64,
}

impl DensitySandwich {
    pub fn covariance(&self, sample: &Sample, context: &Context) -> Result<Covariance> {
        let mut covariance =
            estimate_covariance(self, StandardErrors::Hc(Hc::Zero), sample, context)?;
        if sample.roles.cluster.is_none() {
            covariance.vcov = CovarianceKind::HendricksKoenker;
        }
        if let Meat::Sandwich { lone, exact, .. } = &mut covariance.meat
            && !self.without_density.is_empty()
        {
            let rows = self.densities.iter().enumerate();
            let weights: Vec<f64> = rows
                .map(|(row, density)| density * sample.rows.frequency(row))
                .collect();
            let design = sample.design(context)?;
            let unknown =
                lone_directions::of_unit(&design, &self.bread, &weights, &self.without_density)?;
            *exact = lone_directions::joined(exact.clone(), unknown.clone());
            *lone = lone_directions::joined(lone.clone(), unknown);
        }
        Ok(covariance)
    }
}

impl Inference for DensitySandwich {
    fn bread(&self) -> &Solution {
        &self.bread
    }

    fn df_resid(&self) -> f64 {
        self.df_resid
    }

    fn dispersion(&self) -> Dispersion {
        // With no observation to spare, there is no standard error either.
        Dispersion::Estimated(if self.df_resid > 0.0 { 1.0 } else { f64::NAN })
    }

    fn scores(&self, _sample: &Sample, _context: &Context) -> Result<Option<Scores>> {
        Ok(Some(Scores {
            residuals: self.scores.clone(),
            working_weights: Some(self.densities.clone()),
            iteration_error: 0.0,
        }))
    }
}
