//! Adds one tree after another. Each is grown leaf by leaf, the greatest gain first, and each leaf
//! takes a Newton step (Friedman 2001; Ke and others 2017).

use super::histogram::{BINS, Histogram, PackedColumns};
use super::objective::Objective;
use super::shard::{GENERAL, PLAIN, Shard};
use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::estimators::ensemble::nodes::Tree;
use crate::estimators::ensemble::split::{Split, SplitSearch, Sums};
use crate::estimators::ensemble::training::bin_columns;
use crate::estimators::features::at_least;
use crate::estimators::tree::BETTER;
use crate::model::{Family, Sample};
use crate::numeric::columns::{Columns, blocks};
use rayon::prelude::*;

/// Each leaf holds a histogram while its tree grows.
pub const MAX_LEAVES: usize = 10_000;
/// A smaller shard takes less time to sum than its histogram takes to merge.
const FEWEST_SHARD_ROWS: usize = 16_000;
const MOST_SHARDS: usize = 8;

#[derive(Clone, Copy)]
pub struct Growth {
    pub leaves: usize,
    pub rate: f64,
    /// In observations.
    pub smallest_leaf: usize,
}

/// Boosting in progress, whatever the number of lanes in its sums.
pub trait Booster: Send {
    /// The function's value before any tree.
    fn constant(&self) -> f64;

    fn add_tree(&mut self, context: &Context) -> Result<Tree>;

    /// Each row's linear predictor so far, offset included.
    fn linear_predictor(&self) -> Vec<f64>;

    /// By column, over all the trees.
    fn gains(&self) -> &[f64];
}

impl Growth {
    /// Boosting before its first tree.
    pub fn start(
        self,
        sample: &Sample,
        family: Family,
        context: &Context,
    ) -> Result<Box<dyn Booster>> {
        let columns = sample.design(context)?.whole()?;
        let binned = bin_columns(
            &columns,
            sample.frequencies(),
            BINS,
            &sample.recipe,
            context,
        )?;
        drop(columns);
        let packed = PackedColumns::new(binned);
        let objective = Objective::new(sample, family)?;
        Ok(if objective.is_plain() {
            Box::new(Grower::<PLAIN>::new(packed, objective, self)?)
        } else {
            Box::new(Grower::<GENERAL>::new(packed, objective, self)?)
        })
    }
}

struct Grower<const LANES: usize> {
    packed: PackedColumns,
    objective: Objective,
    growth: Growth,
    /// Their number depends on the rows alone, and they are merged in order, so the result is the
    /// same for any number of threads.
    shards: Vec<Shard<LANES>>,
    gains: Vec<f64>,
}

struct Leaf<const LANES: usize> {
    node: usize,
    sums: Sums<LANES>,
    /// Empty unless it can be split.
    histogram: Histogram<LANES>,
    split: Option<Split<LANES>>,
}

fn in_each<T: Send, const LANES: usize>(
    shards: &mut [Shard<LANES>],
    work: impl Fn(&mut Shard<LANES>) -> T + Sync + Send,
) -> Vec<T> {
    match shards {
        [only] => vec![work(only)],
        _ => shards.par_iter_mut().map(work).collect(),
    }
}

/// The place of the leaf whose split gains most.
fn most_promising<const LANES: usize>(leaves: &[Leaf<LANES>]) -> Option<usize> {
    let mut best = None;
    let mut to_beat = 0.0;
    for (place, leaf) in leaves.iter().enumerate() {
        if let Some(split) = leaf.split.as_ref().filter(|split| split.gain > to_beat) {
            to_beat = BETTER * split.gain;
            best = Some(place);
        }
    }
    best
}

impl<const LANES: usize> Grower<LANES> {
    fn new(packed: PackedColumns, objective: Objective, growth: Growth) -> Result<Self> {
        let scores = objective.starting_scores();
        let rows = scores.len();
        // A power of two divides evenly among the usual numbers of cores.
        let count = 1 << (rows / FEWEST_SHARD_ROWS).clamp(1, MOST_SHARDS).ilog2();
        let histograms = growth.leaves.min(rows) + count;
        let numbers = histograms * packed.cells * LANES + rows * (LANES + 2);
        require_memory(numbers as f64, "boosting")?;
        let stretches = blocks(0..rows, rows.div_ceil(count));
        Ok(Self {
            shards: stretches.map(|it| Shard::new(it, &scores)).collect(),
            gains: vec![0.0; packed.columns.len()],
            packed,
            objective,
            growth,
        })
    }

