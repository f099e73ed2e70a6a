//! The weighted projection of columns on the dummies of several factors.

use super::conjugate::Solver;
use super::leverage::{MAX_LEVERAGE_LEVELS, unit_leverages};
use super::rank::{Rank, rank};
use super::schur::{LANES, Schur, reciprocal, sorted_rows};
use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::numeric::kernels::sum_of_squares;
use crate::numeric::levels::is_nested;
use crate::numeric::stats::weighted_mean;
use rayon::prelude::*;
use std::array::from_fn;
use std::cmp::Reverse;

/// Fewer rows take less time than waking another thread.
const MIN_PARALLEL_ROWS: usize = 10_000;

pub struct Absorber<'a> {
    codes: Vec<&'a [u32]>,
    levels: Vec<usize>,
    weights: Option<&'a [f64]>,
    leading: usize,
    /// The factors of the Schur complement. One whose levels are unions of another's adds nothing,
    /// and is not among them.
    others: Vec<usize>,
    /// The rows of positive weight, by group.
    order: Vec<u32>,
    schur: Schur,
    context: &'a Context,
}

/// What was taken out of one column.
pub struct Projection {
    /// The column's weighted mean.
    pub mean: f64,
    /// For each factor, one for each level, with a weighted mean of zero. Only their sum on a row
    /// is sure to be determined.
    pub effects: Vec<Vec<f64>>,
    /// The column's weighted length within the leading factor's groups. The error of what remains
    /// is relative to this.
    pub scale: f64,
    pub has_converged: bool,
}

/// Neighbouring rows often share a sum, and each would wait for the last. So the rows are taken
/// from four quarters in turn.
fn add_by_code(codes: &[u32], value: impl Fn(usize) -> f64, sums: &mut [f64]) {
    let quarter = codes.len() / 4;
    let mut add = |row: usize| sums[codes[row] as usize] += value(row);
    for first in 0..quarter {
        for part in 0..4 {
            add(first + part * quarter);
        }
    }
    (4 * quarter..codes.len()).for_each(add);
}

