//! One tree of many: small nodes, and a fast way down them.

use super::bins::Binned;
use super::split::Rule;
use crate::numeric::Matrix;

/// The memory that a leaf and its fork take.
pub const WORDS_PER_LEAF: f64 = 4.0;
/// So many rows go down together, so that the processor has work while each waits for its node.
const ABREAST: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Leaf,
    /// Values above it go to the second child.
    Limit,
    /// The listed levels go to the second child.
    Subset,
}

#[derive(Clone, Copy)]
pub struct Node {
    /// A leaf's prediction, a limit, or the place of a subset among the tree's.
    pub value: f64,
    /// The second child follows it. A leaf leads to itself.
    pub first_child: u32,
    pub column: u16,
    pub kind: Kind,
}

/// The root comes first, and a parent before its children.
pub struct Tree {
    pub nodes: Vec<Node>,
    subsets: Vec<Box<[u16]>>,
}

/// Columns of equal length, end to end.
#[derive(Clone, Copy)]
pub struct Values<'a> {
    pub columns: &'a [f64],
    pub rows: usize,
}

impl<'a> Values<'a> {
    pub fn of(matrix: &'a Matrix) -> Self {
        Self {
            columns: matrix.as_slice(),
            rows: matrix.nrows(),
        }
    }
}

impl Node {
    fn leaf(place: usize) -> Self {
        Self {
            value: 0.0,
            first_child: place as u32,
            column: 0,
            kind: Kind::Leaf,
        }
    }
}

impl Tree {
    pub fn of_one_leaf() -> Self {
        Self {
            nodes: vec![Node::leaf(0)],
            subsets: Vec::new(),
        }
    }

    pub fn leaves(&self) -> usize {
        self.nodes.len().div_ceil(2)
    }

    pub fn subset(&self, node: &Node) -> &[u16] {
        &self.subsets[node.value as usize]
    }

    /// Gives a leaf two children, which become the last nodes.
    pub fn fork(&mut self, node: usize, column: usize, binned: &Binned, rule: Rule) {
        match (rule, &binned.bounds) {
            (Rule::Between { below, above }, Some(bounds)) => {
                self.fork_at_limit(node, column, bounds.limit_between(below, above));
            }
            (Rule::Between { .. }, None) => unreachable!("a factor is split by subsets"),
            (Rule::Levels(levels), _) => self.fork_by_subset(node, column, levels),
        }
    }

    pub fn fork_at_limit(&mut self, node: usize, column: usize, limit: f64) {
        self.add_children(node, column, Kind::Limit, limit);
    }

    pub fn fork_by_subset(&mut self, node: usize, column: usize, levels: Box<[u16]>) {
        self.add_children(node, column, Kind::Subset, self.subsets.len() as f64);
        self.subsets.push(levels);
    }

    fn add_children(&mut self, node: usize, column: usize, kind: Kind, value: f64) {
        let first = self.nodes.len();
        self.nodes[node] = Node {
            value,
            first_child: first as u32,
            column: column as u16,
            kind,
        };
        self.nodes.extend([first, first + 1].map(Node::leaf));
    }

    /// Adds to each of `totals` the prediction for the row that `row_at` gives for its place.
    pub fn add_predictions(
        &self,
        values: Values,
        row_at: impl Fn(usize) -> usize,
        totals: &mut [f64],
    ) {
        for (index, totals) in totals.chunks_mut(ABREAST).enumerate() {
            let row = |lane: usize| row_at(index * ABREAST + lane.min(totals.len() - 1));
            let leaves = self.descend(values, std::array::from_fn(row));
            for (total, leaf) in totals.iter_mut().zip(leaves) {
                *total += self.nodes[leaf as usize].value;
            }
        }
    }

    #[inline]
    fn descend(&self, values: Values, rows: [usize; ABREAST]) -> [u32; ABREAST] {
        let mut places = [0; ABREAST];
        let mut is_moving = self.nodes.len() > 1;
        while is_moving {
            is_moving = false;
            for (place, row) in places.iter_mut().zip(rows) {
                let node = &self.nodes[*place as usize];
                let value = values.columns[usize::from(node.column) * values.rows + row];
                let goes_second = if node.kind == Kind::Subset {
                    self.subset(node).binary_search(&(value as u16)).is_ok()
                } else {
                    (value > node.value) & (node.kind == Kind::Limit)
                };
                is_moving |= node.kind != Kind::Leaf;
                *place = node.first_child + u32::from(goes_second);
            }
        }
        places
    }
}
