//! What each row adds to the deviance and its derivatives, given its linear predictor.

use crate::estimators::deviance::{Observed, bounded_deviance};
use crate::estimators::glm::{Curvature, Linearised};
use crate::model::Family;
use crate::numeric::columns::Picks;
use crate::numeric::elementary::{exp, ln_1p_of_share};
use crate::numeric::kernels::{dot, vectorised};

/// One block's rows.
pub struct Responses {
    response: Vec<f64>,
    pub offset: Vec<f64>,
    /// The part of half a row's deviance that its response alone gives, for the two families whose
    /// loops vectorise.
    saturated: Vec<f64>,
    weights: Vec<f64>,
    counts: Vec<f64>,
}

fn y_ln_y(y: f64) -> f64 {
    if y > 0.0 { y * y.ln() } else { 0.0 }
}

impl Responses {
    /// Those picked after the first `rows` are padding.
    pub fn new(family: Family, observed: &Observed, picks: &Picks, rows: usize) -> Self {
        let pick_weights = |all: Option<&[f64]>| {
            let mut weights = all.map_or_else(|| vec![1.0; picks.len()], |all| picks.gather(all));
            weights[rows..].fill(0.0);
            weights
        };
        let response = picks.gather(&observed.response);
        let saturated = response.iter().map(|&y| match family {
            Family::LOGISTIC => y_ln_y(y) + y_ln_y(1.0 - y),
            _ => y_ln_y(y) - y,
        });
        Self {
            saturated: saturated.collect(),
            offset: picks.gather(&observed.offset),
            weights: pick_weights(observed.weights.as_deref()),
            counts: pick_weights(observed.counts.as_deref()),
            response,
        }
    }

    pub fn count(&self) -> f64 {
        self.counts.iter().sum()
    }

    /// Turns each linear predictor into its row's weighted score, and gives the deviance.
    pub fn turn_to_scores(&self, family: Family, eta: &mut [f64], halves: &mut Vec<f64>) -> f64 {
        if let Some(deviance) = self.turn_to_scores_in_lanes(family, &self.weights, eta, halves) {
            return deviance;
        }
        let mut deviance = 0.0;
        for ((eta, &y), &weight) in eta.iter_mut().zip(&self.response).zip(&self.weights) {
            if weight > 0.0 {
                deviance += weight * family.unit_deviance(y, *eta);
                *eta = weight * Linearised::at(family, y, *eta).score;
            } else {
                *eta = 0.0;
            }
        }
        deviance
    }

    /// It may overwrite `eta`.
    pub fn held_out_deviance(&self, family: Family, eta: &mut [f64], halves: &mut Vec<f64>) -> f64 {
        self.turn_to_scores_in_lanes(family, &self.counts, eta, halves)
            .unwrap_or_else(|| {
                let rows = eta.iter().zip(&self.response).zip(&self.counts);
                rows.map(|((&eta, &y), count)| count * bounded_deviance(family, y, eta))
                    .sum()
            })
    }

    /// Turns each linear predictor into the root of its row's working weight. That is the observed
    /// curvature, with which a step does not overshoot as Fisher's can.
    pub fn turn_to_root_weights(&self, family: Family, eta: &mut [f64]) {
        for ((eta, &y), weight) in eta.iter_mut().zip(&self.response).zip(&self.weights) {
            let curvature = Linearised::with(Curvature::Observed, family, y, *eta).weight;
            *eta = (weight * curvature).sqrt();
        }
    }

    /// As [`Self::turn_to_scores`], if the family has a loop that vectorises. `halves` is scratch,
    /// for half of each row's deviance less its saturated part.
    fn turn_to_scores_in_lanes(
        &self,
        family: Family,
        weights: &[f64],
        eta: &mut [f64],
        halves: &mut Vec<f64>,
    ) -> Option<f64> {
        halves.resize(eta.len(), 0.0);
        let halves = &mut halves[..];
        vectorised(
            #[inline(always)]
            || {
                match family {
                    Family::LOGISTIC => self.logistic(weights, eta, halves),
                    Family::POISSON => self.poisson(weights, eta, halves),
                    _ => return None,
                }
                Some(2.0 * (dot(weights, halves) + dot(weights, &self.saturated)))
            },
        )
    }

    #[inline(always)]
    fn logistic(&self, weights: &[f64], eta: &mut [f64], halves: &mut [f64]) {
        // Two short loops overlap their rows better than one long one.
        for (odds, eta) in halves.iter_mut().zip(&*eta) {
            *odds = exp(-eta.abs());
        }
        for (((eta, half), &y), weight) in
            eta.iter_mut().zip(halves).zip(&self.response).zip(weights)
        {
            let odds = *half;
            let rarer = odds / (1.0 + odds);
            let (miss, lean) = if *eta >= 0.0 {
                (y - 1.0, rarer)
            } else {
                (y, -rarer)
            };
            *half = ln_1p_of_share(odds) - miss * *eta;
            *eta = weight * (miss + lean);
        }
    }

    #[inline(always)]
    fn poisson(&self, weights: &[f64], eta: &mut [f64], halves: &mut [f64]) {
        for (((eta, half), &y), weight) in
            eta.iter_mut().zip(halves).zip(&self.response).zip(weights)
        {
            let mean = exp(*eta);
            *half = mean - y * *eta;
            *eta = weight * (y - mean);
        }
    }
}
