//! Regression trees (CART).

mod estimator;
mod fit;
pub mod grow;
mod nodes;
mod prune;
mod split;
mod terms;
#[cfg(test)]
mod tests;

pub use estimator::Cart;
pub use fit::TreeFit;
pub use nodes::{Fork, Node, Test, Tree};
pub use split::Target;
