//! The verdict on each assumption, with its words. Each speaks only of its own fault's
//! consequences, so that none can contradict another.

mod errors;
mod structure;

pub use errors::{constant_variance, dispersion, independence, normality};
pub use structure::{collinearity, influence, linearity};
