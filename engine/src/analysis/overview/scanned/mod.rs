//! Descriptions, counts and summaries of a scanned table.

use crate::scan::Kind;

/// What this module sends to a worker.
pub fn kinds() -> Vec<Kind> {
    Vec::new()
}
