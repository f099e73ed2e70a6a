//! The normal equations of the other factors, once the leading one is eliminated.
//!
//! The matrix is BᵀWB for the other factors' dummies B less their groups' means. It can have far
//! more entries than there are rows, so it is applied from the rows, sorted by group.

use crate::error::Result;
use crate::numeric::kernels::vectorised;
use crate::numeric::parallel::{in_parallel, stretches};
use std::array::from_fn;
use std::ops::Range;

/// So many columns share each pass over the rows, and fill a vector register.
pub const LANES: usize = 4;
pub type Lanes = [f64; LANES];

/// Never astride two cache lines, which would slow every access at random.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Aligned(Lanes);

/// Adds `factor` times `values`.
#[inline(always)]
pub fn add_lanes(out: &mut Lanes, factor: f64, values: Lanes) {
    *out = from_fn(|lane| out[lane] + factor * values[lane]);
}

/// One over a weight; zero for a level that has no rows.
pub fn reciprocal(weight: f64) -> f64 {
    if weight > 0.0 { 1.0 / weight } else { 0.0 }
}

/// Only rows of positive weight are in it.
pub struct Schur {
    /// Where each group's rows start, and last where they all end.
    starts: Vec<u32>,
    /// For each sorted row, its node in each of the other factors.
    nodes: Vec<u32>,
    /// Of the sorted rows.
    weights: Option<Vec<f64>>,
    /// The nodes of each of the other factors.
    pub factors: Vec<Range<usize>>,
    pub group_weights: Vec<f64>,
    pub node_weights: Vec<f64>,
}

/// The rows of positive weight in the order of their codes, and where each code's rows start.
pub fn sorted_rows(codes: &[u32], levels: usize, weights: Option<&[f64]>) -> (Vec<u32>, Vec<u32>) {
    let counted = (0..codes.len()).filter(|&row| weights.is_none_or(|all| all[row] > 0.0));
    let mut starts = vec![0_u32; levels + 1];
    if codes.is_sorted() {
        let order: Vec<u32> = counted.map(|row| row as u32).collect();
        for (end, &row) in (1..).zip(&order) {
            starts[codes[row as usize] as usize + 1] = end;
        }
        for level in 0..levels {
            starts[level + 1] = starts[level + 1].max(starts[level]);
        }
        return (order, starts);
    }
    for row in counted.clone() {
        starts[codes[row] as usize + 1] += 1;
    }
    for level in 0..levels {
        starts[level + 1] += starts[level];
    }
    let mut next = starts.clone();
    let mut order = vec![0; starts[levels] as usize];
    for row in counted {
        let place = &mut next[codes[row] as usize];
        order[*place as usize] = row as u32;
        *place += 1;
    }
    (order, starts)
}

impl Schur {
    /// `order` and `starts` are from [`sorted_rows`]; `others` are codes with their level counts.
    pub fn new(
        order: &[u32],
        starts: Vec<u32>,
        others: &[(&[u32], usize)],
        weights: Option<&[f64]>,
    ) -> Self {
        let weights: Option<Vec<f64>> =
            weights.map(|all| order.iter().map(|&row| all[row as usize]).collect());
        let mut nodes = vec![0; order.len() * others.len()];
        let mut factors = Vec::new();
        let mut node_weights = Vec::new();
        for (factor, &(codes, levels)) in others.iter().enumerate() {
            let first = node_weights.len();
            factors.push(first..first + levels);
            node_weights.resize(first + levels, 0.0);
            for (place, &row) in order.iter().enumerate() {
                let node = first + codes[row as usize] as usize;
                nodes[place * others.len() + factor] = node as u32;
                node_weights[node] += weights.as_ref().map_or(1.0, |all| all[place]);
            }
        }
        let group_weight = |ends: &[u32]| match &weights {
            Some(weights) => weights[ends[0] as usize..ends[1] as usize].iter().sum(),
            None => f64::from(ends[1] - ends[0]),
        };
        Self {
            group_weights: starts.windows(2).map(group_weight).collect(),
            starts,
            nodes,
            weights,
            factors,
            node_weights,
        }
    }

