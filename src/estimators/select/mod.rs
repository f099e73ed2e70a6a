//! Choosing a least-squares model's terms. Whole terms move, on one fixed set of rows.
//!
//! A search (`stepwise`, `best_subsets` or `correlation`) asks the `scorer` about subsets and
//! returns a `path`, which `summary` and `tables` describe. Only `full_model` fits from rows.

mod best_subsets;
mod correlation;
mod criterion;
mod estimator;
mod full_model;
mod hierarchy;
mod path;
mod scorer;
mod selection;
mod settings;
mod split;
mod stepwise;
mod summary;
mod sweep;
mod tables;

pub use criterion::Criterion;
pub use hierarchy::Hierarchy;
pub use settings::{Method, Select};
