//! Portnoy and Koenker's (1997) preprocessing. A row that is surely above the fit, or surely below
//! it, counts only through its sum with the others on its side. So two merged rows and a band about
//! a first guess give the solution for all rows, provided that no merged row ends on the wrong side.

use crate::error::Result;
use crate::numeric::columns::{Block, Picks, blocks, in_parallel, stretches};
use crate::numeric::kernels::{add_scaled, dot, vectorised};
use crate::numeric::moments::Problem;
use crate::numeric::stats::quantiles;

/// The band reaches this many standard errors of a guess, which seldom leaves a row misplaced.
const BAND_ERRORS: f64 = 3.5;
/// The band's edges are placed by about this many rows, which puts them within a few percent.
const EDGE_SAMPLE_ROWS: usize = 30_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Below,
    Within,
    Above,
}

/// The shares of all rows to keep under a guess and over it.
#[derive(Clone, Copy)]
pub struct Band {
    pub below: f64,
    pub above: f64,
}

/// The rows of one side as their weighted mean.
pub struct Merged {
    /// The slots less their shifts.
    pub means: Vec<f64>,
    pub response: f64,
    pub residual: f64,
    pub weight: f64,
}

/// The size of a pilot sample whose band has about as many rows again.
pub fn balanced_rows(rows: f64, width: f64) -> f64 {
    (BAND_ERRORS * rows * width.sqrt()).powf(2.0 / 3.0)
}

/// The share of all rows by which a guess from so many may be out, given one row's variance.
pub fn margin(variance: f64, rows: f64, width: f64) -> f64 {
    let share = width / rows;
    BAND_ERRORS * ((variance * share).sqrt() + share)
}

impl Band {
    /// A wider band would save less than it costs.
    pub fn is_narrow(self) -> bool {
        self.below + self.above < 0.5
    }

    pub fn doubled(self) -> Self {
        Self {
            below: 2.0 * self.below,
            above: 2.0 * self.above,
        }
    }

    /// `reaches` are in proportion to how far the guess may be out at each row.
    pub fn sides(self, residuals: &[f64], reaches: &[f64]) -> Vec<Side> {
        // An odd stride does not keep to one phase of a design that repeats.
        let stride = (residuals.len() / EDGE_SAMPLE_ROWS) | 1;
        let pairs = || residuals.iter().zip(reaches);
        let sample: Vec<f64> = pairs()
            .step_by(stride)
            .map(|(r, reach)| r / reach)
            .collect();
        let share = |is_counted: fn(&&f64) -> bool| {
            sample.iter().filter(is_counted).count() as f64 / sample.len() as f64
        };
        let low = share(|distance| **distance < 0.0) - self.below;
        let high = share(|distance| **distance <= 0.0) + self.above;
        let edges = quantiles(&sample, &[low.max(0.0), high.min(1.0)]);
        let side = |(residual, reach): (&f64, &f64)| {
            let is_past_low = usize::from(*residual >= edges[0] * reach);
            let is_past_high = usize::from(*residual > edges[1] * reach);
            [Side::Below, Side::Within, Side::Above][is_past_low + is_past_high]
        };
        pairs().map(side).collect()
    }
}

/// Moves into the band each row that is not strictly on its side of a fit, and counts them.
pub fn take_in_misplaced(sides: &mut [Side], residuals: &[f64]) -> usize {
    let mut count = 0;
    for (side, &residual) in sides.iter_mut().zip(residuals) {
        // Without short cuts, since a row's side cannot be foreseen.
        let is_too_high = (*side == Side::Below) & (residual >= 0.0);
        let is_too_low = (*side == Side::Above) & (residual <= 0.0);
        if is_too_high | is_too_low {
            *side = Side::Within;
            count += 1;
        }
    }
    count
}

/// Each side that has any rows.
pub fn merge(
    problem: &Problem,
    shift: &[f64],
    residuals: &[f64],
    sides: &[Side],
) -> Result<Vec<Merged>> {
    let Problem {
        columns: design,
        response,
        weights,
        ..
    } = *problem;
    let layout = design.layout();
    let parts = in_parallel(&stretches(sides.len(), 2 * layout.slots)?, |stretch| {
        // After the slots come the response and the residual.
        let mut totals = [vec![0.0; layout.slots + 2], vec![0.0; layout.slots + 2]];
        let mut block = Block::default();
        let mut counted = Vec::new();
        for rows in blocks(stretch.clone(), layout.block_rows()) {
            design.fill(&Picks::Range(rows.clone()), &mut block)?;
            block.take_off(&layout.dense, shift);
            for (totals, side) in totals.iter_mut().zip([Side::Below, Side::Above]) {
                counted.clear();
                counted.extend(
                    sides[rows.clone()]
                        .iter()
                        .map(|own| f64::from(*own == side)),
                );
                if let Some(weights) = weights {
                    let pairs = counted.iter_mut().zip(&weights[rows.clone()]);
                    pairs.for_each(|(count, weight)| *count *= weight);
                }
                add_totals(&layout.dense, &block, &counted, totals);
                totals[layout.slots] += dot(&counted, &response[rows.clone()]);
                totals[layout.slots + 1] += dot(&counted, &residuals[rows.clone()]);
            }
        }
        Ok(totals)
    })?;
    let merged = |side: usize| {
        let mut means = vec![0.0; layout.slots + 2];
        let weight: f64 = parts.iter().map(|totals| totals[side][0]).sum();
        for totals in &parts {
            add_scaled(&mut means, weight.recip(), &totals[side]);
        }
        let last = means.split_off(layout.slots);
        (weight > 0.0).then_some(Merged {
            means,
            response: last[0],
            residual: last[1],
            weight,
        })
    };
    Ok((0..2).filter_map(merged).collect())
}

/// Adds each slot's weighted sum. `slots` are those of the block's dense columns.
fn add_totals(slots: &[usize], block: &Block, weights: &[f64], totals: &mut [f64]) {
    totals[0] += weights.iter().sum::<f64>();
    vectorised(
        #[inline(always)]
        || {
            for (index, &slot) in slots.iter().enumerate() {
                totals[slot] += dot(block.column(index), weights);
            }
        },
    );
    for (row, slot, value) in block.coded() {
        totals[slot] += weights[row] * value;
    }
}
