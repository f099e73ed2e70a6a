//! Cost-complexity pruning: the subtree that minimises MSE + cost × leaves.

use super::grow::Tree;
use crate::numeric::Matrix;
use crate::resample::Loss;
use std::collections::BinaryHeap;

pub struct Pruning<'a> {
    tree: &'a Tree,
    /// For each node, the cost from which it has no children; never more than its parent's.
    collapses_at: Vec<f64>,
}

impl<'a> Pruning<'a> {
    pub fn of(tree: &'a Tree) -> Self {
        let count = tree.nodes.len();
        // Per subtree, its groups of forks that collapse together: (cost, gain, forks). Costs are positive, so their bits sort.
        let mut groups: Vec<BinaryHeap<(u64, u64, usize)>> = vec![BinaryHeap::new(); count];
        let mut collapses_at = vec![0.0; count];
        for (node, fork) in tree.forks().rev() {
            let mut below = std::mem::take(&mut groups[fork.first_child]);
            below.append(&mut groups[fork.first_child + 1]);
            let (mut gain, mut forks) = (fork.gain / tree.nodes[0].rows as f64, 1);
            // A weak fork survives as long as the strong ones below it make up for it.
            while let Some((_, more_gain, more_forks)) = below
                .peek()
                .copied()
                .filter(|group| f64::from_bits(group.0) >= gain / forks as f64)
            {
                (gain, forks) = (gain + f64::from_bits(more_gain), forks + more_forks);
                below.pop();
            }
            collapses_at[node] = gain / forks as f64;
            below.push((collapses_at[node].to_bits(), gain.to_bits(), forks));
            groups[node] = below;
        }
        for (node, fork) in tree.forks() {
            for child in [fork.first_child, fork.first_child + 1] {
                collapses_at[child] = collapses_at[child].min(collapses_at[node]);
            }
        }
        Self { tree, collapses_at }
    }

    pub fn leaves(&self, cost: f64) -> usize {
        1 + self
            .collapses_at
            .iter()
            .filter(|collapse| **collapse > cost)
            .count()
    }

    /// One cost from within each step of the sequence of subtrees, largest first, and thinned where the trees are large.
    pub fn candidates(&self) -> Vec<f64> {
        let mut steps = crate::numeric::stats::sorted(&self.collapses_at);
        steps.dedup_by(|higher, lower| *higher <= *lower * (1.0 + 1e-9));
        steps.push(4.0 * steps[steps.len() - 1]);
        let middles: Vec<f64> = steps
            .windows(2)
            .rev()
            .map(|pair| pair[0].sqrt() * pair[1].sqrt())
            .collect();
        let places = std::iter::successors(Some(0), |&place| {
            (place + 1 < middles.len()).then(|| (place + 1 + place / 10).min(middles.len() - 1))
        });
        places.map(|place| middles[place]).collect()
    }

    /// The error on some rows at each of these descending costs, from one pass down the tree.
    pub fn losses(&self, costs: &[f64], columns: &Matrix, target: &[f64]) -> Vec<Loss> {
        let mut errors = vec![0.0; self.tree.nodes.len()];
        for (row, actual) in target.iter().enumerate() {
            self.tree
                .route(columns, row)
                .for_each(|node| errors[node] += (actual - self.tree.nodes[node].mean).powi(2));
        }
        let mut losses = vec![
            Loss {
                total: 0.0,
                count: target.len() as f64
            };
            costs.len()
        ];
        let opens_at = |node: usize| costs.partition_point(|cost| *cost >= self.collapses_at[node]);
        let mut add = |node: usize, from: usize| {
            losses[from..opens_at(node)]
                .iter_mut()
                .for_each(|loss| loss.total += errors[node])
        };
        add(0, 0);
        for (node, fork) in self.tree.forks() {
            [fork.first_child, fork.first_child + 1]
                .into_iter()
                .for_each(|child| add(child, opens_at(node)));
        }
        losses
    }

    pub fn subtree(&self, cost: f64) -> Tree {
        let (mut sources, mut nodes) = (vec![0], Vec::new());
        while let Some(&source) = sources.get(nodes.len()) {
            let mut node = self.tree.nodes[source].clone();
            node.fork = node.fork.filter(|_| self.collapses_at[source] > cost);
            if let Some(fork) = &mut node.fork {
                sources.extend([fork.first_child, fork.first_child + 1]);
                fork.first_child = sources.len() - 2;
            }
            nodes.push(node);
        }
        Tree { nodes }
    }
}
