//! Questions to tables and to models.
//!
//! Each question has a struct of its figures, which one function computes and `into_value` turns
//! into a `Value` with its `Report`. The function that a command calls does the two in turn.

pub mod allocate;
pub mod anova;
mod applicability;
pub mod bootstrap;
pub mod check;
pub mod classification;
pub mod collinearity;
mod column;
pub mod compare;
pub mod covariance;
pub mod crosstab;
pub mod equation;
mod estimated;
pub mod explain;
pub mod hypothesis;
pub mod importance;
pub mod influence;
pub mod marginal;
mod membership;
pub mod overview;
pub mod predict;
mod predictors;
pub mod scanned;
pub mod score;
pub mod typical;

pub use applicability::{mismatch, not_applicable};
pub use estimated::{Estimated, predicted_label};
