//! Nearest neighbours on standardised predictors.

mod details;
mod estimator;
mod index;
mod neighbourhood;
mod search;
mod stored;

pub use estimator::Knn;
pub use stored::RESTORERS;
