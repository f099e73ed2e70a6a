//! Regression trees (CART).

mod details;
mod estimator;
pub mod grow;
mod importance;
mod nodes;
mod prune;
mod sorted;
mod split;
mod stored;
pub mod terms;
#[cfg(test)]
mod tests;

pub use estimator::Cart;
pub use importance::Importances;
pub use split::BETTER;
pub use stored::RESTORERS;
