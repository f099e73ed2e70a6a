//! Many trees in a model file. A forest has millions of nodes, so they are bytes in Base64.

use super::nodes::{Kind, Tree};
use super::trees::Trees;
use crate::context::require_memory;
use crate::error::Result;
use crate::estimators::tree::terms::levels_of;
use crate::formula::Recipe;
use crate::model::Function;
use crate::model::stored::Restorer;
use crate::stored::{Number, Remarks, Store, Tagged, require};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;
use std::sync::Arc;

const KIND: &str = "trees";
/// In place of a column.
const LEAF: u16 = u16::MAX;
/// A node's 14 letters are held a few times on their way to a file.
const WORDS_PER_NODE: f64 = 8.0;

pub const RESTORERS: &[Restorer] = &[Restorer::Function(KIND, restore)];

#[derive(Serialize, Deserialize)]
struct StoredTrees {
    start: Number,
    divisor: Number,
    trees: Vec<String>,
}

/// For the estimator's own stored form, since the trees do not count their rows.
pub fn remark_on_leaves(smallest_leaf: usize, remarks: &mut Remarks) {
    if smallest_leaf == 1 {
        remarks.rows = Some(
            "It may give away the response of single rows: a leaf of one row is fitted to that \
             row's own. A larger min_leaf= avoids that."
                .into(),
        );
    }
}

/// Layer by layer, which says where each node's children are without a number that could be wrong.
fn encode(tree: &Tree) -> String {
    let mut bytes = Vec::new();
    let mut waiting = VecDeque::from([0]);
    while let Some(place) = waiting.pop_front() {
        let node = &tree.nodes[place as usize];
        if node.kind == Kind::Leaf {
            bytes.extend(LEAF.to_le_bytes());
        } else {
            bytes.extend(node.column.to_le_bytes());
            waiting.extend([node.first_child, node.first_child + 1]);
        }
        if node.kind == Kind::Subset {
            let levels = tree.subset(node);
            bytes.extend((levels.len() as u16).to_le_bytes());
            bytes.extend(levels.iter().flat_map(|level| level.to_le_bytes()));
        } else {
            bytes.extend(node.value.to_le_bytes());
        }
    }
    BASE64_STANDARD.encode(bytes)
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn take<const COUNT: usize>(&mut self) -> Result<[u8; COUNT]> {
        let Some((bytes, rest)) = self.0.split_first_chunk() else {
            refuse!("a tree is cut short");
        };
        self.0 = rest;
        Ok(*bytes)
    }

    fn whole(&mut self) -> Result<u16> {
        self.take().map(u16::from_le_bytes)
    }

    fn number(&mut self) -> Result<f64> {
        let number = f64::from_le_bytes(self.take()?);
        require(number.is_finite(), "a tree's number is not finite")?;
        Ok(number)
    }

    fn levels(&mut self) -> Result<Box<[u16]>> {
        let levels = (0..self.whole()?).map(|_| self.whole());
        let levels = levels.collect::<Result<Box<[u16]>>>()?;
        require(levels.is_sorted(), "a split's levels are not in order")?;
        Ok(levels)
    }
}

fn decode(text: &str, is_factor: &[bool]) -> Result<Tree> {
    let Ok(bytes) = BASE64_STANDARD.decode(text) else {
        refuse!("a tree is not in Base64");
    };
    let mut reader = Reader(&bytes);
    let mut tree = Tree::of_one_leaf();
    let mut node = 0;
    while node < tree.nodes.len() {
        let column = reader.whole()?;
        match is_factor.get(usize::from(column)) {
            _ if column == LEAF => tree.nodes[node].value = reader.number()?,
            Some(false) => tree.fork_at_limit(node, column.into(), reader.number()?),
            Some(true) => tree.fork_by_subset(node, column.into(), reader.levels()?),
            None => refuse!("a split's column is missing"),
        }
        node += 1;
    }
    require(reader.0.is_empty(), "a tree goes on after its last leaf")?;
    Ok(tree)
}

impl Store for Trees {
    fn store(&self, _remarks: &mut Remarks) -> Result<Tagged> {
        let nodes: usize = self.trees.iter().map(|tree| tree.nodes.len()).sum();
        require_memory(WORDS_PER_NODE * nodes as f64, "saving these trees")?;
        let stored = StoredTrees {
            start: Number(self.start),
            divisor: Number(self.divisor),
            trees: self.trees.iter().map(encode).collect(),
        };
        Tagged::new(KIND, stored)
    }
}

fn restore(stored: &Tagged, recipe: &Recipe) -> Result<Arc<dyn Function>> {
    let stored: StoredTrees = stored.fields()?;
    require(!stored.trees.is_empty(), "there are no trees")?;
    require(stored.start.0.is_finite(), "the trees' start is not finite")?;
    let columns = 0..recipe.layout.slots - 1;
    let is_factor: Vec<bool> = columns.map(|at| levels_of(recipe, at).is_some()).collect();
    let trees = stored.trees.iter().map(|text| decode(text, &is_factor));
    Ok(Arc::new(Trees {
        start: stored.start.0,
        divisor: stored.divisor.positive("the trees' divisor")?,
        trees: trees.collect::<Result<_>>()?,
    }))
}

#[cfg(test)]
mod tests {
    use super::super::nodes::Values;
    use super::*;

    const IS_FACTOR: [bool; 2] = [false, true];

    /// Its second child is split before its first, so the file has its nodes in another order.
    fn example() -> Tree {
        let mut tree = Tree::of_one_leaf();
        tree.fork_at_limit(0, 0, 1.5);
        tree.fork_by_subset(2, 1, [0, 2].into());
        tree.fork_at_limit(1, 0, 0.5);
        for leaf in 3..7 {
            tree.nodes[leaf].value = leaf as f64;
        }
        tree
    }

    fn predictions(tree: &Tree) -> [f64; 4] {
        let columns = &[0.5, 1.5, 2.0, 2.0, 0.0, 0.0, 1.0, 2.0];
        let mut totals = [0.0; 4];
        tree.add_predictions(Values { columns, rows: 4 }, |row| row, &mut totals);
        totals
    }

    #[test]
    fn a_tree_predicts_the_same_from_its_text() {
        let restored = decode(&encode(&example()), &IS_FACTOR).unwrap();
        assert_eq!(predictions(&example()), [5.0, 6.0, 3.0, 4.0]);
        assert_eq!(predictions(&restored), [5.0, 6.0, 3.0, 4.0]);
    }

    #[test]
    fn a_damaged_tree_is_refused_or_safe_to_evaluate() {
        let bytes = BASE64_STANDARD.decode(encode(&example())).unwrap();
        let read = |bytes: &[u8]| decode(&BASE64_STANDARD.encode(bytes), &IS_FACTOR);
        for at in 0..bytes.len() {
            assert!(read(&bytes[..at]).is_err());
            for byte in [0, 1, 2, 127, 255] {
                let mut damaged = bytes.clone();
                damaged[at] = byte;
                if let Ok(tree) = read(&damaged) {
                    assert!(predictions(&tree).iter().all(|value| value.is_finite()));
                }
            }
        }
    }
}
