//! What gives each batch of scanned rows its share of the folds, the same in every pass.

mod batch;
mod chances;
mod labels;
mod listing;

pub(super) use batch::rows_have_changed;
pub(super) use chances::Chances;
pub(super) use labels::Labels;
pub(super) use listing::{Listing, Run, runs_of};

use super::deal::Portion;
use crate::error::Result;
use crate::scan::ColumnSet;
use crate::table::Rows;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
pub enum Method {
    Labels(Labels),
    Listing(Listing),
    Chances(Chances),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Dealer {
    method: Arc<Method>,
    group_count: usize,
}

impl Dealer {
    pub(super) fn new(method: Method, group_count: usize) -> Self {
        Self {
            method: Arc::new(method),
            group_count,
        }
    }

    pub fn group_count(&self) -> usize {
        self.group_count
    }

    /// Those that a batch must have.
    pub fn columns(&self) -> ColumnSet {
        match &*self.method {
            Method::Labels(labels) => labels.columns(),
            Method::Listing(_) | Method::Chances(_) => ColumnSet::default(),
        }
    }

    pub(super) fn portions(&self, batch: &Rows) -> Result<Vec<Portion>> {
        Ok(match &*self.method {
            _ if batch.is_empty() => Vec::new(),
            Method::Labels(labels) => labels.portions(batch)?,
            Method::Listing(listing) => listing.portions(batch)?,
            Method::Chances(chances) => chances.portions(batch, self.group_count),
        })
    }
}
