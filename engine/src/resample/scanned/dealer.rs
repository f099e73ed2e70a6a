//! What gives each batch its share of the folds.

use super::by_chance::Chances;
use super::by_content::Listing;
use super::by_label::Labels;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::resample::folds::Folds;
use crate::scan::{ColumnSet, Step};
use crate::table::Rows;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
pub(super) enum Method {
    ByLabel(Labels),
    ByContent(Listing),
    ByChance(Chances),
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
            Method::ByLabel(labels) => labels.columns(),
            Method::ByContent(_) | Method::ByChance(_) => ColumnSet::default(),
        }
    }

    /// Of a whole batch of the rows that were split. Some of its groups may be empty.
    pub fn folds_of(&self, batch: &Rows) -> Result<Folds> {
        let portions = match &*self.method {
            _ if batch.is_empty() => Vec::new(),
            Method::ByLabel(labels) => labels.portions(batch)?,
            Method::ByContent(listing) => listing.portions(batch)?,
            Method::ByChance(chances) => chances.portions(batch, self.group_count),
        };
        Ok(Folds::of_batch(batch, portions, self.group_count))
    }
}

/// A row's part, and its position there.
pub(super) fn identity(batch: &Rows, position: usize) -> (usize, usize) {
    let numbering = batch.table.numbering().expect("a batch is numbered");
    numbering.identity(batch.id(position))
}

pub(super) fn rows_have_changed(rows: &Rows) -> Error {
    error!("the rows of {} have changed since they were split into folds", rows.table.name;
        "scan the files again, once nothing is writing to them")
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Side {
    Training,
    HeldOut,
}

/// Leaves one side of one fold.
#[derive(Serialize, Deserialize)]
pub struct Taking {
    pub dealer: Dealer,
    pub fold: usize,
    pub side: Side,
}

impl Step for Taking {
    fn needs(&self, wanted: &ColumnSet) -> ColumnSet {
        self.dealer.columns().with(wanted)
    }

    fn apply(&self, rows: Rows, _: &ColumnSet, _: &Context) -> Result<Rows> {
        let folds = self.dealer.folds_of(&rows)?;
        Ok(match self.side {
            Side::Training => folds.train(self.fold),
            Side::HeldOut => folds.test(self.fold),
        })
    }
}
