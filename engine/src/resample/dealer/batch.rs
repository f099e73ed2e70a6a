//! Telling a batch's rows apart.

use crate::error::Error;
use crate::table::Rows;

/// A row's part, and its position there.
pub fn identity(batch: &Rows, position: usize) -> (usize, usize) {
    let numbering = batch.table.numbering().expect("a batch is numbered");
    numbering.identity(batch.id(position))
}

pub fn rows_have_changed(rows: &Rows) -> Error {
    error!("the rows of {} have changed since they were split into folds", rows.table.name;
        "scan the files again, once nothing is writing to them")
}
