//! Choosing a linear or generalised linear model's terms. Whole terms move, on one fixed set of
//! rows.
//!
//! A search (`stepwise`, `best_subsets` or `correlation`) asks the `scorer` about subsets and
//! returns a `path`, which `summary` and `tables` describe. Only `full_model` fits from rows.

mod best_subsets;
mod correlation;
mod criterion;
mod full_fit;
mod full_model;
mod hierarchy;
mod likelihood;
mod path;
mod projection;
mod scorer;
mod search;
mod selected;
mod selection;
mod settings;
mod shortcut;
mod split;
mod stepwise;
mod stored;
mod summary;
mod sweep;
mod tables;
mod term_test;
mod validation;

pub use criterion::Criterion;
pub use hierarchy::Hierarchy;
pub(super) use selected::{fit_selected, sample_to_select_on};
pub use settings::{Method, Select};
pub use stored::RESTORERS;
