//! The steps towards the restricted likelihood's dispersion, and its negative binomial θ.

use super::curvature::{LogDetGradient, linearise};
use crate::error::Result;
use crate::estimators::features::weight_of;
use crate::formula::Design;
use crate::model::{Distribution, Family, Sample};
use crate::numeric::gamma::digamma_less_log;
use crate::numeric::stats::sum_by;

/// In log θ: short enough for six digits, and long enough to see the curvature when θ is large.
const DIFFERENCE: f64 = 2e-3;
/// In log θ.
const LONGEST_STEP: f64 = 2.0;

/// From the penalised deviance, with `fixed` coefficients that have no penalty.
pub fn next_dispersion(family: Family, sample: &Sample, deviance: f64, fixed: usize) -> f64 {
    /// Each gains a digit or more.
    const ROUNDS: usize = 8;
    let mut dispersion = deviance / (sample.n() - fixed as f64);
    if family.distribution != Distribution::Gamma {
        return dispersion;
    }
    for _ in 0..ROUNDS {
        // An observation's expected deviance, over the dispersion.
        let expected = |row: usize| {
            let shape = sample.precision(row) / dispersion;
            -2.0 * shape * digamma_less_log(shape)[0]
        };
        let counted = |row: usize| sample.rows.frequency(row) * expected(row);
        let total = match sample.precisions {
            Some(_) => sum_by(sample.rows.len(), &counted),
            None => sample.n() * expected(0),
        };
        dispersion = deviance / (total - fixed as f64);
    }
    dispersion
}

/// One step of Newton's method on log θ. Without the determinant it is towards the θ of maximum
/// likelihood.
pub fn next_theta(
    family: Family,
    theta: f64,
    sample: &Sample,
    design: &Design,
    eta: &[f64],
    log_det: Option<&LogDetGradient>,
) -> Result<f64> {
    let by_score = log_det.map(|it| it.by_score.apply(design)).transpose()?;
    let response = sample.response.values();
    let prior = sample.weights();
    let criterion = |change: f64| {
        let family = family.with_theta(theta * change.exp());
        let term = |row: usize| {
            let y = response[row];
            let eta = eta[row];
            let saturated = family.distribution.saturated_loglik(y, 1.0);
            let mut term = family.unit_deviance(y, eta) - 2.0 * saturated;
            if let Some((log_det, by_score)) = log_det.zip(by_score.as_ref()) {
                let own = linearise(family, y, eta);
                term += log_det.by_weight[row] * own.weight + by_score[row] * own.score;
            }
            term * weight_of(prior, row)
        };
        sum_by(eta.len(), &term)
    };
    let [below, at, above] = [-DIFFERENCE, 0.0, DIFFERENCE].map(criterion);
    let step = DIFFERENCE * (below - above) / 2.0 / (below - 2.0 * at + above).abs();
    let step = if step.is_nan() { 0.0 } else { step };
    Ok(theta * step.clamp(-LONGEST_STEP, LONGEST_STEP).exp())
}
