//! How much of a scanned file is read at a time.

use serde::{Deserialize, Serialize};
use std::cell::Cell;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Sizes {
    /// The most rows in a batch of Parquet. Smaller row groups are joined into parts of up to as many.
    pub batch_rows: usize,
    /// About the most that the values of such a batch take.
    pub batch_bytes: usize,
    /// A batch of delimited text. The first of each file settles its types.
    pub block_bytes: usize,
    /// A part of delimited text, which is some blocks.
    pub part_bytes: usize,
    /// The most that a cell with line breaks may take, and that notes under a table may.
    pub reach_bytes: usize,
    /// The most in one task of a cluster.
    pub stretch_bytes: usize,
}

thread_local! {
    static CURRENT: Cell<Sizes> = const { Cell::new(Sizes::USUAL) };
}

impl Sizes {
    pub const USUAL: Self = Self {
        batch_rows: 1 << 17,
        batch_bytes: 24 << 20,
        block_bytes: 2 << 20,
        part_bytes: 16 << 20,
        reach_bytes: 1 << 20,
        stretch_bytes: 256 << 20,
    };

    /// Those of a table that is scanned now.
    pub fn current() -> Self {
        CURRENT.get()
    }

    /// Gives these sizes to the tables that `work` scans, so that small files can test large ones' code.
    pub fn during<T>(self, work: impl FnOnce() -> T) -> T {
        let before = CURRENT.replace(self);
        let outcome = work();
        CURRENT.set(before);
        outcome
    }
}