    /// Of the node that the shards summed last.
    fn merged_histogram(&mut self) -> Histogram<LANES> {
        let mut merged = std::mem::take(&mut self.shards[0].histogram);
        for shard in &self.shards[1..] {
            for (cell, &sums) in merged.iter_mut().zip(&shard.histogram) {
                *cell += sums;
            }
        }
        merged
    }

    fn leaf(&self, node: usize, sums: Sums<LANES>, mut histogram: Histogram<LANES>) -> Leaf<LANES> {
        let fewest = at_least(self.growth.smallest_leaf);
        let mut search = SplitSearch::new(sums, fewest, self.objective.least_curvature);
        if !search.is_hopeless() {
            self.packed
                .search(&histogram, sums.observations(), &mut search);
        }
        if search.best.is_none() {
            histogram = Vec::new();
        }
        Leaf {
            node,
            sums,
            histogram,
            split: search.best,
        }
    }

    fn root(&mut self) -> Leaf<LANES> {
        let totals = in_each(&mut self.shards, |shard| {
            let total = self.objective.differentiate(shard);
            shard.reset();
            shard.sum(0, &self.packed);
            total
        });
        let mut sums = Sums::ZERO;
        totals.into_iter().for_each(|total| sums += total);
        let histogram = self.merged_histogram();
        self.leaf(0, sums, histogram)
    }

    /// Only the smaller child's rows are summed. The other's histogram is the rest of the parent's.
    fn branch(&mut self, parent: Leaf<LANES>, tree: &mut Tree) -> [Leaf<LANES>; 2] {
        let split = parent.split.expect("it was chosen for its split");
        let first = tree.nodes.len();
        let sums = [split.first, parent.sums - split.first];
        let smaller = usize::from(sums[1].observations() < sums[0].observations());
        let binned = &self.packed.columns[split.column];
        in_each(&mut self.shards, |shard| {
            shard.divide(parent.node, &binned.codes, &split.rule);
            shard.sum(first + smaller, &self.packed);
        });
        self.gains[split.column] += split.gain;
        tree.fork(parent.node, split.column, binned, split.rule);

        let summed = self.merged_histogram();
        let mut rest = parent.histogram;
        for (cell, &sums) in rest.iter_mut().zip(&summed) {
            *cell = *cell - sums;
        }
        let [of_first, of_second] = match smaller {
            0 => [summed, rest],
            _ => [rest, summed],
        };
        [
            self.leaf(first, sums[0], of_first),
            self.leaf(first + 1, sums[1], of_second),
        ]
    }
}

impl<const LANES: usize> Booster for Grower<LANES> {
    fn constant(&self) -> f64 {
        self.objective.constant()
    }

    fn add_tree(&mut self, context: &Context) -> Result<Tree> {
        let mut tree = Tree::of_one_leaf();
        let mut leaves = vec![self.root()];
        while leaves.len() < self.growth.leaves
            && let Some(place) = most_promising(&leaves)
        {
            context.checkpoint()?;
            let children = self.branch(leaves.remove(place), &mut tree);
            leaves.extend(children);
        }
        let step = |leaf: &Leaf<LANES>| self.growth.rate * self.objective.step(leaf.sums);
        let steps: Vec<_> = leaves.iter().map(|leaf| (leaf.node, step(leaf))).collect();
        in_each(&mut self.shards, |shard| {
            for &(node, step) in &steps {
                shard.add_to_scores(node, step);
            }
        });
        for (node, step) in steps {
            tree.nodes[node].value = self.objective.scale.width * step;
        }
        Ok(tree)
    }

    fn linear_predictor(&self) -> Vec<f64> {
        let scores = self.shards.iter().flat_map(|shard| &shard.scores);
        self.objective.linear_predictor(scores)
    }

    fn gains(&self) -> &[f64] {
        &self.gains
    }
}
