//! Folds of scanned rows. They are settled first, and a `Dealer` then gives each batch its share.

mod by_chance;
mod by_content;
mod by_label;
mod limit;

use super::folds::{Folds, Taking};
use super::plan::{FoldPlan, require_two_rows};
use super::structure::Structure;
use crate::context::Context;
use crate::error::Result;
use crate::scan::Sendable;
use crate::table::Rows;
use limit::require_few;

/// What this module sends to a worker.
pub fn sendables() -> Vec<Sendable> {
    vec![
        Sendable::step::<Taking>(),
        Sendable::statistic::<by_content::Gathering>(),
        Sendable::statistic::<by_label::Combinations>(),
    ]
}

impl FoldPlan {
    /// As [`FoldPlan::split`], for code that can also pass over scanned rows.
    pub fn split_any(
        &self,
        rows: &Rows,
        structure: &Structure,
        context: &Context,
    ) -> Result<Folds> {
        if !rows.is_scanned() {
            return self.split(rows, structure);
        }
        structure.require_no_model_output(rows)?;
        if structure.frequencies.is_empty() {
            let count = rows.count(context)?;
            require_two_rows(count as f64, count)?;
        }
        match (self, structure.cluster) {
            (&Self::Shuffled { count, seed }, None) => {
                shuffled(rows, structure, count, seed, context)
            }
            (Self::LeaveOneOut, None) => Err(rows.table.not_in_memory("folds=loo")),
            (Self::Rolling { .. }, _) => Err(rows.table.not_in_memory("folds=rolling")),
            (Self::Unstored, _) => Err(Self::labels_are_unstored()),
            (Self::Shuffled { .. } | Self::LeaveOneOut, Some(_)) | (Self::Labelled(_), _) => {
                by_label::folds(self, rows, structure, context)
            }
        }
    }
}

fn shuffled(
    rows: &Rows,
    structure: &Structure,
    count: usize,
    seed: u64,
    context: &Context,
) -> Result<Folds> {
    require_few(count, rows)?;
    match by_content::folds(rows, structure, count, seed, context)? {
        Some(folds) => Ok(folds),
        None => by_chance::folds(rows, count, seed, context),
    }
}
