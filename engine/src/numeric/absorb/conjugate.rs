//! Preconditioned conjugate gradients on the Schur complement, for several columns at once.
//!
//! Well-connected factors need no more than their levels' weights as a preconditioner. Where
//! progress under those is slow, the iteration goes on with an approximate Cholesky factor.

use super::cholesky::Cholesky;
use super::schur::{LANES, Lanes, Schur, reciprocal};
use crate::context::Context;
use crate::error::Result;
use std::array::from_fn;

/// The error that may remain in a column, as a share of its length within groups. Residuals are
/// then good to this, and coefficients to its square; rounding sets in some digits below.
const TOLERANCE: f64 = 1e-11;
/// The rounds over which progress is judged.
const TRIAL_ROUNDS: usize = 3;
/// If they leave more than this of the squared error, sixty or more are needed in all, and the
/// factor costs less.
const SLOW_PROGRESS: f64 = 0.08;
/// With the factor, two factors take some dozens; more can take some hundreds.
const MAX_ROUNDS: usize = 5000;

pub struct Solver<'a> {
    schur: &'a Schur,
    /// Made when it is first needed, and kept for the columns that follow.
    cholesky: Option<Cholesky>,
    context: &'a Context,
}

struct Iterate {
    solution: Vec<Lanes>,
    residual: Vec<Lanes>,
    /// The squared error at which each column is done.
    goals: Lanes,
    has_converged: [bool; LANES],
}

#[derive(PartialEq)]
enum Stop {
    Finished,
    Slow,
}

fn dots(a: &[Lanes], b: &[Lanes]) -> Lanes {
    let pairs = a.iter().zip(b);
    pairs.fold([0.0; LANES], |sum, (a, b)| {
        from_fn(|lane| sum[lane] + a[lane] * b[lane])
    })
}

fn add_multiples(out: &mut [Lanes], factors: Lanes, values: &[Lanes]) {
    for (out, value) in out.iter_mut().zip(values) {
        *out = from_fn(|lane| out[lane] + factors[lane] * value[lane]);
    }
}

impl<'a> Solver<'a> {
    pub fn new(schur: &'a Schur, context: &'a Context) -> Self {
        Self {
            schur,
            cholesky: None,
            context,
        }
    }

    /// The nodes' effects for these sums by node, of columns with these lengths; and whether each
    /// column converged.
    pub fn solve(
        &mut self,
        sums: Vec<Lanes>,
        lengths: Lanes,
    ) -> Result<(Vec<Lanes>, [bool; LANES])> {
        let mut iterate = Iterate {
            solution: vec![[0.0; LANES]; sums.len()],
            residual: sums,
            goals: lengths.map(|length| (TOLERANCE * length).powi(2)),
            has_converged: [false; LANES],
        };
        if self.run(&mut iterate)? == Stop::Slow {
            self.cholesky = Some(Cholesky::new(self.schur, self.context)?);
            self.run(&mut iterate)?;
        }
        Ok((iterate.solution, iterate.has_converged))
    }

    fn preconditioned(&self, residual: &[Lanes]) -> Vec<Lanes> {
        let mut values = residual.to_vec();
        match &self.cholesky {
            Some(cholesky) => cholesky.solve(&mut values),
            None => {
                for (value, &weight) in values.iter_mut().zip(&self.schur.node_weights) {
                    *value = value.map(|lane| lane * reciprocal(weight));
                }
            }
        }
        values
    }

    fn run(&self, iterate: &mut Iterate) -> Result<Stop> {
        let mut direction = self.preconditioned(&iterate.residual);
        let mut errors = dots(&iterate.residual, &direction);
        let mut history: Vec<Lanes> = Vec::new();
        let mut is_active = [true; LANES];
        for round in 0..MAX_ROUNDS {
            self.context.checkpoint()?;
            iterate.has_converged = from_fn(|lane| errors[lane] <= iterate.goals[lane]);
            is_active = from_fn(|lane| is_active[lane] && errors[lane] > iterate.goals[lane]);
            if !is_active.contains(&true) {
                break;
            }
            if self.cholesky.is_none() && round >= TRIAL_ROUNDS {
                let earlier = history[round - TRIAL_ROUNDS];
                let is_slow = |lane: usize| errors[lane] > SLOW_PROGRESS * earlier[lane];
                if (0..LANES).any(|lane| is_active[lane] && is_slow(lane)) {
                    return Ok(Stop::Slow);
                }
            }
            history.push(errors);

            let image = self.schur.times(&direction)?;
            let curvatures = dots(&direction, &image);
            is_active = from_fn(|lane| is_active[lane] && curvatures[lane] > 0.0);
            let ratios = |above: Lanes, below: Lanes| -> Lanes {
                from_fn(|lane| match is_active[lane] {
                    true => above[lane] / below[lane],
                    false => 0.0,
                })
            };
            let steps = ratios(errors, curvatures);
            add_multiples(&mut iterate.solution, steps, &direction);
            add_multiples(&mut iterate.residual, steps.map(|step| -step), &image);
            let mut next = self.preconditioned(&iterate.residual);
            let remaining = dots(&iterate.residual, &next);
            add_multiples(&mut next, ratios(remaining, errors), &direction);
            direction = next;
            errors = remaining;
        }
        Ok(Stop::Finished)
    }
}
