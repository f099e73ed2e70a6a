//! A tree, and the way down it.

use crate::error::Result;
use crate::formula::Design;
use crate::model::Function;
use crate::numeric::Matrix;
use crate::numeric::columns::Columns;

/// What sends a row to a fork's first child.
#[derive(Clone, Debug)]
pub enum Test {
    AtMost(f64),
    /// The levels on each side, ascending. One that is on neither goes with the larger side.
    Levels(Vec<u32>, Vec<u32>),
}

#[derive(Clone, Debug)]
pub struct Fork {
    pub column: usize,
    pub test: Test,
    /// The second child follows it.
    pub first_child: usize,
}

#[derive(Clone, Debug)]
pub struct Node {
    /// Weighted.
    pub mean: f64,
    /// The observations: the sum of the frequencies.
    pub rows: f64,
    pub fork: Option<Fork>,
}

/// The root comes first, and a parent before its children.
#[derive(Clone, Debug)]
pub struct Tree {
    pub nodes: Vec<Node>,
}

/// A tree, with what pruning it and ranking its terms need besides.
pub struct GrownTree {
    pub tree: Tree,
    /// By node, its split's decrease in the weighted residual sum of squares; zero for a leaf.
    pub gains: Vec<f64>,
    /// The sum of all the rows' weights.
    pub weight: f64,
}

impl Function for Tree {
    fn evaluate(&self, design: &Design) -> Result<Vec<f64>> {
        let columns = design.whole()?;
        let leaves = (0..columns.nrows()).map(|row| self.route(&columns, row).last().unwrap_or(0));
        Ok(leaves.map(|leaf| self.nodes[leaf].mean).collect())
    }
}

impl Test {
    /// `None` for a level that this node never saw.
    pub(super) fn goes_first(&self, value: f64) -> Option<bool> {
        let is_among = |levels: &[u32]| levels.binary_search(&(value as u32)).is_ok();
        match self {
            Self::AtMost(limit) => Some(value <= *limit),
            Self::Levels(first, _) if is_among(first) => Some(true),
            Self::Levels(_, second) if is_among(second) => Some(false),
            Self::Levels(..) => None,
        }
    }
}

impl Fork {
    pub fn children(&self) -> [usize; 2] {
        [self.first_child, self.first_child + 1]
    }
}

impl Tree {
    /// The nodes that a row passes, from the root to its leaf.
    pub fn route(&self, columns: &Matrix, row: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(0), move |&node| {
            let fork = self.nodes[node].fork.as_ref()?;
            Some(self.child_for(fork, columns[(row, fork.column)]))
        })
    }

    fn child_for(&self, fork: &Fork, value: f64) -> usize {
        let [first, second] = fork.children();
        let first_is_larger = || self.nodes[first].rows >= self.nodes[second].rows;
        let goes_first = fork.test.goes_first(value).unwrap_or_else(first_is_larger);
        first + usize::from(!goes_first)
    }

    /// Each fork with its node, parents first.
    pub fn forks(&self) -> impl DoubleEndedIterator<Item = (usize, &Fork)> {
        let nodes = self.nodes.iter().enumerate();
        nodes.filter_map(|(index, node)| Some((index, node.fork.as_ref()?)))
    }

    pub fn leaves(&self) -> usize {
        self.nodes.len().div_ceil(2)
    }

    /// The greatest depth at which the tree, cut off there, has at most this many ends.
    pub fn depth_with(&self, most_ends: usize) -> usize {
        let mut layer = vec![0];
        let mut ends = 1;
        let mut depth = 0;
        loop {
            layer = layer
                .iter()
                .filter_map(|&node| self.nodes[node].fork.as_ref())
                .flat_map(Fork::children)
                .collect();
            ends += layer.len() / 2;
            if layer.is_empty() || ends > most_ends {
                return depth;
            }
            depth += 1;
        }
    }
}
