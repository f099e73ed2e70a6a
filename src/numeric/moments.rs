//! Weighted cross-products of a design and its response, whole or by group.

use super::Matrix;
use super::columns::{Block, Columns, Picks, blocks, in_parallel, stretches};
use super::kernels::{LANES, add_gram, add_scaled, all_finite, dot, vectorised};
use super::linear::Linear;
use crate::error::Result;

/// What to regress on what.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub columns: &'a dyn Columns,
    pub response: &'a [f64],
    pub weights: Option<&'a [f64]>,
    pub intercept: bool,
}

impl Problem<'_> {
    /// A value near the mean of each dense column, and of the response (last). Taking it off first keeps a large mean
    /// from costing digits. Without an intercept nothing would absorb it, so it is zero.
    pub fn shift(&self) -> Result<Vec<f64>> {
        const SAMPLE: usize = 64;
        let (rows, layout) = (self.columns.row_count(), self.columns.layout());
        let mut shift = vec![0.0; layout.slots + 1];
        let sample: Vec<u32> = (0..rows as u32)
            .step_by(rows.div_ceil(SAMPLE).max(1))
            .collect();
        let (picks, mut block) = (Picks::List(&sample), Block::default());
        self.columns.fill(&picks, &mut block)?;
        let response = picks.gather(self.response);
        let dense = layout
            .dense
            .iter()
            .enumerate()
            .map(|(index, &slot)| (slot, block.column(index)));
        for (slot, values) in dense
            .chain([(layout.slots, &response[..])])
            .filter(|_| rows > 0)
        {
            let largest = values
                .iter()
                .fold(0.0, |largest: f64, value| largest.max(value.abs()));
            if largest > 0.0 && largest < 1e-140 {
                refuse!("a column's values are too small to square (under 1e-140)"; "change its units");
            }
            if self.intercept {
                // Exact for a constant column, which then becomes exactly zero.
                shift[slot] = values[0]
                    + values.iter().map(|value| value - values[0]).sum::<f64>()
                        / values.len() as f64;
            }
        }
        Ok(shift)
    }
}

#[derive(Clone, Debug)]
pub struct Moments {
    /// Symmetric, one row per slot and a last one for the response, all less `shift`.
    pub cross: Matrix,
    pub shift: Vec<f64>,
    pub rows: usize,
}

impl Moments {
    pub fn of(problem: &Problem) -> Result<Self> {
        Self::shifted(problem, &problem.shift()?)
    }

    pub fn shifted(problem: &Problem, shift: &[f64]) -> Result<Self> {
        Ok(Self::accumulate(problem, shift, None, 1)?.swap_remove(0))
    }

    /// One set of moments for each of `count` groups, from a single pass. All have the same shift, so they merge.
    pub fn by_group(problem: &Problem, groups: &[u32], count: usize) -> Result<Vec<Self>> {
        Self::accumulate(problem, &problem.shift()?, Some(groups), count)
    }

    /// The sum of one or more parts. Sets are merged and never subtracted, which would cancel digits.
    pub fn merged<'a>(parts: impl IntoIterator<Item = &'a Moments>) -> Self {
        let mut parts = parts.into_iter();
        let mut total = parts.next().expect("at least one part").clone();
        for part in parts {
            total.cross += &part.cross;
            total.rows += part.rows;
        }
        total
    }

    /// The response's row in `cross`, which is also the number of slots.
    pub fn response(&self) -> usize {
        self.shift.len() - 1
    }

    pub fn weight(&self) -> f64 {
        self.cross[(0, 0)]
    }

    pub fn mean(&self, slot: usize) -> f64 {
        self.shift[slot] + self.cross[(0, slot)] / self.weight()
    }

    /// The sum of products about the means.
    pub fn centred(&self, a: usize, b: usize) -> f64 {
        self.cross[(a, b)] - self.cross[(0, a)] * self.cross[(0, b)] / self.weight()
    }

    /// The weighted sum of squared errors of a fit on these rows.
    pub fn squared_error(&self, fit: &Linear) -> f64 {
        let mut weights = [&fit.weights[..], &[-1.0]].concat();
        weights[0] += (1..self.response())
            .map(|slot| fit.weights[slot] * (self.shift[slot] - fit.shift[slot]))
            .sum::<f64>()
            - self.shift[self.response()];
        let columns = self
            .cross
            .as_slice()
            .chunks(weights.len())
            .zip(&weights)
            .filter(|(_, weight)| **weight != 0.0);
        vectorised(
            #[inline(always)]
            || {
                let mut total = 0.0;
                for (column, weight) in columns {
                    total += weight * dot(column, &weights);
                }
                total.max(0.0)
            },
        )
    }

    /// A column's length before shifting.
    pub fn length(&self, slot: usize) -> f64 {
        (self.centred(slot, slot).max(0.0) + self.weight() * self.mean(slot).powi(2)).sqrt()
    }

    fn accumulate(
        problem: &Problem,
        shift: &[f64],
        groups: Option<&[u32]>,
        count: usize,
    ) -> Result<Vec<Self>> {
        let block_rows = problem.columns.layout().block_rows();
        let stretches = stretches(problem.columns.row_count(), count * shift.len().pow(2))?;
        let parts = in_parallel(&stretches, |stretch| {
            let mut sums: Vec<Sums> = (0..count).map(|_| Sums::new(problem)).collect();
            let mut scratch = Scratch::default();
            let mut members = vec![Vec::new(); count];
            // A window holds about a block per group, so its rows stay cached while the groups take turns.
            for window in blocks(stretch.clone(), block_rows * count) {
                let Some(groups) = groups else {
                    sums[0].add(problem, shift, &Picks::Range(window), &mut scratch)?;
                    continue;
                };
                members.iter_mut().for_each(Vec::clear);
                window.for_each(|row| members[groups[row] as usize].push(row as u32));
                for (sum, rows) in sums.iter_mut().zip(&members) {
                    for part in rows.chunks(block_rows * 3 / 2) {
                        sum.add(problem, shift, &Picks::List(part), &mut scratch)?;
                    }
                }
            }
            Ok(sums)
        })?;
        let mut totals: Vec<Self> = (0..count)
            .map(|_| Self {
                cross: Matrix::zeros(shift.len(), shift.len()),
                shift: shift.to_vec(),
                rows: 0,
            })
            .collect();
        for part in parts {
            part.into_iter()
                .zip(&mut totals)
                .for_each(|(sums, total)| sums.add_to(problem, total));
        }
        if !totals
            .iter()
            .all(|total| all_finite(total.cross.as_slice()))
        {
            refuse!("a column's values are too large to square (over 1e150)"; "change its units");
        }
        Ok(totals)
    }
}

