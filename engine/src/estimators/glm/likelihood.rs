//! A fit's log-likelihood, from its deviance.

use crate::error::Result;
use crate::model::{Distribution, Sample, gaussian_loglik};
use crate::numeric::stats::sum_by;
use statrs::function::gamma::ln_gamma;

/// As in R, a dispersion is taken here as the mean deviance.
pub fn loglik(distribution: Distribution, sample: &Sample, deviance: f64) -> Result<f64> {
    let saturated =
        |dispersion: f64| sample.total(|y| distribution.saturated_loglik(y, dispersion));
    Ok(match distribution {
        _ if sample.is_pseudo_poisson() => f64::NAN,
        Distribution::Gaussian => gaussian_loglik(deviance, sample.n(), sample.log_precisions()),
        Distribution::Gamma if deviance == 0.0 => f64::INFINITY,
        Distribution::Gamma => {
            let count = sample.total(|_| 1.0);
            saturated(deviance / count) - count / 2.0
        }
        Distribution::Binomial => saturated_trials(sample)? - deviance / 2.0,
        _ => saturated(1.0) - deviance / 2.0,
    })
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
