//! Cost-complexity pruning: the subtree that minimises weighted MSE + cost × leaves.

use super::nodes::{GrownTree, Tree};
use crate::estimators::features::{total_weight, weight_of};
use crate::numeric::Matrix;
use crate::numeric::stats::sorted;
use crate::resample::FoldLoss;
use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::mem;

/// Costs within this factor differ only by rounding, and are one step in the sequence of subtrees.
const SAME_COST: f64 = 1.0 + 1e-9;
/// The root's step has no upper end. This gives it one, so that its candidate is twice its start.
const ROOT_STEP_WIDTH: f64 = 4.0;
/// Candidates skip one step for every so many before them, so tree sizes grow by about a tenth.
const THINNING: usize = 10;

pub struct Pruning<'a> {
    grown: &'a GrownTree,
    /// For each node, the cost from which it has no children; never more than its parent's.
    collapses_at: Vec<f64>,
}

/// Forks that collapse together, ordered by the cost at which they do.
#[derive(Clone, Copy)]
struct Cluster {
    /// Their decrease in weighted mean squared error.
    gain: f64,
    forks: usize,
}

impl Cluster {
    fn cost(&self) -> f64 {
        self.gain / self.forks as f64
    }
}

impl Ord for Cluster {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_cost = self.cost().total_cmp(&other.cost());
        by_cost.then_with(|| self.gain.total_cmp(&other.gain))
    }
}

impl PartialOrd for Cluster {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Cluster {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Cluster {}

impl<'a> Pruning<'a> {
    pub fn of(grown: &'a GrownTree) -> Self {
        let tree = &grown.tree;
        let mut collapses_at = vec![0.0; tree.nodes.len()];
        // Those of each node's subtree.
        let mut clusters = vec![BinaryHeap::<Cluster>::new(); tree.nodes.len()];
        for (node, fork) in tree.forks().rev() {
            let [first, second] = fork.children();
            let mut below = mem::take(&mut clusters[first]);
            below.append(&mut clusters[second]);
            let mut cluster = Cluster {
                gain: grown.gains[node] / grown.weight,
                forks: 1,
            };
            // A weak fork survives as long as the strong ones below it make up for it.
            while let Some(strongest) = below.peek()
                && strongest.cost() >= cluster.cost()
            {
                cluster.gain += strongest.gain;
                cluster.forks += strongest.forks;
                below.pop();
            }
            collapses_at[node] = cluster.cost();
            below.push(cluster);
            clusters[node] = below;
        }
        for (node, fork) in tree.forks() {
            for child in fork.children() {
                collapses_at[child] = collapses_at[child].min(collapses_at[node]);
            }
        }
        Self {
            grown,
            collapses_at,
        }
    }

    pub fn leaves(&self, cost: f64) -> usize {
        let forks = self.collapses_at.iter().filter(|&&limit| limit > cost);
        forks.count() + 1
    }

    /// One cost from within each step of the sequence of subtrees, largest first, and thinned where
    /// the trees are large.
    pub fn candidates(&self) -> Vec<f64> {
        let mut edges = sorted(&self.collapses_at);
        edges.dedup_by(|higher, lower| *higher <= *lower * SAME_COST);
        edges.push(ROOT_STEP_WIDTH * edges[edges.len() - 1]);
        let geometric_mean = |pair: &[f64]| pair[0].sqrt() * pair[1].sqrt();
        let middles: Vec<f64> = edges.windows(2).rev().map(geometric_mean).collect();

        let last = middles.len() - 1;
        let mut candidates = Vec::new();
        let mut step = 0;
        while step < last {
            candidates.push(middles[step]);
            step += 1 + step / THINNING;
        }
        candidates.push(middles[last]);
        candidates
    }

    /// The error on some rows at each of these descending costs, from one pass down the tree.
    pub fn losses(
        &self,
        costs: &[f64],
        columns: &Matrix,
        target: &[f64],
        frequencies: Option<&[f64]>,
    ) -> Vec<FoldLoss> {
        let tree = &self.grown.tree;
        let mut errors = vec![0.0; tree.nodes.len()];
        for (row, actual) in target.iter().enumerate() {
            let frequency = weight_of(frequencies, row);
            for node in tree.route(columns, row) {
                errors[node] += frequency * (actual - tree.nodes[node].mean).powi(2);
            }
        }
        let count = total_weight(frequencies, target.len());
        let mut losses = vec![FoldLoss { total: 0.0, count }; costs.len()];
        // A node is a leaf from the candidate at which its parent opens to that at which it does.
        let opens_at = |node: usize| costs.partition_point(|cost| *cost >= self.collapses_at[node]);
        for loss in &mut losses[..opens_at(0)] {
            loss.total += errors[0];
        }
        for (parent, fork) in tree.forks() {
            for child in fork.children() {
                for loss in &mut losses[opens_at(parent)..opens_at(child)] {
                    loss.total += errors[child];
                }
            }
        }
        losses
    }

    pub fn subtree(&self, cost: f64) -> GrownTree {
        let mut nodes = Vec::new();
        let mut gains = Vec::new();
        // For each node of the subtree, its index in the full tree.
        let mut sources = vec![0];
        while let Some(&source) = sources.get(nodes.len()) {
            let mut node = self.grown.tree.nodes[source].clone();
            node.fork = node.fork.filter(|_| self.collapses_at[source] > cost);
            let mut gain = 0.0;
            if let Some(fork) = &mut node.fork {
                gain = self.grown.gains[source];
                let children = fork.children();
                fork.first_child = sources.len();
                sources.extend(children);
            }
            nodes.push(node);
            gains.push(gain);
        }
        GrownTree {
            tree: Tree { nodes },
            gains,
            weight: self.grown.weight,
        }
    }
}
