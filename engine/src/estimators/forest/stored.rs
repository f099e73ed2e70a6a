//! The settings of `forest` in a model file.

use super::estimator::Forest;
use crate::error::Result;
use crate::estimators::ensemble::MAX_TREES;
use crate::estimators::ensemble::stored::remark_on_leaves;
use crate::model::Estimator;
use crate::model::stored::Restorer;
use crate::stored::{Remarks, Store, Tagged, require, seed_from};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

const KIND: &str = "forest";

pub const RESTORERS: &[Restorer] = &[Restorer::Estimator(KIND, restore)];

#[derive(Serialize, Deserialize)]
struct StoredForest {
    trees: usize,
    features: Option<usize>,
    min_leaf: usize,
    seed: String,
}

impl Store for Forest {
    fn store(&self, remarks: &mut Remarks) -> Result<Tagged> {
        remark_on_leaves(self.smallest_leaf, remarks);
        let stored = StoredForest {
            trees: self.trees,
            features: self.features,
            min_leaf: self.smallest_leaf,
            seed: self.seed.to_string(),
        };
        Tagged::new(KIND, stored)
    }
}

fn restore(stored: &Tagged) -> Result<Arc<dyn Estimator>> {
    let stored: StoredForest = stored.fields()?;
    require(
        (1..=MAX_TREES).contains(&stored.trees),
        "trees is out of range",
    )?;
    require(stored.features != Some(0), "features is zero")?;
    require(stored.min_leaf > 0, "min_leaf is zero")?;
    Ok(Arc::new(Forest {
        trees: stored.trees,
        features: stored.features,
        smallest_leaf: stored.min_leaf,
        seed: seed_from(&stored.seed)?,
    }))
}
