//! What a scanned fit's deviance is set against: the saturated model and the constant. Both come from
//! one pass, or from the survey alone.

use crate::context::Context;
use crate::error::Result;
use crate::estimators::glm::likelihood::{dispersion_for, loglik_given, saturated_loglik};
use crate::model::scanned::Sampler;
use crate::model::{Distribution, Family, Sample, Survey};
use crate::numeric::stats::sum_by;
use crate::scan::{ColumnSet, Merge, Statistic};
use crate::table::Rows;
use serde::{Deserialize, Serialize};

/// A deviance that is a difference may lose this factor of its digits.
const HARMLESS_CANCELLATION: f64 = 1e3;

pub struct Benchmarks {
    pub loglik: f64,
    /// `None` where it takes a fit of its own.
    pub null_deviance: Option<f64>,
}

impl Benchmarks {
    /// For a fit with this deviance.
    pub fn of(family: Family, sample: &Sample, deviance: f64, context: &Context) -> Result<Self> {
        let survey = sample.survey.as_deref().expect("scanned rows are surveyed");
        let distribution = family.distribution;
        let constant = null_constant(family, sample, survey);
        let (saturated, null_deviance) = match deviance_about_mean(family, sample, survey) {
            Some(null_deviance) => (0.0, constant.map(|_| null_deviance)),
            None => {
                let benchmarking = Benchmarking {
                    sampler: sample.sampler(),
                    family,
                    dispersion: dispersion_for(distribution, sample, deviance),
                    constant,
                };
                let summed = sample.rows.pass(&benchmarking, context)?;
                let null_deviance = constant.and_then(|_| summed.null_deviance(survey));
                (summed.saturated, null_deviance)
            }
        };
        Ok(Self {
            loglik: loglik_given(distribution, sample, deviance, saturated),
            null_deviance,
        })
    }
}

/// The null model's estimate, which without an offset gives every row the response's mean. With one,
/// it is only near, and serves only Poisson's model.
fn null_constant(family: Family, sample: &Sample, survey: &Survey) -> Option<f64> {
    let is_solvable = survey.offset_extent.is_none() || family == Family::POISSON;
    let varies = survey.response_extent.least < survey.response_extent.greatest;
    let mean_offset = survey.response.mean - survey.target.mean;
    let constant = family.link.linkfun(survey.response.mean) - mean_offset;
    (sample.formula.intercept && is_solvable && varies && constant.is_finite()).then_some(constant)
}

/// Where the survey gives it. The saturated model then takes nothing from the rows either.
fn deviance_about_mean(family: Family, sample: &Sample, survey: &Survey) -> Option<f64> {
    let response = survey.response;
    match family.distribution {
        Distribution::Gaussian => Some(response.squares),
        binomial @ Distribution::Binomial if sample.response_scale.trials.is_none() => {
            let deviance = |y: f64| binomial.unit_deviance(y, response.mean.into());
            Some(response.total * deviance(1.0) + (response.count - response.total) * deviance(0.0))
        }
        _ => None,
    }
}

#[derive(Serialize, Deserialize)]
pub struct Benchmarking {
    sampler: Sampler,
    family: Family,
    dispersion: f64,
    constant: Option<f64>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Summed {
    saturated: f64,
    /// At the constant.
    deviance: f64,
    means: f64,
}

impl Summed {
    /// Poisson's best constant scales all the means so that they add up to the counts, and takes off
    /// the deviance that of the one total about the other.
    fn null_deviance(&self, survey: &Survey) -> Option<f64> {
        if survey.offset_extent.is_none() {
            return Some(self.deviance.max(0.0));
        }
        let gain = Distribution::Poisson.unit_deviance(survey.response.total, self.means.into());
        let deviance = self.deviance - gain;
        (gain < HARMLESS_CANCELLATION * deviance).then_some(deviance)
    }
}

impl Merge for Summed {
    fn merge(&mut self, later: Self, _: &Context) -> Result<()> {
        self.saturated += later.saturated;
        self.deviance += later.deviance;
        self.means += later.means;
        Ok(())
    }
}

impl Statistic for Benchmarking {
    type State = Summed;

    const LABEL: &'static str = "summing the likelihood";

    fn columns(&self) -> ColumnSet {
        self.sampler.columns()
    }

    fn of(&self, rows: &Rows, context: &Context) -> Result<Summed> {
        let batch = self.sampler.sample(rows, context)?;
        let family = self.family;
        let mut summed = Summed {
            saturated: saturated_loglik(family.distribution, &batch, self.dispersion)?,
            ..Summed::default()
        };
        if let Some(constant) = self.constant {
            let response = batch.response.values();
            let eta = |row: usize| constant + batch.offset.as_ref().map_or(0.0, |all| all[row]);
            let weight = |row: usize| batch.weights().map_or(1.0, |all| all[row]);
            let deviance = |row: usize| weight(row) * family.unit_deviance(response[row], eta(row));
            summed.deviance = sum_by(rows.len(), &deviance);
            summed.means = sum_by(rows.len(), &|row| weight(row) * family.mean(eta(row)));
        }
        Ok(summed)
    }
}
