//! Regression trees (CART).

mod details;
mod estimator;
pub mod grow;
mod nodes;
mod prune;
mod split;
mod stored;
mod terms;
#[cfg(test)]
mod tests;

pub use estimator::Cart;
pub use stored::RESTORERS;
