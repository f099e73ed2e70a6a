//! The loss that boosting descends: squared error, or log loss for two levels.

use super::shard::{PLAIN, Shard};
use crate::error::Result;
use crate::estimators::ensemble::split::{LEAST_SHARE, Sums};
use crate::estimators::ensemble::training::{UnitScale, relative_precisions};
use crate::estimators::features::weight_of;
use crate::model::{Family, Link, Sample};
use crate::numeric::stats::{range, sum, sum_by, weighted_mean};

/// Rows that are predicted with near certainty have less curvature than this, and no step to take.
const LEAST_LOGISTIC_CURVATURE: f64 = 1e-3;
/// In log-odds. Newton's step for a few surprises among near certainties overshoots without bound.
const LONGEST_STEP: f64 = 10.0;
/// Log-odds beyond which a probability is 0 or 1, to rounding.
const CERTAIN: f64 = 36.0;
/// Enough to narrow the starting log-odds down to rounding.
const BISECTIONS: usize = 60;

pub struct Objective {
    is_logistic: bool,
    /// The response if that has two levels, and otherwise the target on `scale`.
    target: Vec<f64>,
    offset: Option<Vec<f64>>,
    precisions: Option<Vec<f64>>,
    frequencies: Option<Vec<f64>>,
    /// From the scores to the function's values.
    pub scale: UnitScale,
    /// The best constant score.
    start: f64,
    /// In a leaf.
    pub least_curvature: f64,
}

/// The constant that gives the sample's share of events, beside any offset.
fn starting_log_odds(sample: &Sample) -> f64 {
    let weights = sample.weights();
    let share = weighted_mean(sample.response.values(), weights);
    let log_odds = Link::Logit.linkfun(share).clamp(-CERTAIN, CERTAIN);
    let Some(offset) = &sample.offset else {
        return log_odds;
    };
    let excess = |start: f64| {
        let gap = |row: usize| Family::LOGISTIC.mean(start + offset[row]) - share;
        sum_by(offset.len(), &|row| weight_of(weights, row) * gap(row))
    };
    let (least, greatest) = range(offset);
    let (mut low, mut high) = (log_odds - greatest, log_odds - least);
    for _ in 0..BISECTIONS {
        match low.midpoint(high) {
            middle if excess(middle) > 0.0 => high = middle,
            middle => low = middle,
        }
    }
    low
}

impl Objective {
    pub fn new(sample: &Sample, family: Family) -> Result<Self> {
        let is_logistic = family == Family::LOGISTIC;
        let (target, scale, start, least_curvature);
        if is_logistic {
            target = sample.response.values().to_vec();
            scale = UnitScale::of(&[0.0, 1.0])?;
            start = starting_log_odds(sample);
            least_curvature = LEAST_LOGISTIC_CURVATURE.max(LEAST_SHARE * sample.n());
        } else {
            let unscaled = sample.target();
            scale = UnitScale::of(&unscaled)?;
            target = unscaled.iter().map(|&value| scale.apply(value)).collect();
            start = weighted_mean(&target, sample.weights());
            least_curvature = LEAST_SHARE * sample.n();
        }
        Ok(Self {
            is_logistic,
            target,
            offset: sample.offset.clone(),
            precisions: relative_precisions(sample),
            frequencies: sample.frequencies().map(<[f64]>::to_vec),
            scale,
            start,
            least_curvature,
        })
    }

    /// The function's value before any tree.
    pub fn constant(&self) -> f64 {
        self.scale.undo(self.start)
    }

    pub fn is_plain(&self) -> bool {
        !self.is_logistic && self.precisions.is_none() && self.frequencies.is_none()
    }

    /// What a row's score is measured from.
    fn origin(&self, row: usize) -> f64 {
        if self.is_plain() {
            self.target[row]
        } else {
            0.0
        }
    }

    pub fn starting_scores(&self) -> Vec<f64> {
        (0..self.target.len())
            .map(|row| self.start - self.origin(row))
            .collect()
    }

    fn offset_at(&self, row: usize) -> f64 {
        self.offset.as_ref().map_or(0.0, |offset| offset[row])
    }

    pub fn linear_predictor<'a>(&self, scores: impl Iterator<Item = &'a f64>) -> Vec<f64> {
        let of_row =
            |(row, &score)| self.scale.undo(self.origin(row) + score) + self.offset_at(row);
        scores.enumerate().map(of_row).collect()
    }

    /// Sets each row's sums from its score, and gives their total.
    pub fn differentiate<const LANES: usize>(&self, shard: &mut Shard<LANES>) -> Sums<LANES> {
        let count = shard.scores.len();
        if LANES == PLAIN {
            return Sums::new(-sum(&shard.scores), count as f64, count as f64);
        }
        shard.sums.resize(count, Sums::ZERO);
        let mut total = Sums::ZERO;
        let rows = shard
            .stretch
            .clone()
            .zip(&self.target[shard.stretch.clone()]);
        for ((sums, &score), (row, target)) in shard.sums.iter_mut().zip(&shard.scores).zip(rows) {
            let (mean, curvature) = if self.is_logistic {
                let mean = Link::Logit.linkinv(score + self.offset_at(row));
                (mean.value, mean.value * mean.complement)
            } else {
                (score, 1.0)
            };
            let frequency = weight_of(self.frequencies.as_deref(), row);
            let weight = frequency * weight_of(self.precisions.as_deref(), row);
            *sums = Sums::new(weight * (target - mean), weight * curvature, frequency);
            total += *sums;
        }
        total
    }

    /// Newton's, for a leaf.
    pub fn step<const LANES: usize>(&self, sums: Sums<LANES>) -> f64 {
        let step = sums.total() / sums.weight().max(self.least_curvature);
        step.clamp(-LONGEST_STEP, LONGEST_STEP)
    }
}
