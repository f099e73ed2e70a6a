//! A least-squares problem, and the shift that it is solved about.

use super::columns::{Block, Columns, Picks};
use crate::error::{Error, Result};

/// The shift need only be within a deviation or so of the mean, and this many rows see to that.
const SHIFT_SAMPLE_ROWS: usize = 64;
/// Squares of smaller values, and their rounding errors, come near to underflow.
const MIN_MAGNITUDE: f64 = 1e-140;

pub fn too_large_to_square() -> Error {
    error!("a column's values are too large to square (over 1e150)"; "change its units")
}

/// What to regress on what.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub columns: &'a dyn Columns,
    pub response: &'a [f64],
    pub weights: Option<&'a [f64]>,
    pub intercept: bool,
}

impl Problem<'_> {
    /// A value near the mean of each dense column, and of the response (last). Taking it off first
    /// keeps a large mean from costing digits. Without an intercept nothing would absorb it, so it
    /// is zero.
    pub fn shift(&self) -> Result<Vec<f64>> {
        let rows = self.columns.row_count();
        let layout = self.columns.layout();
        let stride = rows.div_ceil(SHIFT_SAMPLE_ROWS).max(1);
        let sample: Vec<u32> = (0..rows as u32).step_by(stride).collect();
        let picks = Picks::List(&sample);
        let mut block = Block::default();
        self.columns.fill(&picks, &mut block)?;

        let mut shift = vec![0.0; layout.slots + 1];
        for (index, &slot) in layout.dense.iter().enumerate() {
            shift[slot] = self.shift_of(block.column(index))?;
        }
        shift[layout.slots] = self.shift_of(&picks.gather(self.response))?;
        Ok(shift)
    }

    fn shift_of(&self, sample: &[f64]) -> Result<f64> {
        let largest = sample.iter().map(|value| value.abs()).fold(0.0, f64::max);
        if largest > 0.0 && largest < MIN_MAGNITUDE {
            refuse!("a column's values are too small to square (under 1e-140)"; "change its units");
        }
        if !self.intercept || sample.is_empty() {
            return Ok(0.0);
        }
        // Exact for a constant column, which then becomes exactly zero.
        let first = sample[0];
        let excess: f64 = sample.iter().map(|value| value - first).sum();
        Ok(first + excess / sample.len() as f64)
    }
}

/// Writes the square roots of the picked rows' weights; `out` has one place for each.
pub(super) fn write_root_weights(weights: Option<&[f64]>, picks: &Picks, out: &mut [f64]) {
    let Some(weights) = weights else {
        out.fill(1.0);
        return;
    };
    picks.gather_into(weights, out);
    for weight in out {
        *weight = weight.sqrt();
    }
}
