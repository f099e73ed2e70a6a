//! Each row's working weight and response, and its part in the totals.

use super::linearised::{LARGEST_WORKING_RESIDUAL, Linearised};
use super::objective::{Objective, Totals};
use crate::model::{Link, Sample};
use crate::numeric::elementary::{exp, ln_1p_of_share};
use crate::numeric::kernels::{add_scaled, dot, vectorised};
use crate::numeric::reweighted::RowsMut;

/// Rows are weighed this many at a time, so that their terms stay on the stack.
const BATCH: usize = 128;

/// Each row's part in the totals, before its weight.
struct Terms {
    deviances: [f64; BATCH],
    pearsons: [f64; BATCH],
}

/// Writes the working weights and response of rows that have their linear predictor.
pub fn weigh(objective: &Objective, sample: &Sample, rows: &mut RowsMut) -> Totals {
    let is_plain_logistic =
        objective.family.link == Link::Logit && sample.response_scale.trials.is_none();
    let mut totals = Totals::default();
    let mut terms = Terms {
        deviances: [0.0; BATCH],
        pearsons: [0.0; BATCH],
    };
    for mut batch in rows.chunks(BATCH) {
        let range = batch.range.clone();
        let response = &sample.response.values()[range.clone()];
        if is_plain_logistic {
            vectorised(
                #[inline(always)]
                || weigh_logistic(response, &mut batch, &mut terms),
            );
        } else {
            weigh_any(objective, response, &mut batch, &mut terms);
        }
        let prior = match sample.weights() {
            Some(weights) => &weights[range.clone()],
            None => &[1.0; BATCH][..range.len()],
        };
        for (weight, prior) in batch.weights.iter_mut().zip(prior) {
            *weight *= prior;
        }
        totals.deviance += dot(&terms.deviances, prior);
        totals.pearson += dot(&terms.pearsons, prior);
        if let Some(offset) = &sample.offset {
            add_scaled(batch.response, -1.0, &offset[range]);
        }
    }
    totals
}

fn weigh_any(objective: &Objective, response: &[f64], rows: &mut RowsMut, terms: &mut Terms) {
    let family = objective.family;
    for (row, &y) in response.iter().enumerate() {
        let (y, eta) = (objective.response(y), rows.values[row]);
        let mean = family.link.linkinv(eta);
        let linearised = Linearised::at_mean(objective.curvature, family, y, eta, mean);
        rows.weights[row] = linearised.weight;
        rows.response[row] = eta + linearised.working_residual();
        terms.deviances[row] = family.deviance_at_mean(y, eta, mean);
        terms.pearsons[row] = match family.distribution.residual(y, mean) {
            0.0 => 0.0,
            residual => residual * residual / family.distribution.variance(mean),
        };
    }
}

/// The same for the logit of 0 and 1, with no calls, so that it vectorises.
#[inline(always)]
fn weigh_logistic(response: &[f64], rows: &mut RowsMut, terms: &mut Terms) {
    let count = response.len();
    let (etas, weights) = (&rows.values[..count], &mut rows.weights[..count]);
    let working = &mut rows.response[..count];
    let (deviances, pearsons) = (&mut terms.deviances[..count], &mut terms.pearsons[..count]);
    for row in 0..count {
        let sign = 2.0 * response[row] - 1.0;
        let margin = sign * etas[row];
        let odds_of_rarer = exp(-margin.abs());
        let likelier = 1.0 / (1.0 + odds_of_rarer);
        let rarer = odds_of_rarer * likelier;
        let (seen, unseen) = if margin >= 0.0 {
            (likelier, rarer)
        } else {
            (rarer, likelier)
        };
        let inverse = 1.0 / seen;
        let residual = inverse.min(LARGEST_WORKING_RESIDUAL);
        weights[row] = unseen * seen.max(1.0 / LARGEST_WORKING_RESIDUAL);
        working[row] = etas[row] + sign * residual;
        deviances[row] = 2.0 * (ln_1p_of_share(odds_of_rarer) + (-margin).max(0.0));
        pearsons[row] = unseen * inverse;
    }
}
