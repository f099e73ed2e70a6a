//! What the core knows of a model of a quantile: its name, and its sandwich.

use super::covariance::{Covariance, CovarianceKind, Meat, Sandwich};
use super::crowding::Crowding;
use super::estimate_covariance::estimate_covariance;
use super::family::Loss;
use super::fit::Fit;
use super::inference::{Dispersion, Inference, Scores, StandardErrors};
use super::row_totals::RowTotals;
use super::sample::Sample;
use super::{lone_directions, sandwich};
use crate::context::Context;
use crate::error::Result;
use crate::formula::Inverse;
use crate::numeric::solve::Solution;
use crate::words::exact;
use std::borrow::Cow;
use std::sync::Arc;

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
        match self.quantile_name() {
            Some(quantile) => inverse.quantile_note(&quantile),
            None => inverse.note(),
        }
    }
}

/// A sandwich whose bread is weighted by the response's density at the fitted quantile.
pub struct DensitySandwich {
    pub bread: Solution,
    /// The bread's weights, frequencies aside.
    pub densities: Vec<f64>,
    /// Within clusters each observation's own score, and otherwise its standard deviation.
    pub scores: Vec<f64>,
    /// The rows that have no density. What rests on them alone has no standard error.
    pub without_density: Vec<u32>,
    pub df_resid: f64,
}

impl DensitySandwich {
    /// The scores do not depend on the fit, so no row's leverage matters.
    fn of_independent_rows(&self, sample: &Sample, context: &Context) -> Result<Covariance> {
        let mut scores = Cow::from(&self.scores);
        if let Some(frequencies) = sample.frequencies() {
            let pairs = scores.to_mut().iter_mut().zip(frequencies);
            pairs.for_each(|(score, frequency)| *score *= frequency.sqrt());
        }
        let meat = sandwich::heteroscedastic(&sample.design(context)?, &self.bread, &scores)?;
        let rank = self.bread.rank();
        let crowding = Crowding {
            units: sample.n(),
            rows: RowTotals::default(),
            classic_variance: self.classic_variance(),
        };
        let sandwich = Sandwich {
            crowding: crowding.if_examined(rank),
            ..Sandwich::new(meat, rank, context)?
        };
        let meat = Meat::Sandwich(sandwich.into());
        let kind = CovarianceKind::HendricksKoenker;
        Ok(Covariance::new(kind, &self.bread, meat, self.df_resid))
    }

    pub fn covariance(&self, sample: &Sample, context: &Context) -> Result<Covariance> {
        let mut covariance = if sample.roles.cluster.is_some() || self.df_resid == 0.0 {
            estimate_covariance(self, StandardErrors::Classic, sample, context)?
        } else {
            self.of_independent_rows(sample, context)?
        };
        if let Meat::Sandwich(sandwich) = &mut covariance.meat
            && !self.without_density.is_empty()
        {
            let rows = self.densities.iter().enumerate();
            let weights: Vec<f64> = rows
                .map(|(row, density)| density * sample.rows.frequency(row))
                .collect();
            let design = sample.design(context)?;
            let unit = std::slice::from_ref(&self.without_density);
            let unknown = lone_directions::of_units(&design, &self.bread, &weights, unit)?;
            // They may overlap what is in doubt already, but any part along them is too much.
            let unknown = unknown.form(&covariance.whitener, context)?;
            let sandwich = Arc::make_mut(sandwich);
            sandwich.exact.add(unknown.clone());
            sandwich.lone.add(unknown);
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

    /// A quantile has no classic errors.
    fn classic_variance(&self) -> f64 {
        0.0
    }

    fn scores(&self, _sample: &Sample, _context: &Context) -> Result<Option<Scores>> {
        Ok(Some(Scores {
            residuals: self.scores.clone(),
            working_weights: Some(self.densities.clone()),
            iteration_error: 0.0,
        }))
    }
}
