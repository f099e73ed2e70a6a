//! Regression trees (CART).

mod estimator;
mod fit;
pub mod grow;
mod nodes;
mod prune;
mod split;
mod terms;

pub use estimator::Cart;
pub use fit::TreeFit;
pub use nodes::{Fork, Node, Test, Tree};