#[derive(Default)]
struct Scratch {
    block: Block,
    /// The constant, the dense columns and the response: shifted, weighted and padded.
    work: Vec<f64>,
    row: Vec<f64>,
}

struct Sums {
    rows: usize,
    /// Lower triangle over the columns of `Scratch::work`.
    dense: Vec<f64>,
    /// Per slot, its products with the columns of `Scratch::work`.
    coded_by_dense: Vec<f64>,
    coded_squares: Vec<f64>,
    /// Products between strips, slot by slot; empty with fewer than two strips.
    coded_pairs: Vec<f64>,
}

impl Sums {
    fn new(problem: &Problem) -> Self {
        let layout = problem.columns.layout();
        let width = layout.dense.len() + 2;
        let coded = if layout.strips > 0 { layout.slots } else { 0 };
        Self {
            rows: 0,
            dense: vec![0.0; width * width],
            coded_by_dense: vec![0.0; coded * width],
            coded_squares: vec![0.0; coded],
            coded_pairs: vec![0.0; if layout.strips > 1 { coded * coded } else { 0 }],
        }
    }

    fn add(
        &mut self,
        problem: &Problem,
        shift: &[f64],
        picks: &Picks,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let layout = problem.columns.layout();
        let Scratch { block, work, row } = scratch;
        problem.columns.fill(picks, block)?;
        let (rows, width) = (block.rows, layout.dense.len() + 2);
        let padded = rows.next_multiple_of(LANES);
        self.rows += rows;
        work.resize(padded * width, 0.0);
        let (root_weights, rest) = work.split_at_mut(padded);
        match problem.weights {
            Some(weights) => {
                picks.gather_into(weights, root_weights);
                root_weights
                    .iter_mut()
                    .for_each(|weight| *weight = weight.sqrt());
            }
            None => root_weights.fill(1.0),
        }
        root_weights[rows..].fill(0.0);
        row.resize(rows, 0.0);
        picks.gather_into(problem.response, row);
        vectorised(
            #[inline(always)]
            || {
                for (index, out) in rest.chunks_exact_mut(padded).enumerate() {
                    let (values, shift) = match layout.dense.get(index) {
                        Some(&slot) => (block.column(index), shift[slot]),
                        None => (&row[..], shift[layout.slots]),
                    };
                    for ((out, value), root) in out.iter_mut().zip(values).zip(&*root_weights) {
                        *out = (value - shift) * root;
                    }
                    out[rows..].fill(0.0);
                }
            },
        );
        add_gram(work, padded, &mut self.dense);
        if layout.strips > 0 {
            row.resize(width, 0.0);
            self.add_coded(block, work, row, layout.slots);
        }
        Ok(())
    }

    fn add_coded(&mut self, block: &Block, work: &[f64], dense_row: &mut [f64], slots: usize) {
        let width = dense_row.len();
        let padded = work.len() / width;
        for row in 0..block.rows {
            dense_row
                .iter_mut()
                .enumerate()
                .for_each(|(index, value)| *value = work[index * padded + row]);
            let entry = |at: usize| {
                (
                    block.strip_slots[at] as usize,
                    block.strip_values[at] * dense_row[0],
                )
            };
            for at in (row..block.strip_slots.len()).step_by(block.rows) {
                let (slot, value) = entry(at);
                add_scaled(
                    &mut self.coded_by_dense[slot * width..][..width],
                    value,
                    dense_row,
                );
                self.coded_squares[slot] += value * value;
                for (other_slot, other) in (row..at).step_by(block.rows).map(entry) {
                    self.coded_pairs[slot * slots + other_slot] += value * other;
                }
            }
        }
    }

    fn add_to(self, problem: &Problem, total: &mut Moments) {
        let layout = problem.columns.layout();
        let slots: Vec<usize> = [0]
            .into_iter()
            .chain(layout.dense.iter().copied())
            .chain([layout.slots])
            .collect();
        total.rows += self.rows;
        let mut add = |a: usize, b: usize, value: f64| {
            total.cross[(a, b)] += value;
            total.cross[(b, a)] = total.cross[(a, b)];
        };
        for (i, &a) in slots.iter().enumerate() {
            slots[..=i]
                .iter()
                .enumerate()
                .for_each(|(j, &b)| add(a, b, self.dense[i * slots.len() + j]));
        }
        for (slot, products) in self.coded_by_dense.chunks(slots.len()).enumerate() {
            slots
                .iter()
                .zip(products)
                .for_each(|(&other, &product)| add(slot, other, product));
            add(slot, slot, self.coded_squares[slot]);
        }
        for (at, &product) in self
            .coded_pairs
            .iter()
            .enumerate()
            .filter(|(_, product)| **product != 0.0)
        {
            add(at / layout.slots, at % layout.slots, product);
        }
    }
}
