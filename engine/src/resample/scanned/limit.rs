//! How many folds scanned rows may have.

use crate::error::Result;
use crate::table::Rows;
use crate::words::grouped;

/// Each fold may take passes of its own.
pub const MOST_FOLDS: usize = 1000;

pub fn require_few(count: usize, rows: &Rows) -> Result<()> {
    if count > MOST_FOLDS {
        refuse!("{} is scanned, and can be split into no more than {} folds",
            rows.table.name, grouped(MOST_FOLDS);
            "use fewer, as in folds=10; or draw some of its rows first, with `sample 100000`");
    }
    Ok(())
}
