//! What forests and boosting share: binned columns, the search for a split, and their trees.

pub mod bins;
pub mod nodes;
pub mod split;
pub mod stored;
pub mod training;
pub mod trees;

/// Far more than any fit gains from.
pub const MAX_TREES: usize = 100_000;
