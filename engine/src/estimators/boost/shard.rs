//! A stretch of the rows, which one thread at a time sorts into nodes and sums.

use super::histogram::{Histogram, PackedColumns};
use crate::estimators::ensemble::split::{Rule, Sums, partition};
use std::ops::Range;

/// The lanes for squared error with no weights or frequencies. A row's error is then all that is
/// kept of it, which halves the memory that each tree must fetch.
pub const PLAIN: usize = 2;
/// The lanes for any other case.
pub const GENERAL: usize = 3;

pub struct Shard<const LANES: usize> {
    pub stretch: Range<usize>,
    /// Each row's gradient, curvature and frequency; empty if plain.
    pub sums: Vec<Sums<LANES>>,
    /// Each row's prediction so far; if plain, less its target.
    pub scores: Vec<f64>,
    /// The rows, counted from the start of the stretch: node by node, and ascending within each.
    rows: Vec<u32>,
    spare: Vec<u32>,
    /// Where each node's rows are.
    nodes: Vec<Range<usize>>,
    /// Of the node that was summed last.
    pub histogram: Histogram<LANES>,
}

impl<const LANES: usize> Shard<LANES> {
    pub fn new(stretch: Range<usize>, scores: &[f64]) -> Self {
        Self {
            sums: Vec::new(),
            scores: scores[stretch.clone()].to_vec(),
            rows: Vec::new(),
            spare: vec![0; stretch.len()],
            nodes: Vec::new(),
            histogram: Vec::new(),
            stretch,
        }
    }

    /// Puts every row in the root of a new tree.
    pub fn reset(&mut self) {
        self.rows.clear();
        self.rows.extend(0..self.stretch.len() as u32);
        self.nodes.clear();
        self.nodes.push(0..self.stretch.len());
    }

    pub fn sum(&mut self, node: usize, packed: &PackedColumns) {
        let rows = &self.rows[self.nodes[node].clone()];
        let sums = &self.sums[..];
        let scores = &self.scores[..];
        let sums_of = move |row: usize| match LANES {
            PLAIN => Sums::new(-scores[row], 1.0, 1.0),
            _ => sums[row],
        };
        packed.fill(&mut self.histogram, &self.stretch, rows, sums_of);
    }

    /// Hands a node's rows to two new ones. `codes` are the whole column's.
    pub fn divide(&mut self, node: usize, codes: &[u16], rule: &Rule) {
        let range = self.nodes[node].clone();
        let rows = &mut self.rows[range.clone()];
        let spare = &mut self.spare;
        let codes = &codes[self.stretch.clone()];
        let first = match rule {
            &Rule::Between { below, .. } => {
                partition(rows, spare, |&row| codes[row as usize] > below)
            }
            Rule::Levels(levels) => partition(rows, spare, |&row| {
                levels.binary_search(&codes[row as usize]).is_ok()
            }),
        };
        let middle = range.start + first;
        self.nodes.extend([range.start..middle, middle..range.end]);
    }

    pub fn add_to_scores(&mut self, node: usize, step: f64) {
        for &row in &self.rows[self.nodes[node].clone()] {
            self.scores[row as usize] += step;
        }
    }
}
