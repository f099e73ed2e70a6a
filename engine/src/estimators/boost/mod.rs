//! Gradient boosting of trees, on histograms.

mod details;
mod estimator;
mod grow;
mod histogram;
mod objective;
mod shard;
mod stored;
mod validate;

pub use estimator::Boost;
pub use grow::{Growth, MAX_LEAVES};
pub use stored::RESTORERS;
