//! `tree` in a model file.

use super::estimator::Cart;
use super::grow::Limits;
use super::nodes::{Fork, Node, Test, Tree};
use crate::error::Result;
use crate::formula::Recipe;
use crate::model::stored::Restorer;
use crate::model::{Estimator, Function};
use crate::resample::stored::StoredValidation;
use crate::stored::{Number, Remarks, Store, Tagged, all_differ, require};
use crate::words::counted;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

const KIND: &str = "tree";

pub const RESTORERS: &[Restorer] = &[
    Restorer::Estimator(KIND, restore_estimator),
    Restorer::Function(KIND, restore_function),
];

#[derive(Serialize, Deserialize)]
struct StoredCart {
    /// `None` for no limit.
    depth: Option<usize>,
    min_leaf: usize,
    prune: Option<Number>,
    validation: StoredValidation,
    #[serde(default)]
    every_fold: bool,
}

impl Store for Cart {
    fn store(&self, remarks: &mut Remarks) -> Result<Tagged> {
        let stored = StoredCart {
            depth: Some(self.limits.depth).filter(|&depth| depth != usize::MAX),
            min_leaf: self.limits.smallest_leaf,
            prune: self.cost.map(Number),
            validation: StoredValidation::of(&self.validation, remarks),
            every_fold: self.uses_every_fold,
        };
        Tagged::new(KIND, stored)
    }
}

fn restore_estimator(stored: &Tagged) -> Result<Arc<dyn Estimator>> {
    let stored: StoredCart = stored.fields()?;
    require(stored.min_leaf > 0, "min_leaf is zero")?;
    let cost = stored.prune.map(|cost| cost.not_negative("prune"));
    Ok(Arc::new(Cart {
        limits: Limits {
            depth: stored.depth.unwrap_or(usize::MAX),
            smallest_leaf: stored.min_leaf,
        },
        cost: cost.transpose()?,
        validation: stored.validation.restore()?,
        uses_every_fold: stored.every_fold,
    }))
}

#[derive(Serialize, Deserialize)]
struct StoredTree {
    nodes: Vec<StoredNode>,
}

#[derive(Serialize, Deserialize)]
struct StoredNode {
    mean: Number,
    observations: Number,
    fork: Option<StoredFork>,
}

#[derive(Serialize, Deserialize)]
struct StoredFork {
    column: usize,
    test: StoredTest,
    first_child: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredTest {
    AtMost(Number),
    Levels(Vec<u32>, Vec<u32>),
}

impl StoredFork {
    fn of(fork: &Fork) -> Self {
        Self {
            column: fork.column,
            test: match fork.test.clone() {
                Test::AtMost(limit) => StoredTest::AtMost(Number(limit)),
                Test::Levels(first, second) => StoredTest::Levels(first, second),
            },
            first_child: fork.first_child,
        }
    }

    /// Children come after their parent, so every way down ends.
    fn restore(self, node: usize, node_count: usize, recipe: &Recipe) -> Result<Fork> {
        let has_children = (node + 1..node_count - 1).contains(&self.first_child);
        require(has_children, "a split's children do not follow it")?;
        let is_column = self.column < recipe.layout.slots - 1;
        require(is_column, "a split's column is missing")?;
        let test = match self.test {
            StoredTest::AtMost(limit) => Test::AtMost(limit.0),
            StoredTest::Levels(first, second) => {
                let ascend = first.is_sorted() && second.is_sorted();
                require(ascend, "a split's levels are not in order")?;
                Test::Levels(first, second)
            }
        };
        Ok(Fork {
            column: self.column,
            test,
            first_child: self.first_child,
        })
    }
}

impl Store for Tree {
    fn store(&self, remarks: &mut Remarks) -> Result<Tagged> {
        let is_lone_leaf = |node: &&Node| node.fork.is_none() && node.rows <= 1.0;
        let lone_leaves = self.nodes.iter().filter(is_lone_leaf).count();
        if lone_leaves > 0 {
            remarks.rows = Some(format!(
                "It holds the response of {}: a leaf of one row predicts that row's own. A larger \
                 min_leaf= avoids that.",
                counted(lone_leaves, "row")
            ));
        }
        let store = |node: &Node| StoredNode {
            mean: Number(node.mean),
            observations: Number(node.rows),
            fork: node.fork.as_ref().map(StoredFork::of),
        };
        let nodes = self.nodes.iter().map(store).collect();
        Tagged::new(KIND, StoredTree { nodes })
    }
}

fn restore_function(stored: &Tagged, recipe: &Recipe) -> Result<Arc<dyn Function>> {
    let stored: StoredTree = stored.fields()?;
    let count = stored.nodes.len();
    require(count > 0, "a tree has no root")?;
    let mut nodes = Vec::new();
    for (index, node) in stored.nodes.into_iter().enumerate() {
        let fork = node.fork.map(|fork| fork.restore(index, count, recipe));
        nodes.push(Node {
            mean: node.mean.0,
            rows: node.observations.0,
            fork: fork.transpose()?,
        });
    }
    let forks = nodes.iter().filter_map(|node| node.fork.as_ref());
    let is_tree = all_differ(forks.flat_map(Fork::children));
    require(is_tree, "a tree's node has two parents")?;
    Ok(Arc::new(Tree { nodes }))
}
