//! The running sums of products behind `Moments`, with coded columns summed by level.
//!
//! The *work columns* of a block are the constant, the dense columns and the response: shifted,
//! times the root weights, and padded with zeros for [`add_gram`].

use super::columns::{Block, Layout, Picks};
use super::cross::Cross;
use super::kernels::{AlignedBuffer, LANES, add_gram, add_scaled, vectorised};
use super::problem::{Problem, write_root_weights};
use crate::error::Result;

fn work_width(layout: &Layout) -> usize {
    layout.dense.len() + 2
}

/// Buffers that serve one block after another.
#[derive(Default)]
pub struct Scratch {
    pub block: Block,
    response: Vec<f64>,
    work: AlignedBuffer,
    /// One row of the work columns.
    work_row: Vec<f64>,
}

impl Scratch {
    fn padded_rows(&self) -> usize {
        self.block.rows.next_multiple_of(LANES)
    }

    /// Makes the work columns of the block, whose rows are `picks` of the response and weights.
    pub fn weigh(
        &mut self,
        layout: &Layout,
        shift: &[f64],
        response: &[f64],
        weights: Option<&[f64]>,
        picks: &Picks,
    ) {
        let rows = self.block.rows;
        self.response.resize(rows, 0.0);
        picks.gather_into(response, &mut self.response);

        let padded_rows = self.padded_rows();
        let work = self.work.resized(padded_rows * work_width(layout));
        let (root_weights, others) = work.split_at_mut(padded_rows);
        write_root_weights(weights, picks, &mut root_weights[..rows]);
        root_weights[rows..].fill(0.0);
        vectorised(
            #[inline(always)]
            || {
                for (index, out) in others.chunks_exact_mut(padded_rows).enumerate() {
                    let (values, shift) = match layout.dense.get(index) {
                        Some(&slot) => (self.block.column(index), shift[slot]),
                        None => (&self.response[..], shift[layout.slots]),
                    };
                    for ((out, value), root) in out.iter_mut().zip(values).zip(&*root_weights) {
                        *out = (value - shift) * root;
                    }
                    out[rows..].fill(0.0);
                }
            },
        );
    }
}

pub struct ProductSums {
    pub rows: usize,
    /// Lower triangle over the work columns.
    dense: Vec<f64>,
    /// Per slot, its products with the work columns.
    coded_by_dense: Vec<f64>,
    coded_squares: Vec<f64>,
    /// Products between strips, if there are several.
    coded_pairs: Option<Cross>,
}

impl ProductSums {
    pub fn new(layout: &Layout) -> Self {
        let width = work_width(layout);
        let coded = if layout.strips > 0 { layout.slots } else { 0 };
        Self {
            rows: 0,
            dense: vec![0.0; width * width],
            coded_by_dense: vec![0.0; coded * width],
            coded_squares: vec![0.0; coded],
            coded_pairs: (layout.strips > 1).then(|| layout.no_products()),
        }
    }

    pub fn add_rows(
        &mut self,
        problem: &Problem,
        shift: &[f64],
        picks: &Picks,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let layout = problem.columns.layout();
        problem.columns.fill(picks, &mut scratch.block)?;
        scratch.weigh(layout, shift, problem.response, problem.weights, picks);
        self.add_weighed(layout, scratch);
        Ok(())
    }

    pub fn add_weighed(&mut self, layout: &Layout, scratch: &mut Scratch) {
        self.rows += scratch.block.rows;
        add_gram(
            scratch.work.values(),
            scratch.padded_rows(),
            &mut self.dense,
        );
        if layout.strips > 0 {
            scratch.work_row.resize(work_width(layout), 0.0);
            let work_row = &mut scratch.work_row;
            self.add_coded(&scratch.block, scratch.work.values(), work_row);
        }
    }

    fn add_coded(&mut self, block: &Block, work: &[f64], work_row: &mut [f64]) {
        let width = work_row.len();
        let padded_rows = work.len() / width;
        for row in 0..block.rows {
            for (index, value) in work_row.iter_mut().enumerate() {
                *value = work[index * padded_rows + row];
            }
            let root_weight = work_row[0];
            for at in (row..block.strip_slots.len()).step_by(block.rows) {
                let slot = block.strip_slots[at] as usize;
                let value = block.strip_values[at] * root_weight;
                let by_dense = &mut self.coded_by_dense[slot * width..][..width];
                add_scaled(by_dense, value, work_row);
                self.coded_squares[slot] += value * value;
                let Some(pairs) = &mut self.coded_pairs else {
                    continue;
                };
                for earlier in (row..at).step_by(block.rows) {
                    let other_slot = block.strip_slots[earlier] as usize;
                    let other = block.strip_values[earlier] * root_weight;
                    pairs.add_at(slot, other_slot, value * other);
                }
            }
        }
    }

    pub fn add_to(&self, layout: &Layout, cross: &mut Cross) {
        let work_slots = [&[0], &layout.dense[..], &[layout.slots]].concat();
        let width = work_slots.len();
        for (i, &slot) in work_slots.iter().enumerate() {
            for (j, &other) in work_slots[..=i].iter().enumerate() {
                cross.add_at(slot, other, self.dense[i * width + j]);
            }
        }
        for (slot, products) in self.coded_by_dense.chunks(width).enumerate() {
            for (&other, &product) in work_slots.iter().zip(products) {
                cross.add_at(slot, other, product);
            }
            cross.add_at(slot, slot, self.coded_squares[slot]);
        }
        if let Some(pairs) = &self.coded_pairs {
            *cross += pairs;
        }
    }
}