    pub fn size(&self) -> usize {
        self.node_weights.len()
    }

    pub fn row_count(&self) -> usize {
        self.starts[self.group_weights.len()] as usize
    }

    /// The sorted rows of a group.
    #[inline(always)]
    pub fn rows_of(&self, group: usize) -> Range<usize> {
        self.starts[group] as usize..self.starts[group + 1] as usize
    }

    /// The sorted rows of each group that has any.
    pub fn groups(&self) -> impl Iterator<Item = Range<usize>> + '_ {
        let all = (0..self.group_weights.len()).map(|group| self.rows_of(group));
        all.filter(|rows| !rows.is_empty())
    }

    #[inline(always)]
    pub fn nodes_of(&self, row: usize) -> &[u32] {
        &self.nodes[row * self.factors.len()..][..self.factors.len()]
    }

    #[inline(always)]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    /// The matrix times a value for each node.
    pub fn times(&self, values: &[Lanes]) -> Result<Vec<Lanes>> {
        let group_at = |row: usize| self.starts.partition_point(|&start| (start as usize) < row);
        let cuts = stretches(self.row_count(), LANES * self.size())?;
        let values: Vec<Aligned> = values.iter().copied().map(Aligned).collect();
        let parts = in_parallel(&cuts, |rows| {
            let groups = group_at(rows.start)..group_at(rows.end);
            let mut product = vec![Aligned::default(); self.size()];
            let out = &mut product[..];
            vectorised(
                #[inline(always)]
                // The usual cases are spelt out so that their loops are unrolled.
                || match (self.factors.len(), &self.weights) {
                    (1, None) => self.add_product(1, |_| 1.0, groups, &values, out),
                    (2, None) => self.add_product(2, |_| 1.0, groups, &values, out),
                    (1, Some(all)) => self.add_product(1, |at| all[at], groups, &values, out),
                    (2, Some(all)) => self.add_product(2, |at| all[at], groups, &values, out),
                    (more, _) => self.add_product(more, |at| self.weight(at), groups, &values, out),
                },
            );
            Ok(product)
        })?;
        let mut total = vec![[0.0; LANES]; self.size()];
        for part in parts {
            for (total, part) in total.iter_mut().zip(part) {
                add_lanes(total, 1.0, part.0);
            }
        }
        Ok(total)
    }

    #[inline(always)]
    fn add_product(
        &self,
        width: usize,
        weight: impl Fn(usize) -> f64,
        groups: Range<usize>,
        values: &[Aligned],
        out: &mut [Aligned],
    ) {
        for group in groups {
            let rows = self.rows_of(group);
            let nodes = self.nodes[rows.start * width..rows.end * width].chunks_exact(width);
            let mut total = [0.0; LANES];
            for (row, nodes) in rows.clone().zip(nodes.clone()) {
                add_lanes(&mut total, weight(row), sum_at(nodes, values));
            }
            let share = reciprocal(self.group_weights[group]);
            let mean = total.map(|lane| lane * share);
            for (row, nodes) in rows.zip(nodes) {
                let mut deviation = sum_at(nodes, values);
                add_lanes(&mut deviation, -1.0, mean);
                for &node in nodes {
                    add_lanes(&mut out[node as usize].0, weight(row), deviation);
                }
            }
        }
    }
}

#[inline(always)]
fn sum_at(nodes: &[u32], values: &[Aligned]) -> Lanes {
    let mut sum = values[nodes[0] as usize].0;
    for &node in &nodes[1..] {
        add_lanes(&mut sum, 1.0, values[node as usize].0);
    }
    sum
}

/// Sorts nodes with their weights, and adds up the weights of equal ones.
pub fn merge_equal(entries: &mut Vec<(u32, f64)>) {
    entries.sort_by_key(|&(node, _)| node);
    entries.dedup_by(|later, earlier| {
        let is_same = later.0 == earlier.0;
        if is_same {
            earlier.1 += later.1;
        }
        is_same
    });
}
