//! The verdict on each assumption, with its words. Each speaks only of its own fault's
//! consequences, so that none can contradict another.

mod errors;
mod rows;
mod shape;
mod structure;
mod units;

pub use errors::{constant_variance, dispersion, independence};
pub use rows::influence;
pub use shape::normality;
pub use structure::{collinearity, linearity};
