//! The settings of `boost` in a model file.

use super::estimator::Boost;
use super::grow::{Growth, MAX_LEAVES};
use crate::error::Result;
use crate::estimators::ensemble::MAX_TREES;
use crate::estimators::ensemble::stored::remark_on_leaves;
use crate::model::Estimator;
use crate::model::stored::Restorer;
use crate::resample::stored::StoredValidation;
use crate::stored::{Number, Remarks, Store, Tagged, require};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

const KIND: &str = "boost";

pub const RESTORERS: &[Restorer] = &[Restorer::Estimator(KIND, restore)];

#[derive(Serialize, Deserialize)]
struct StoredBoost {
    trees: Option<usize>,
    leaves: usize,
    rate: Number,
    min_leaf: usize,
    validation: StoredValidation,
    every_fold: bool,
}

impl Store for Boost {
    fn store(&self, remarks: &mut Remarks) -> Result<Tagged> {
        remark_on_leaves(self.growth.smallest_leaf, remarks);
        let stored = StoredBoost {
            trees: self.trees,
            leaves: self.growth.leaves,
            rate: Number(self.growth.rate),
            min_leaf: self.growth.smallest_leaf,
            validation: StoredValidation::of(&self.validation, remarks),
            every_fold: self.uses_every_fold,
        };
        Tagged::new(KIND, stored)
    }
}

fn restore(stored: &Tagged) -> Result<Arc<dyn Estimator>> {
    let stored: StoredBoost = stored.fields()?;
    let is_allowed = |trees| (1..=MAX_TREES).contains(&trees);
    require(stored.trees.is_none_or(is_allowed), "trees is out of range")?;
    require(
        (2..=MAX_LEAVES).contains(&stored.leaves),
        "leaves is out of range",
    )?;
    require(stored.min_leaf > 0, "min_leaf is zero")?;
    stored.rate.share("rate")?;
    Ok(Arc::new(Boost {
        trees: stored.trees,
        growth: Growth {
            leaves: stored.leaves,
            rate: stored.rate.positive("rate")?,
            smallest_leaf: stored.min_leaf,
        },
        validation: stored.validation.restore()?,
        uses_every_fold: stored.every_fold,
    }))
}