impl<'a> Absorber<'a> {
    /// `codes` has each row's level in each of at least one factor. A level may have no rows, and
    /// a row of weight zero informs nothing.
    pub fn new(
        codes: &[&'a [u32]],
        weights: Option<&'a [f64]>,
        context: &'a Context,
    ) -> Result<Self> {
        let numbers = codes[0].len() as f64 * (codes.len() + 1) as f64;
        require_memory(numbers, "absorbing these effects")?;
        let level_count = |codes: &&[u32]| codes.iter().copied().max().map_or(0, |last| last + 1);
        let levels: Vec<usize> = codes.iter().map(|of| level_count(of) as usize).collect();
        let mut by_size: Vec<usize> = (0..codes.len()).collect();
        by_size.sort_by_key(|&factor| Reverse(levels[factor]));
        let mut needed: Vec<usize> = Vec::new();
        for factor in by_size {
            if !needed
                .iter()
                .any(|&finer| is_nested(codes[finer], codes[factor]))
            {
                needed.push(factor);
            }
        }
        let leading = needed.remove(0);
        let (order, starts) = sorted_rows(codes[leading], levels[leading], weights);
        let others: Vec<_> = needed.iter().map(|&at| (codes[at], levels[at])).collect();
        Ok(Self {
            schur: Schur::new(&order, starts, &others, weights),
            codes: codes.to_vec(),
            levels,
            weights,
            leading,
            others: needed,
            order,
            context,
        })
    }

    /// The number of free effects.
    pub fn rank(&self) -> Result<Rank> {
        rank(&self.schur, self.context)
    }

    /// Whether another factor's effects take in all of this one's, which are then zero.
    pub fn is_redundant(&self, factor: usize) -> bool {
        factor != self.leading && !self.others.contains(&factor)
    }

    /// Each row's leverage in a fit of the effects alone, per unit of its weight. `None` past
    /// [`MAX_LEVERAGE_LEVELS`].
    pub fn unit_leverages(&self) -> Result<Option<Vec<f64>>> {
        if self.schur.size() > MAX_LEVERAGE_LEVELS {
            return Ok(None);
        }
        let mut leverages = vec![0.0; self.codes[0].len()];
        let sorted = unit_leverages(&self.schur, self.context)?;
        for (&row, leverage) in self.order.iter().zip(sorted) {
            leverages[row as usize] = leverage;
        }
        Ok(Some(leverages))
    }

    /// Leaves in each column its residuals from the effects.
    pub fn demean(&self, columns: &mut [Vec<f64>]) -> Result<Vec<Projection>> {
        let mut solver = Solver::new(&self.schur, self.context);
        let mut projections = Vec::with_capacity(columns.len());
        for columns in columns.chunks_mut(LANES) {
            self.context.checkpoint()?;
            let parts = self.each(columns, |_, column| self.take_out_groups(column));
            let sum_of = |node: usize| from_fn(|at| parts.get(at).map_or(0.0, |of| of.sums[node]));
            let sums = (0..self.schur.size()).map(sum_of).collect();
            let lengths = from_fn(|lane| parts.get(lane).map_or(0.0, |part| part.length));
            let (solution, has_converged) = solver.solve(sums, lengths)?;
            let finish = |lane: usize, column: &mut [f64]| {
                let of_nodes: Vec<f64> = solution.iter().map(|lanes| lanes[lane]).collect();
                self.take_out_nodes(column, &of_nodes, &parts[lane].means)
            };
            for (lane, mut effects) in self.each(columns, finish).into_iter().enumerate() {
                projections.push(Projection {
                    mean: self.take_out_constant(&mut effects),
                    effects,
                    scale: lengths[lane],
                    has_converged: has_converged[lane],
                });
            }
        }
        Ok(projections)
    }

    /// Centres each factor's effects, and gives what that took off their sum.
    fn take_out_constant(&self, effects: &mut [Vec<f64>]) -> f64 {
        let others = self.others.iter().zip(&self.schur.factors);
        let others = others.map(|(&at, nodes)| (at, &self.schur.node_weights[nodes.clone()]));
        let mut constant = 0.0;
        for (factor, weights) in others.chain([(self.leading, &self.schur.group_weights[..])]) {
            let mean = weighted_mean(&effects[factor], Some(weights));
            for effect in &mut effects[factor] {
                *effect -= mean;
            }
            constant += mean;
        }
        constant
    }

    fn each<R: Send>(
        &self,
        columns: &mut [Vec<f64>],
        work: impl Fn(usize, &mut [f64]) -> R + Sync,
    ) -> Vec<R> {
        let work = |(lane, column): (usize, &mut Vec<f64>)| work(lane, column);
        if self.order.len() < MIN_PARALLEL_ROWS {
            return columns.iter_mut().enumerate().map(work).collect();
        }
        columns.par_iter_mut().enumerate().map(work).collect()
    }

    /// Adds each row's weighted value to the sum of its level.
    fn add_by_level(&self, factor: usize, column: &[f64], sums: &mut [f64]) {
        let codes = self.codes[factor];
        match self.weights {
            Some(weights) => add_by_code(codes, |row| weights[row] * column[row], sums),
            None => add_by_code(codes, |row| column[row], sums),
        }
    }

    fn subtract(&self, factor: usize, effects: &[f64], column: &mut [f64]) {
        for (value, &code) in column.iter_mut().zip(self.codes[factor]) {
            *value -= effects[code as usize];
        }
    }

    /// Takes out the means of the leading factor's groups, and adds them to `effects`.
    fn centre(&self, column: &mut [f64], effects: &mut [f64]) {
        let mut means = vec![0.0; effects.len()];
        self.add_by_level(self.leading, column, &mut means);
        for ((mean, effect), &weight) in
            means.iter_mut().zip(effects).zip(&self.schur.group_weights)
        {
            *mean *= reciprocal(weight);
            *effect += *mean;
        }
        self.subtract(self.leading, &means, column);
    }

    fn take_out_groups(&self, column: &mut [f64]) -> WithinGroups {
        // With a value of its own taken off first, a group's mean costs no digits, and a column
        // that is constant in it becomes exactly zero.
        let first_value = |group: usize| {
            let first = self.schur.rows_of(group).next();
            first.map_or(0.0, |place| column[self.order[place] as usize])
        };
        let mut means: Vec<f64> = (0..self.levels[self.leading]).map(first_value).collect();
        self.subtract(self.leading, &means, column);
        self.centre(column, &mut means);
        let mut sums = vec![0.0; self.schur.size()];
        for (&factor, nodes) in self.others.iter().zip(&self.schur.factors) {
            self.add_by_level(factor, column, &mut sums[nodes.clone()]);
        }
        WithinGroups {
            means,
            sums,
            length: sum_of_squares(column, self.weights).sqrt(),
        }
    }

    /// Gives the effects of all the factors.
    fn take_out_nodes(&self, column: &mut [f64], of_nodes: &[f64], means: &[f64]) -> Vec<Vec<f64>> {
        let mut effects: Vec<Vec<f64>> =
            self.levels.iter().map(|&count| vec![0.0; count]).collect();
        for (&factor, nodes) in self.others.iter().zip(&self.schur.factors) {
            effects[factor].copy_from_slice(&of_nodes[nodes.clone()]);
            self.subtract(factor, &effects[factor], column);
        }
        effects[self.leading].copy_from_slice(means);
        if !self.others.is_empty() {
            self.centre(column, &mut effects[self.leading]);
        }
        effects
    }
}

/// Of a column from which the leading factor's means are taken.
struct WithinGroups {
    means: Vec<f64>,
    /// Weighted, by node.
    sums: Vec<f64>,
    length: f64,
}
