//! One round of the solver: steps that each raise one coefficient and lower another as much.
//!
//! Pairs are chosen by second-order gain (Fan, Chen and Lin, 2005). Points that have settled at a
//! bound are shrunk out of the problem.

use super::cache::{RowCache, packed};
use super::kernel::Tiles;
use super::problem::DualProblem;
use crate::context::Context;
use crate::error::Result;
use crate::estimators::features::point;
use crate::numeric::kernels::vectorised;
use crate::numeric::stats::mean;

/// Trying to shrink costs about a step, so at this interval it adds little.
const STEPS_BETWEEN_SHRINKS: usize = 200;
/// A smaller curvature, beside the diagonal, is the rounding of single-precision kernel rows.
const RELATIVE_CURVATURE_FLOOR: f64 = 1e-6;
/// Keeps a step finite where the diagonal is zero too.
const ABSOLUTE_CURVATURE_FLOOR: f64 = 1e-12;

/// The points still in play, packed together. Every list has one entry for each member.
pub struct WorkingSet<'a> {
    problem: &'a DualProblem<'a>,
    /// Each member's index in the problem.
    members: Vec<usize>,
    residuals: Vec<f64>,
    up_offsets: Vec<f64>,
    down_offsets: Vec<f64>,
    /// Of the kernel matrix.
    diagonal: Vec<f64>,
    tiles: Tiles,
    cache: RowCache,
    /// Between steps, each gain from raising a coefficient. Within one, each partner's merit.
    scores: Vec<f64>,
}

/// The position of the first greatest value. Chunks are reduced in lanes, which vectorises, and
/// only the best is searched.
#[inline(always)]
fn argmax(values: &[f64]) -> usize {
    const CHUNK: usize = 256;
    const LANES: usize = 16;
    let mut best = f64::NEG_INFINITY;
    let mut best_chunk = 0;
    for (index, chunk) in values.chunks(CHUNK).enumerate() {
        let (groups, rest) = chunk.as_chunks::<LANES>();
        let mut lanes = [f64::NEG_INFINITY; LANES];
        for group in groups {
            for lane in 0..LANES {
                lanes[lane] = larger(group[lane], lanes[lane]);
            }
        }
        for &value in lanes.iter().chain(rest) {
            if value > best {
                best = value;
                best_chunk = index;
            }
        }
    }
    let start = CHUNK * best_chunk;
    let offset = values[start..].iter().position(|value| *value == best);
    start + offset.unwrap_or(0)
}

/// One instruction, unlike `f64::max`, which must pass over a NaN on either side.
#[inline(always)]
fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// The objective's second derivative along a pair, from their entries in the kernel matrix.
#[inline(always)]
fn curvature(rising_diagonal: f64, falling_diagonal: f64, between: f32) -> f64 {
    let value = rising_diagonal + falling_diagonal - 2.0 * f64::from(between);
    let floor = RELATIVE_CURVATURE_FLOOR * rising_diagonal + ABSOLUTE_CURVATURE_FLOOR;
    larger(value, floor)
}

impl<'a> WorkingSet<'a> {
    pub fn new(problem: &'a DualProblem, coefficients: &[f64], residuals: &[f64]) -> Self {
        let members: Vec<usize> = (0..coefficients.len()).collect();
        let mut up_offsets = Vec::with_capacity(members.len());
        let mut down_offsets = Vec::with_capacity(members.len());
        let mut diagonal = Vec::with_capacity(members.len());
        let mut scores = Vec::with_capacity(members.len());
        for (index, &coefficient) in coefficients.iter().enumerate() {
            up_offsets.push(problem.up_offset(index, coefficient));
            down_offsets.push(problem.down_offset(index, coefficient));
            diagonal.push(problem.kernel.with_itself(point(problem.points, index)));
            scores.push(residuals[index] + up_offsets[index]);
        }
        Self {
            problem,
            residuals: residuals.to_vec(),
            up_offsets,
            down_offsets,
            diagonal,
            tiles: Tiles::new(problem.points, &members),
            cache: RowCache::new(members.len()),
            scores,
            members,
        }
    }

    fn gain_from_raising(&self, at: usize) -> f64 {
        self.residuals[at] + self.up_offsets[at]
    }

    fn loss_from_lowering(&self, at: usize) -> f64 {
        self.residuals[at] + self.down_offsets[at]
    }

    fn best_gain(&self) -> f64 {
        let gains = (0..self.members.len()).map(|at| self.gain_from_raising(at));
        gains.fold(f64::NEG_INFINITY, f64::max)
    }

    fn least_loss(&self) -> f64 {
        let losses = (0..self.members.len()).map(|at| self.loss_from_lowering(at));
        losses.fold(f64::INFINITY, f64::min)
    }

    /// The steepest descent along any pair. At the optimum it is not above zero.
    pub fn violation(&self) -> f64 {
        self.best_gain() - self.least_loss()
    }

    /// The bias that puts the free points on the tube's edge, or failing any, the middle of those
    /// that the others allow.
    pub fn bias(&self) -> f64 {
        let free: Vec<f64> = (0..self.members.len())
            .filter(|&at| self.up_offsets[at] == self.down_offsets[at])
            .map(|at| self.gain_from_raising(at))
            .collect();
        if !free.is_empty() {
            return mean(&free);
        }
        let middle = self.best_gain().midpoint(self.least_loss());
        if middle.is_finite() { middle } else { 0.0 }
    }

