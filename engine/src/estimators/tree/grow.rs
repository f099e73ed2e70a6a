//! Grows a regression tree. Each column is sorted once, and a split keeps both sides in order.

use super::nodes::{Fork, GrownTree, Node, Test, Tree};
use super::split::{BETTER, Keyed, Leaf, Split, Splitter, Target};
use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::estimators::features::{at_least, total_weight};
use crate::numeric::Matrix;
use crate::numeric::columns::in_parallel;
use crate::numeric::stats::weighted_mean;
use std::ops::Range;

/// The relative error that a long sum may have. A gain within it is none.
const ROUNDING: f64 = 1e-13;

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

struct Grower<'a> {
    is_factor: &'a [bool],
    target: Target<'a>,
    limits: &'a Limits,
    /// For each column the rows, node by node, and by value within a node.
    sorted: Vec<Vec<Keyed>>,
    nodes: Vec<Node>,
    /// By node.
    gains: Vec<f64>,
    /// For each row, its side of the split that is being made.
    goes_first: Vec<bool>,
    spare: Vec<Keyed>,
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
    let mut grower = Grower {
        is_factor,
        target,
        limits,
        sorted: sort_columns(columns, context)?,
        nodes: Vec::new(),
        gains: Vec::new(),
        goes_first: vec![false; rows],
        spare: vec![Keyed::default(); rows],
    };
    let mut buds = vec![grower.add_node(root, 0..rows, 0)];
    while let Some(bud) = buds.pop() {
        context.checkpoint()?;
        if let Some((column, split)) = grower.best_split(&bud) {
            let [first, second] = grower.branch(&bud, column, split);
            buds.extend([second, first]);
        }
    }
    Ok(GrownTree {
        tree: Tree {
            nodes: grower.nodes,
        },
        gains: grower.gains,
        weight: root.weight,
    })
}

fn sort_columns(columns: &Matrix, context: &Context) -> Result<Vec<Vec<Keyed>>> {
    require_memory(2.0 * columns.len() as f64, "this tree")?;
    let each: Vec<_> = columns.column_iter().collect();
    in_parallel(&each, |column| sort_column(column.as_slice(), context))
}

fn sort_column(values: &[f64], context: &Context) -> Result<Vec<Keyed>> {
    let numbered = values.iter().zip(0..);
    let mut sorted: Vec<Keyed> = numbered.map(|(&value, row)| Keyed { value, row }).collect();
    sorted.sort_unstable_by(|a, b| a.value.total_cmp(&b.value));
    context.checkpoint()?;
    Ok(sorted)
}

impl Grower<'_> {
    /// With its column; `None` if the node is to stay a leaf.
    fn best_split(&self, bud: &Bud) -> Option<(usize, Split)> {
        let leaf = bud.leaf;
        let smallest_leaf = at_least(self.limits.smallest_leaf);
        if bud.depth >= self.limits.depth || leaf.rows < 2.0 * smallest_leaf {
            return None;
        }
        let splitter = Splitter {
            target: self.target,
            mean: leaf.mean,
            smallest_leaf,
        };
        let mut best: Option<(usize, Split)> = None;
        for (column, sorted) in self.sorted.iter().enumerate() {
            let sorted = &sorted[bud.range.clone()];
            let split = if self.is_factor[column] {
                splitter.on_factor(sorted)
            } else {
                splitter.on_number(sorted)
            };
            let Some(split) = split else { continue };
            let beats = |(_, best): &(usize, Split)| split.gain > BETTER * best.gain;
            if best.as_ref().is_none_or(beats) {
                best = Some((column, split));
            }
        }

        let (column, split) = best?;
        let sorted = &self.sorted[column][bud.range.clone()];
        let rounding_of_mean = leaf.weight * (ROUNDING * leaf.mean).powi(2);
        let rounding_of_squares = ROUNDING * splitter.sum_of_squares(sorted);
        let is_real = split.gain > rounding_of_mean.max(rounding_of_squares);
        is_real.then_some((column, split))
    }

    /// Makes a fork of the bud, and gives its children.
    fn branch(&mut self, bud: &Bud, column: usize, split: Split) -> [Bud; 2] {
        let middle = self.divide_rows(&bud.range, column, &split.test);
        self.nodes[bud.node].fork = Some(Fork {
            column,
            test: split.test,
            first_child: self.nodes.len(),
        });
        self.gains[bud.node] = split.gain;
        let depth = bud.depth + 1;
        let first = self.add_leaf(column, bud.range.start..middle, depth);
        let second = self.add_leaf(column, middle..bud.range.end, depth);
        [first, second]
    }

    /// Brings the first side's rows to the front of `range` in every column. Gives where they end.
    fn divide_rows(&mut self, range: &Range<usize>, column: usize, test: &Test) -> usize {
        let mut middle = range.start;
        for keyed in &self.sorted[column][range.clone()] {
            let goes_first = test.goes_first(keyed.value) == Some(true);
            self.goes_first[keyed.row as usize] = goes_first;
            middle += usize::from(goes_first);
        }
        for sorted in &mut self.sorted {
            partition(
                &mut sorted[range.clone()],
                &self.goes_first,
                &mut self.spare,
            );
        }
        middle
    }

    fn add_leaf(&mut self, column: usize, range: Range<usize>, depth: usize) -> Bud {
        let leaf = self.target.leaf(&self.sorted[column][range.clone()]);
        self.add_node(leaf, range, depth)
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

/// Stable, and without a branch that would be mispredicted half the time: each row is written to
/// both sides, and only its own side moves on.
fn partition(rows: &mut [Keyed], goes_first: &[bool], spare: &mut [Keyed]) {
    let mut first = 0;
    let mut second = 0;
    for at in 0..rows.len() {
        let keyed = rows[at];
        let is_first = goes_first[keyed.row as usize];
        rows[first] = keyed;
        spare[second] = keyed;
        first += usize::from(is_first);
        second += usize::from(!is_first);
    }
    rows[first..].copy_from_slice(&spare[..second]);
}
