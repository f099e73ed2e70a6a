//! A fit's log-likelihood, from its deviance.

use super::outline::total_weight;
use crate::error::Result;
use crate::model::{Distribution, Sample, gaussian_loglik};
use crate::numeric::stats::sum_by;
use statrs::function::gamma::ln_gamma;

/// The rows are in memory.
pub fn loglik(distribution: Distribution, sample: &Sample, deviance: f64) -> Result<f64> {
    sample.rows.require_in_memory()?;
    let dispersion = dispersion_for(distribution, sample, deviance);
    let saturated = saturated_loglik(distribution, sample, dispersion)?;
    Ok(loglik_given(distribution, sample, deviance, saturated))
}

/// As in R, a dispersion is taken here as the mean deviance.
pub fn dispersion_for(distribution: Distribution, sample: &Sample, deviance: f64) -> f64 {
    match distribution {
        Distribution::Gamma => deviance / total_weight(sample),
        _ => 1.0,
    }
}

/// The part that takes the rows, and adds up over them. The Gaussian has none.
pub fn saturated_loglik(
    distribution: Distribution,
    sample: &Sample,
    dispersion: f64,
) -> Result<f64> {
    Ok(match distribution {
        Distribution::Gaussian => 0.0,
        Distribution::Gamma if dispersion == 0.0 => f64::INFINITY,
        Distribution::Binomial => saturated_trials(sample)?,
        _ => sample.total(|y| distribution.saturated_loglik(y, dispersion)),
    })
}

pub fn loglik_given(
    distribution: Distribution,
    sample: &Sample,
    deviance: f64,
    saturated: f64,
) -> f64 {
    match distribution {
        _ if sample.is_pseudo_poisson() => f64::NAN,
        Distribution::Gaussian => gaussian_loglik(deviance, sample.n(), sample.log_precisions()),
        Distribution::Gamma => saturated - total_weight(sample) / 2.0,
        _ => saturated - deviance / 2.0,
    }
}

/// The log-probability of each row's successes, were their share the probability of one.
fn saturated_trials(sample: &Sample) -> Result<f64> {
    let trials = sample.response_scale.trials_of(&sample.rows)?;
    let (Some(trials), Some(weights)) = (trials, sample.weights()) else {
        return Ok(0.0);
    };
    let log_of_own_power = |count: f64| count * count.max(1.0).ln() - ln_gamma(count + 1.0);
    let term = |row: usize| {
        let count = trials[row];
        let successes = (sample.response.values()[row] * count).round();
        let outcomes = log_of_own_power(successes) + log_of_own_power(count - successes);
        weights[row] / count * (outcomes - log_of_own_power(count))
    };
    Ok(sum_by(trials.len(), &term))
}