    /// Steps until no pair descends by more than `tolerance`. Gives the number of steps taken.
    pub fn optimise(
        mut self,
        coefficients: &mut [f64],
        tolerance: f64,
        most_steps: usize,
        context: &Context,
    ) -> Result<usize> {
        let between_shrinks = self.members.len().min(STEPS_BETWEEN_SHRINKS);
        for step in 0..most_steps {
            context.checkpoint()?;
            if step % between_shrinks == 0 {
                self.shrink();
            }
            let has_moved = vectorised(
                #[inline(always)]
                || self.improve_a_pair(coefficients, tolerance, step),
            );
            if !has_moved {
                return Ok(step + 1);
            }
        }
        Ok(most_steps)
    }

    /// Takes out the points that no pair would move, if they are enough to repay the repacking.
    fn shrink(&mut self) {
        let best_gain = self.best_gain();
        let least_loss = self.least_loss();
        let could_move = |&at: &usize| {
            self.gain_from_raising(at) >= least_loss || self.loss_from_lowering(at) <= best_gain
        };
        let kept: Vec<usize> = (0..self.members.len()).filter(could_move).collect();
        let drops_a_third = 3 * kept.len() <= 2 * self.members.len();
        if !drops_a_third || kept.len() < 2 {
            return;
        }
        self.members = packed(&self.members, &kept);
        self.residuals = packed(&self.residuals, &kept);
        self.up_offsets = packed(&self.up_offsets, &kept);
        self.down_offsets = packed(&self.down_offsets, &kept);
        self.diagonal = packed(&self.diagonal, &kept);
        self.scores = packed(&self.scores, &kept);
        self.tiles = Tiles::new(self.problem.points, &self.members);
        self.cache.retain(&kept);
    }

    fn load_row(&mut self, at: usize, now: usize) {
        let point = point(self.problem.points, self.members[at]);
        let fill = |row: &mut Vec<f32>| self.problem.kernel.row(point, &self.tiles, row);
        self.cache.load(at, now, fill);
    }

    /// Gives `false` once no pair is worth moving.
    #[inline(always)]
    fn improve_a_pair(&mut self, coefficients: &mut [f64], tolerance: f64, now: usize) -> bool {
        let rising = argmax(&self.scores);
        let gain = self.scores[rising];
        self.load_row(rising, now);
        let Some(falling) = self.best_partner(rising, gain, tolerance) else {
            return false;
        };
        let slope = gain - self.residuals[falling] - self.down_offsets[falling];
        let between = self.cache.row(rising)[falling];
        let newton_step = slope / curvature(self.diagonal[rising], self.diagonal[falling], between);
        let step = self.move_pair(coefficients, rising, falling, newton_step);
        self.load_row(falling, now);
        self.update_residuals(rising, falling, step);
        true
    }

    /// The member to lower for the greatest decrease in the objective, unless every slope is within
    /// `tolerance`.
    #[inline(always)]
    fn best_partner(&mut self, rising: usize, gain: f64, tolerance: f64) -> Option<usize> {
        // Slices of one length, so that the loop has no bounds checks and vectorises.
        let count = self.members.len();
        let scores = &mut self.scores[..count];
        let residuals = &self.residuals[..count];
        let down_offsets = &self.down_offsets[..count];
        let diagonal = &self.diagonal[..count];
        let row = &self.cache.row(rising)[..count];
        let rising_diagonal = diagonal[rising];
        let mut is_worthwhile = false;
        for at in 0..count {
            let slope = gain - residuals[at] - down_offsets[at];
            is_worthwhile |= slope > tolerance;
            scores[at] = if slope > 0.0 {
                slope * slope / curvature(rising_diagonal, diagonal[at], row[at])
            } else {
                0.0
            };
        }
        if is_worthwhile {
            Some(argmax(scores))
        } else {
            None
        }
    }

    /// Takes as much of the `wanted` step as is allowed, and gives that. A coefficient stops at
    /// zero, where the penalty has its kink, and at its bounds.
    #[inline(always)]
    fn move_pair(
        &mut self,
        coefficients: &mut [f64],
        rising: usize,
        falling: usize,
        wanted: f64,
    ) -> f64 {
        let raised = coefficients[self.members[rising]];
        let lowered = coefficients[self.members[falling]];
        let ceiling = if raised < 0.0 {
            0.0
        } else {
            self.problem.bound(self.members[rising])
        };
        let floor = if lowered > 0.0 {
            0.0
        } else {
            -self.problem.bound(self.members[falling])
        };
        let step = wanted.min(ceiling - raised).min(lowered - floor);
        // A limit is met exactly, which adding the step might miss by rounding.
        let raised = if step == ceiling - raised {
            ceiling
        } else {
            raised + step
        };
        let lowered = if step == lowered - floor {
            floor
        } else {
            lowered - step
        };
        self.set_coefficient(coefficients, rising, raised);
        self.set_coefficient(coefficients, falling, lowered);
        step
    }

    #[inline(always)]
    fn set_coefficient(&mut self, coefficients: &mut [f64], at: usize, value: f64) {
        let index = self.members[at];
        coefficients[index] = value;
        self.up_offsets[at] = self.problem.up_offset(index, value);
        self.down_offsets[at] = self.problem.down_offset(index, value);
    }

    #[inline(always)]
    fn update_residuals(&mut self, rising: usize, falling: usize, step: f64) {
        let count = self.members.len();
        let scores = &mut self.scores[..count];
        let residuals = &mut self.residuals[..count];
        let up_offsets = &self.up_offsets[..count];
        let rising_row = &self.cache.row(rising)[..count];
        let falling_row = &self.cache.row(falling)[..count];
        for at in 0..count {
            residuals[at] -= step * (f64::from(rising_row[at]) - f64::from(falling_row[at]));
            scores[at] = residuals[at] + up_offsets[at];
        }
    }
}
