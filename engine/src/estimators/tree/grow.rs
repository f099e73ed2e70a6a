//! Grows a regression tree. Each column is sorted once, and a split keeps both sides in order.

use super::nodes::{Fork, GrownTree, Node, Test, Tree};
use super::sorted::{Keyed, partition, sort_column};
use super::split::{BETTER, Leaf, Split, Splitter, Target, write_gain_scales};
use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::estimators::features::{at_least, total_weight};
use crate::numeric::Matrix;
use crate::numeric::columns::in_parallel;
use crate::numeric::matrix::column_of;
use crate::numeric::stats::weighted_mean;
use rayon::prelude::*;
use std::ops::Range;

/// The relative error that a long sum may have. A gain within it is none.
const ROUNDING: f64 = 1e-13;
/// Threads share a larger node's columns. Smaller nodes are each left to one thread, to the end.
const MOST_ROWS_FOR_ONE_THREAD: usize = 16_384;

pub struct Limits {
    pub depth: usize,
    /// In observations.
    pub smallest_leaf: usize,
}

/// A node that may yet be split.
struct Bud {
    node: usize,
    leaf: Leaf,
    /// Where its rows are in every sorted column.
    range: Range<usize>,
    depth: usize,
}

/// What a tree is grown from.
#[derive(Clone, Copy)]
struct Ground<'a> {
    columns: &'a Matrix,
    is_factor: &'a [bool],
    target: Target<'a>,
    limits: &'a Limits,
    context: &'a Context,
}

/// Grows the whole tree, or the part below one node.
struct Grower<'a> {
    ground: Ground<'a>,
    /// For each column the rows, node by node, and by value within a node.
    sorted: Vec<&'a mut [Keyed]>,
    nodes: Vec<Node>,
    /// By node.
    gains: Vec<f64>,
    /// For each row, its side of the split that is being made.
    goes_first: Vec<bool>,
    /// One for each thread.
    spares: Vec<Vec<Keyed>>,
    /// For the node that is being searched.
    gain_scales: Vec<f64>,
}

pub fn grow(
    columns: &Matrix,
    is_factor: &[bool],
    target: Target,
    limits: &Limits,
    context: &Context,
) -> Result<GrownTree> {
    let rows = target.values.len();
    let root = Leaf {
        mean: weighted_mean(target.values, target.weights),
        rows: total_weight(target.frequencies, rows),
        weight: total_weight(target.weights, rows),
    };
    let ground = Ground {
        columns,
        is_factor,
        target,
        limits,
        context,
    };
    require_memory(2.0 * columns.len() as f64, "this tree")?;
    let mut sorted = in_parallel(&Vec::from_iter(0..columns.ncols()), |&column| {
        context.checkpoint()?;
        Ok(sort_column(column_of(columns, column), target.values))
    })?;
    let mut trunk = Grower::new(ground, sorted.iter_mut().map(|it| &mut it[..]).collect());
    let root_bud = trunk.add_node(root, 0..rows, 0);
    let small = trunk.grow_from(root_bud, MOST_ROWS_FOR_ONE_THREAD)?;
    trunk.grow_each(&small)?;
    Ok(GrownTree {
        tree: Tree { nodes: trunk.nodes },
        gains: trunk.gains,
        weight: root.weight,
    })
}

impl Bud {
    fn is_for_several_threads(&self) -> bool {
        self.range.len() > MOST_ROWS_FOR_ONE_THREAD
    }
}

impl<'a> Ground<'a> {
    fn may_split(&self, bud: &Bud) -> bool {
        bud.depth < self.limits.depth && bud.leaf.rows >= 2.0 * at_least(self.limits.smallest_leaf)
    }

    fn splitter(&self, bud: &Bud, column: usize, gain_scales: &'a [f64]) -> Splitter<'a> {
        Splitter {
            target: self.target,
            values: column_of(self.columns, column),
            mean: bud.leaf.mean,
            smallest_leaf: at_least(self.limits.smallest_leaf),
            gain_scales,
        }
    }
}

impl<'a> Grower<'a> {
    fn new(ground: Ground<'a>, sorted: Vec<&'a mut [Keyed]>) -> Self {
        Self {
            ground,
            sorted,
            nodes: Vec::new(),
            gains: Vec::new(),
            goes_first: vec![false; ground.columns.nrows()],
            spares: vec![Vec::new(); rayon::current_num_threads()],
            gain_scales: Vec::new(),
        }
    }

    /// Gives the buds of at most `most_rows_left` that it leaves, in the order of their rows.
    fn grow_from(&mut self, bud: Bud, most_rows_left: usize) -> Result<Vec<Bud>> {
        let (mut buds, mut left) = (vec![bud], Vec::new());
        while let Some(bud) = buds.pop() {
            self.ground.context.checkpoint()?;
            if bud.range.len() <= most_rows_left {
                left.push(bud);
            } else if let Some((column, split)) = self.best_split(&bud) {
                let [first, second] = self.branch(&bud, column, split);
                buds.extend([second, first]);
            }
        }
        Ok(left)
    }

    /// Each bud takes its own rows, which leaves none here.
    fn grow_each(&mut self, buds: &[Bud]) -> Result<()> {
        let mut shares = Vec::new();
        for bud in buds.iter().rev() {
            let take = |column: &mut &'a mut [Keyed]| {
                let (before, rest) = std::mem::take(column).split_at_mut(bud.range.start);
                *column = before;
                &mut rest[..bud.range.len()]
            };
            shares.push((bud, Vec::from_iter(self.sorted.iter_mut().map(take))));
        }
        let ground = self.ground;
        let grow_one = |(bud, sorted): (&Bud, Vec<&'a mut [Keyed]>)| {
            let mut limb = Grower::new(ground, sorted);
            let root = limb.add_node(bud.leaf, 0..bud.range.len(), bud.depth);
            limb.grow_from(root, 0)?;
            Ok((bud.node, limb.nodes, limb.gains))
        };
        let limbs: Result<Vec<_>> = shares.into_par_iter().map(grow_one).collect();
        for (node, nodes, gains) in limbs? {
            self.graft(node, nodes, &gains);
        }
        Ok(())
    }

