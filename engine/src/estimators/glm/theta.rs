//! The negative binomial's θ, by maximum likelihood at given means.

use crate::context::Context;
use crate::error::Result;
use crate::model::{Distribution, Family, Sample};
use crate::numeric::columns::{in_parallel, stretches};
use crate::numeric::gamma::digamma_less_log;
use crate::numeric::stats::sum_by;
use crate::scan::Merge;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// A θ this many times the largest mean adds nothing that could be seen to any variance.
const AS_GOOD_AS_POISSON: f64 = 1e6;
/// Newton's next step in log θ would be about the square of this.
const SETTLED_STEP: f64 = 1e-7;
const LONGEST_STEP: f64 = 2.0;
/// Enough to cross the range of θ by the longest steps, and then to settle by bisection alone.
const MOST_STEPS: usize = 100;

/// Some counts with their means.
pub trait Counts {
    fn spread(&self) -> Spread;

    /// The first two derivatives of the log-likelihood with respect to θ.
    fn derivatives(&self, theta: f64) -> Result<[f64; 2]>;

    fn loglik(&self, theta: f64) -> Result<f64>;
}

/// What does not depend on θ.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Spread {
    largest_mean: f64,
    /// Of the squared residuals over what Poisson's would be.
    excess: f64,
}

impl Merge for Spread {
    fn merge(&mut self, later: Self, _: &Context) -> Result<()> {
        self.largest_mean = self.largest_mean.max(later.largest_mean);
        self.excess += later.excess;
        Ok(())
    }
}

pub struct LoadedCounts<'a> {
    response: &'a [f64],
    means: Vec<f64>,
    weights: Option<&'a [f64]>,
}

impl<'a> LoadedCounts<'a> {
    pub fn new(sample: &'a Sample, family: Family, eta: &[f64]) -> Self {
        Self {
            response: sample.response.values(),
            means: eta.iter().map(|&eta| family.mean(eta)).collect(),
            weights: sample.weights(),
        }
    }

    fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    fn total(&self, term: impl Fn(f64, f64) -> f64) -> f64 {
        let weighted = |row: usize| self.weight(row) * term(self.response[row], self.means[row]);
        sum_by(self.means.len(), &weighted)
    }

    fn derivatives_of(&self, rows: Range<usize>, theta: f64) -> [f64; 2] {
        let at_zero = digamma_less_log(theta);
        let mut totals = [0.0; 2];
        for row in rows {
            let (y, mean) = (self.response[row], self.means[row]);
            let at_count = digamma_less_log(theta + y);
            let excess = (y - mean) / (theta + mean);
            let first = at_count[0] - at_zero[0] + (excess.ln_1p() - excess);
            let second = at_count[1] - at_zero[1] + excess * excess / (theta + y);
            totals[0] += self.weight(row) * first;
            totals[1] += self.weight(row) * second;
        }
        totals
    }
}

impl Counts for LoadedCounts<'_> {
    fn spread(&self) -> Spread {
        Spread {
            largest_mean: self.means.iter().copied().fold(0.0, f64::max),
            excess: self.total(|y, mean| (y - mean).powi(2) - y),
        }
    }

    fn derivatives(&self, theta: f64) -> Result<[f64; 2]> {
        let stretches = stretches(self.means.len(), 2)?;
        let parts = in_parallel(&stretches, |rows| {
            Ok(self.derivatives_of(rows.clone(), theta))
        })?;
        Ok([0, 1].map(|order| parts.iter().map(|part| part[order]).sum()))
    }

    fn loglik(&self, theta: f64) -> Result<f64> {
        let distribution = Distribution::NegativeBinomial { theta };
        Ok(self.total(|y, mean| {
            distribution.saturated_loglik(y, 1.0) - distribution.unit_deviance(y, mean.into()) / 2.0
        }))
    }
}

/// Newton's method on log θ, which bisects where a step would leave what is bracketed.
fn climb(counts: &dyn Counts, start: f64, spread: Spread, context: &Context) -> Result<f64> {
    let largest = AS_GOOD_AS_POISSON * spread.largest_mean;
    let (mut below, mut above) = (f64::NEG_INFINITY, f64::INFINITY);
    let mut at = start.ln();
    for _ in 0..MOST_STEPS {
        context.checkpoint()?;
        let theta = at.exp();
        if theta > largest {
            return Ok(f64::INFINITY);
        }
        let [first, second] = counts.derivatives(theta)?;
        *(if first > 0.0 { &mut below } else { &mut above }) = at;
        let concavity = -(first + theta * second);
        let step = if concavity > 0.0 {
            (first / concavity).clamp(-LONGEST_STEP, LONGEST_STEP)
        } else {
            LONGEST_STEP.copysign(first)
        };
        if step.abs() < SETTLED_STEP || above - below < SETTLED_STEP {
            return Ok((at + step.clamp(-SETTLED_STEP, SETTLED_STEP)).exp());
        }
        at += step;
        if at <= below || at >= above {
            at = below.midpoint(above);
        }
    }
    Ok(at.exp())
}

/// Infinite where the counts vary no more than Poisson's would. `earlier` is an estimate at nearby
/// means, or infinite if there is none.
pub fn estimate_theta(counts: &dyn Counts, earlier: f64, context: &Context) -> Result<f64> {
    let spread = counts.spread();
    let start = if earlier.is_finite() { earlier } else { 1.0 };
    let theta = climb(counts, start, spread, context)?;
    let has_rival_at_poisson = theta.is_finite() && spread.excess <= 0.0;
    if has_rival_at_poisson && counts.loglik(f64::INFINITY)? >= counts.loglik(theta)? {
        return Ok(f64::INFINITY);
    }
    Ok(theta)
}

/// From the observed information, with the means taken as known.
pub fn theta_standard_error(counts: &dyn Counts, theta: f64) -> Result<f64> {
    let [_, second] = counts.derivatives(theta)?;
    Ok((-second).sqrt().recip())
}
