//! Newton's method for a Poisson model with absorbed effects. Each step is a least-squares fit
//! within the groups.
//!
//! Under separation the steps come to lower only rows whose count is zero, and move no other. Such
//! a step is itself the direction along which the likelihood rises for ever, so the rows that it
//! lowers are taken out, and the iteration goes on with the rest.

use super::linearised::Linearised;
use crate::context::Context;
use crate::error::Result;
use crate::estimators::absorbed::Within;
use crate::model::{Family, Sample};
use crate::numeric::kernels::add_scaled;
use crate::numeric::stats::{sum, sum_by};

/// Under ten are usual, and some twenty more for each time that separated rows are found.
const MAX_ROUNDS: usize = 300;
const MAX_HALVINGS: usize = 40;
/// A step may raise the deviance by this share of the counts' total, which is its rounding.
const DEVIANCE_ROUNDING: f64 = 1e-12;
/// The weighted mean square of a last step. The error that it leaves is of this size.
const SETTLED: f64 = 1e-14;
/// Nor may it move any row by more than this, however small the row's weight.
const LARGEST_LAST_STEP: f64 = 1e-3;
/// What the solver's error may add to a step's weighted mean square.
const STEP_NOISE: f64 = 1e-20;
/// Rows are separated if their means, in all, are under this share of the average count, and the
/// step lowers them while it moves the others by under this share as much. A row that is only far
/// out would have to be hundreds of millions of deviations away.
const VANISHING: f64 = 1e-7;
/// Newton's step lowers the largest of the separated means by 1 on the log scale.
const FALLING: f64 = -0.5;

const FAMILY: Family = Family::POISSON;

/// Where the iteration ended, as one more least-squares problem.
pub struct Limit {
    /// With the frequencies; zero on separated rows.
    pub weights: Vec<f64>,
    /// The working response, less the offset.
    pub response: Vec<f64>,
    /// Empty if no row is.
    pub is_separated: Vec<bool>,
    pub has_converged: bool,
}

impl Limit {
    /// From the residuals of its problem. Offset included; missing where a row is separated.
    pub fn linear_predictor(&self, residuals: &[f64], sample: &Sample) -> Vec<f64> {
        let at_row = |row: usize| match self.is_separated.get(row) {
            Some(true) => f64::NAN,
            _ => {
                self.response[row] - residuals[row]
                    + sample.offset.as_ref().map_or(0.0, |all| all[row])
            }
        };
        (0..residuals.len()).map(at_row).collect()
    }
}

struct Newton<'a> {
    sample: &'a Sample,
    /// The sample's, and zero on separated rows.
    weights: Vec<f64>,
    /// Offset included.
    eta: Vec<f64>,
    /// The weighted sum of the counts.
    total: f64,
}

enum Verdict {
    Settled,
    Separating,
    Moving,
}

pub fn iterate(sample: &Sample, context: &Context) -> Result<Limit> {
    let design = sample.design(context)?;
    let mut newton = Newton::start(sample);
    let mut has_converged = false;
    for _ in 0..MAX_ROUNDS {
        let (weights, residuals) = newton.working();
        let within = Within::fit(sample, &design, &residuals, Some(&weights), context)?;
        let mut step = residuals;
        add_scaled(&mut step, -1.0, &within.residuals(context)?);
        let verdict = newton.judge(&weights, &step);
        if let Verdict::Separating = verdict {
            newton.take_out_falling(&step);
            continue;
        }
        has_converged = matches!(verdict, Verdict::Settled);
        if !newton.advance(step) || has_converged {
            break;
        }
    }
    let (weights, mut response) = newton.working();
    add_scaled(&mut response, 1.0, &newton.eta);
    if let Some(offset) = &sample.offset {
        add_scaled(&mut response, -1.0, offset);
    }
    let mut is_separated: Vec<bool> = newton.weights.iter().map(|&weight| weight == 0.0).collect();
    if !is_separated.contains(&true) {
        is_separated.clear();
    }
    Ok(Limit {
        weights,
        response,
        is_separated,
        has_converged,
    })
}