    /// Puts the first of these nodes in the place of `node`, and the others at the end.
    fn graft(&mut self, node: usize, mut nodes: Vec<Node>, gains: &[f64]) {
        for fork in nodes.iter_mut().filter_map(|node| node.fork.as_mut()) {
            fork.first_child += self.nodes.len() - 1;
        }
        self.nodes.extend(nodes.drain(1..));
        self.gains.extend(&gains[1..]);
        (self.nodes[node], self.gains[node]) = (nodes.remove(0), gains[0]);
    }

    /// With its column; `None` if the node is to stay a leaf.
    fn best_split(&mut self, bud: &Bud) -> Option<(usize, Split)> {
        let ground = self.ground;
        if !ground.may_split(bud) {
            return None;
        }
        write_gain_scales(
            bud.range.len(),
            ground.limits.smallest_leaf,
            &mut self.gain_scales,
        );
        let rows_by = |column: usize| &self.sorted[column][bud.range.clone()];
        let splitter = |column: usize| ground.splitter(bud, column, &self.gain_scales);
        let is_plain = |column: usize| !ground.is_factor[column] && !ground.target.is_weighted();
        let split_on = |column: usize| match ground.is_factor[column] {
            true => splitter(column).on_factor(rows_by(column)),
            false => splitter(column).on_number(rows_by(column)),
        };
        // For most columns the gain alone is much less work than the split.
        let gain_of = |column: usize| match is_plain(column) {
            true => (
                column,
                splitter(column).best_unweighted_gain(rows_by(column)),
            ),
            false => (column, split_on(column).map_or(0.0, |split| split.gain)),
        };
        let better = |best: (usize, f64), next: (usize, f64)| match next.1 > BETTER * best.1 {
            true => next,
            false => best,
        };
        let columns = 0..self.sorted.len();
        let (column, gain) = if bud.is_for_several_threads() {
            let gains: Vec<_> = columns.into_par_iter().map(gain_of).collect();
            gains.into_iter().reduce(better)?
        } else {
            columns.map(gain_of).reduce(better)?
        };
        let squares = splitter(column).sum_of_squares(rows_by(column));
        let rounding_of_mean = bud.leaf.weight * (ROUNDING * bud.leaf.mean).powi(2);
        if gain <= rounding_of_mean.max(ROUNDING * squares) {
            return None;
        }
        let split = match is_plain(column) {
            true => splitter(column).unweighted_split(rows_by(column), gain),
            false => split_on(column),
        };
        Some((column, split?))
    }

    /// Makes a fork of the bud, and gives its children.
    fn branch(&mut self, bud: &Bud, column: usize, split: Split) -> [Bud; 2] {
        let middle = bud.range.start + self.divide_own(bud, column, &split.test);
        self.nodes[bud.node].fork = Some(Fork {
            column,
            test: split.test,
            first_child: self.nodes.len(),
        });
        self.gains[bud.node] = split.gain;
        let children = [bud.range.start..middle, middle..bud.range.end].map(|range| {
            let leaf = self.ground.target.leaf(&self.sorted[column][range.clone()]);
            self.add_node(leaf, range, bud.depth + 1)
        });
        if children.iter().any(|child| self.ground.may_split(child)) {
            self.divide_others(bud, column);
        }
        children
    }

    /// Marks each row's side, and brings the first side's to the front in the column that is split.
    /// Gives their number.
    fn divide_own(&mut self, bud: &Bud, column: usize, test: &Test) -> usize {
        let splitter = self.ground.splitter(bud, column, &[]);
        let goes_first = |keyed: &Keyed| test.goes_first(splitter.value(keyed)) == Some(true);
        let rows = &mut self.sorted[column][bud.range.clone()];
        if self.ground.is_factor[column] {
            for keyed in &*rows {
                self.goes_first[keyed.row as usize] = goes_first(keyed);
            }
            partition(rows, &self.goes_first, &mut self.spares[0]);
        }
        let count = rows.partition_point(goes_first);
        for (at, keyed) in rows.iter().enumerate() {
            self.goes_first[keyed.row as usize] = at < count;
        }
        count
    }

    fn divide_others(&mut self, bud: &Bud, own: usize) {
        // The column that was split goes first, where it is out of the way.
        self.sorted.swap(0, own);
        let others = &mut self.sorted[1..];
        let divide = |(columns, spare): (&mut [&mut [Keyed]], &mut Vec<Keyed>)| {
            for column in columns {
                partition(&mut column[bud.range.clone()], &self.goes_first, spare);
            }
        };
        if bud.is_for_several_threads() {
            let share = others.len().div_ceil(self.spares.len()).max(1);
            others
                .par_chunks_mut(share)
                .zip(&mut self.spares)
                .for_each(divide);
        } else {
            divide((others, &mut self.spares[0]));
        }
        self.sorted.swap(0, own);
    }

    fn add_node(&mut self, leaf: Leaf, range: Range<usize>, depth: usize) -> Bud {
        let node = self.nodes.len();
        self.nodes.push(Node {
            mean: leaf.mean,
            rows: leaf.rows,
            fork: None,
        });
        self.gains.push(0.0);
        Bud {
            node,
            leaf,
            range,
            depth,
        }
    }
}
