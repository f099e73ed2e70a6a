//! Minimises ‖Σzᵢ + Σuᵢzᵢ‖ over u ≥ 0, by Lawson and Hanson's active-set method.
//!
//! Any row with a negative margin may enter, so the worst is sought in one batch at a time. A step
//! then takes no pass over all rows, and a few sweeps of the batches reach the optimum.

use super::unit_rows::{Direction, UnitRows};
use super::updated_qr::UpdatedQr;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::kernels::{add_scaled, dot};
use crate::numeric::random::{DEFAULT_SEED, Random};

/// What a unit row may be wrong by: ten times the rounding that entries are allowed.
const ROW_ROUNDING: f64 = 1e-11;
/// Rounding could make a larger margin only if the passive rows were dependent to eight digits, so
/// it is spared a back-substitution.
const CLEAR_MARGIN: f64 = 1e-3;
/// A residual under this share of the rows' sum is what the rotations have left of zero.
const RESIDUAL_ROUNDING: f64 = 1e-14;
/// Enough that a batch's worst row is a good one, and few enough to stay in the cache.
const BATCH_ROWS: usize = 512;
/// The method is finite, and this many steps for each dimension and each batch is far more than it
/// should need. The limit is there in case rounding leads it in a circle.
const STEP_ALLOWANCE: usize = 1000;

pub struct Nnls<'a> {
    rows: &'a UnitRows<'a>,
    /// Fits the sum of all rows by the *passive* ones, those with uᵢ > 0; the coefficients are −u.
    qr: UpdatedQr,
    /// uᵢ for each passive row.
    multipliers: Vec<f64>,
    /// The residual at length 1, or zero.
    direction: Direction,
    negligible_residual: f64,
}

impl<'a> Nnls<'a> {
    /// The optimum for the rows in `subset`.
    pub fn solve(rows: &'a UnitRows, subset: &[usize], context: &Context) -> Result<Self> {
        let batches = deal(subset);
        let mut nnls = Self::new(rows, sum_rows(rows, &batches, context)?);
        let max_steps = STEP_ALLOWANCE * (rows.dimension() + batches.len());
        let mut steps = 0;
        let mut satisfied_batches = 0;
        let mut current = 0;
        while satisfied_batches < batches.len() {
            context.checkpoint()?;
            let Some(row) = nnls.worst_violation(&batches[current]) else {
                satisfied_batches += 1;
                current = (current + 1) % batches.len();
                continue;
            };
            steps += 1;
            if steps > max_steps {
                refuse!("the columns are too nearly dependent to tell which rows they separate";
                    "centre them, or leave some out");
            }
            nnls.enter(row);
            satisfied_batches = 0;
        }
        Ok(nnls)
    }

    /// The rows of `subset` whose margins are positive.
    pub fn separated(&self, subset: &[usize], context: &Context) -> Result<Vec<usize>> {
        let mut separated = Vec::new();
        for batch in subset.chunks(BATCH_ROWS) {
            context.checkpoint()?;
            for &row in batch {
                let margin = self.rows.margin(row, &self.direction);
                if self.exceeds_rounding(row, margin) {
                    separated.push(row);
                }
            }
        }
        Ok(separated)
    }

    fn new(rows: &'a UnitRows, sum: Vec<f64>) -> Self {
        let mut nnls = Self {
            rows,
            negligible_residual: RESIDUAL_ROUNDING * dot(&sum, &sum).sqrt(),
            qr: UpdatedQr::new(sum),
            multipliers: Vec::new(),
            direction: Direction::default(),
        };
        nnls.update_direction();
        nnls
    }

    fn update_direction(&mut self) {
        let mut residual = self.qr.residual();
        let length = dot(&residual, &residual).sqrt();
        if length > self.negligible_residual {
            for value in &mut residual {
                *value /= length;
            }
        } else {
            residual.fill(0.0);
        }
        self.direction = self.rows.direction(&residual);
    }

    /// The row with the most negative margin that is not rounding.
    fn worst_violation(&self, batch: &[usize]) -> Option<usize> {
        let mut worst = None;
        let mut worst_margin = 0.0;
        for &row in batch {
            let margin = self.rows.margin(row, &self.direction);
            if margin < worst_margin && self.exceeds_rounding(row, -margin) {
                worst = Some(row);
                worst_margin = margin;
            }
        }
        worst
    }

    /// The direction is orthogonal to the passive rows, so their rounding tilts it. A row inherits
    /// that in proportion to its coefficients on them.
    fn exceeds_rounding(&self, row: usize, margin: f64) -> bool {
        if margin <= ROW_ROUNDING {
            return false;
        }
        if margin > CLEAR_MARGIN {
            return true;
        }
        let entries: Vec<f64> = self.rows.entries(row).collect();
        let coefficients = self.qr.coefficients_of(&entries);
        let inherited: f64 = coefficients.iter().map(|value| value.abs()).sum();
        margin > ROW_ROUNDING * (1.0 + inherited)
    }

    /// Makes a row passive, and moves towards the least-squares multipliers of the passive rows,
    /// dropping each whose multiplier reaches zero on the way.
    fn enter(&mut self, row: usize) {
        let entries: Vec<f64> = self.rows.entries(row).collect();
        self.qr.push(&entries);
        self.multipliers.push(0.0);
        loop {
            let goal: Vec<f64> = self.qr.coefficients().iter().map(|value| -value).collect();
            let Some((position, share)) = first_to_reach_zero(&self.multipliers, &goal) else {
                self.multipliers = goal;
                break;
            };
            for (multiplier, end) in self.multipliers.iter_mut().zip(goal) {
                *multiplier = (*multiplier + share * (end - *multiplier)).max(0.0);
            }
            self.multipliers.remove(position);
            self.qr.remove(position);
        }
        self.update_direction();
    }
}

/// On the way from `start` to `goal`: the first position to turn negative, and the share of the way
/// at which it does.
fn first_to_reach_zero(start: &[f64], goal: &[f64]) -> Option<(usize, f64)> {
    (0..goal.len())
        .filter(|&at| goal[at] < 0.0)
        .map(|at| (at, start[at] / (start[at] - goal[at])))
        .min_by(|a, b| a.1.total_cmp(&b.1))
}

/// Deals the rows out like cards, so that each batch samples all of the data even if it is sorted.
/// The batches are shuffled, or each would hold a slightly worse row than the one before.
fn deal(subset: &[usize]) -> Vec<Vec<usize>> {
    let count = subset.len().div_ceil(BATCH_ROWS);
    let batch = |first: usize| subset[first..].iter().step_by(count).copied().collect();
    let firsts = Random::new(DEFAULT_SEED).permutation(count);
    firsts.iter().map(|&first| batch(first as usize)).collect()
}

/// Batch by batch, which keeps the rounding of a million rows small.
fn sum_rows(rows: &UnitRows, batches: &[Vec<usize>], context: &Context) -> Result<Vec<f64>> {
    let mut total = vec![0.0; rows.dimension()];
    for batch in batches {
        context.checkpoint()?;
        let mut subtotal = vec![0.0; rows.dimension()];
        for &row in batch {
            for (sum, entry) in subtotal.iter_mut().zip(rows.entries(row)) {
                *sum += entry;
            }
        }
        add_scaled(&mut total, 1.0, &subtotal);
    }
    Ok(total)
}