impl<'a> Newton<'a> {
    /// From the offset, with each grouping in turn fitted to its groups' totals.
    fn start(sample: &'a Sample) -> Self {
        let counts = sample.response.values();
        let ones = || vec![1.0; counts.len()];
        let weights = sample.weights().map_or_else(ones, <[f64]>::to_vec);
        let mut eta = (sample.offset.clone()).unwrap_or_else(|| vec![0.0; counts.len()]);
        for grouped in &sample.absorbed {
            let codes = || grouped.codes.iter().map(|&code| code as usize).enumerate();
            // With each group's largest taken off, no exponential overflows.
            let mut largest = vec![f64::NEG_INFINITY; grouped.count()];
            for (row, level) in codes() {
                largest[level] = largest[level].max(eta[row]);
            }
            let mut sums = vec![[0.0; 2]; grouped.count()];
            for (row, level) in codes() {
                eta[row] -= largest[level];
                sums[level][0] += weights[row] * counts[row];
                sums[level][1] += weights[row] * eta[row].exp();
            }
            for (row, level) in codes() {
                eta[row] += (sums[level][0] / sums[level][1]).ln();
            }
        }
        Self {
            sample,
            weights,
            eta,
            total: sample.total(|y| y),
        }
    }

    /// The working weights and residuals.
    fn working(&self) -> (Vec<f64>, Vec<f64>) {
        let counts = self.sample.response.values();
        let at_row = |row: usize| {
            let linearised = Linearised::at(FAMILY, counts[row], self.eta[row]);
            (
                self.weights[row] * linearised.weight,
                linearised.working_residual(),
            )
        };
        (0..counts.len()).map(at_row).unzip()
    }

    fn judge(&self, weights: &[f64], step: &[f64]) -> Verdict {
        let counts = self.sample.response.values();
        let mut of_lowered_zeros = 0.0;
        let mut of_others = 0.0;
        let mut largest: f64 = 0.0;
        let mut has_falling = false;
        for row in (0..step.len()).filter(|&row| weights[row] > 0.0) {
            let square = weights[row] * step[row] * step[row];
            largest = largest.max(step[row].abs());
            if counts[row] == 0.0 && step[row] < 0.0 {
                of_lowered_zeros += square;
                has_falling |= step[row] < FALLING;
            } else {
                of_others += square;
            }
        }
        let are_vanishing = of_lowered_zeros <= VANISHING * self.total / step.len() as f64;
        let are_alone = of_others <= VANISHING * of_lowered_zeros + STEP_NOISE * self.total;
        if has_falling && are_vanishing && are_alone {
            Verdict::Separating
        } else if largest <= LARGEST_LAST_STEP
            && of_lowered_zeros + of_others <= SETTLED * sum(weights)
        {
            Verdict::Settled
        } else {
            Verdict::Moving
        }
    }

    fn take_out_falling(&mut self, step: &[f64]) {
        let rows = self.sample.response.values().iter().zip(step);
        for (weight, (&count, &step)) in self.weights.iter_mut().zip(rows) {
            if count == 0.0 && step < FALLING {
                *weight = 0.0;
            }
        }
    }

    /// Takes as much of the step as lowers the deviance; `false` if none does.
    fn advance(&mut self, mut step: Vec<f64>) -> bool {
        let counts = self.sample.response.values();
        for (step, &weight) in step.iter_mut().zip(&self.weights) {
            if weight == 0.0 {
                *step = 0.0;
            }
        }
        let mut share = 1.0;
        for _ in 0..MAX_HALVINGS {
            let half_rise = |row: usize| {
                let (eta, step) = (self.eta[row], share * step[row]);
                self.weights[row] * ((eta + step).exp() - eta.exp() - counts[row] * step)
            };
            if sum_by(step.len(), &half_rise) <= DEVIANCE_ROUNDING * self.total {
                add_scaled(&mut self.eta, share, &step);
                return true;
            }
            share /= 2.0;
        }
        false
    }
}
