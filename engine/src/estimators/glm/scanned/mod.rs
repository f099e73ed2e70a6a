//! Generalised linear models on scanned rows.

use crate::scan::Kind;

/// What this module sends to a worker.
pub fn kinds() -> Vec<Kind> {
    Vec::new()
}
