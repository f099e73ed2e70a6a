//! The settings of `polyorder` in a model file.

use super::PolyOrder;
use crate::error::Result;
use crate::model::Search;
use crate::model::stored::{Kinds, Restorer};
use crate::stored::{Number, Remarks, Store, Tagged, require};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

const KIND: &str = "polyorder";

pub const RESTORERS: &[Restorer] = &[Restorer::Search(KIND, restore)];

#[derive(Serialize, Deserialize)]
struct StoredPolyOrder {
    forward: bool,
    max: usize,
    alpha: Number,
}

impl Store for PolyOrder {
    fn store(&self, _: &mut Remarks) -> Result<Tagged> {
        let stored = StoredPolyOrder {
            forward: self.is_forward,
            max: self.highest,
            alpha: Number(self.alpha),
        };
        Tagged::new(KIND, stored)
    }
}

fn restore(stored: &Tagged, _: Kinds) -> Result<Arc<dyn Search>> {
    let stored: StoredPolyOrder = stored.fields()?;
    require(stored.max > 0, "the highest degree is zero")?;
    Ok(Arc::new(PolyOrder {
        is_forward: stored.forward,
        highest: stored.max,
        alpha: stored.alpha.share("alpha")?,
    }))
}
