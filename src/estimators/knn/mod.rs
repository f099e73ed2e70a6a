//! Nearest neighbours on standardised predictors.

mod estimator;
mod fit;
mod index;
mod neighbourhood;

pub use estimator::Knn;
pub use fit::KnnFit;
