//! Folds, their scores, and the rules that choose among candidates.

mod choice;
mod curve;
mod folds;

pub use choice::{Choice, Loss, Rule, Score};
pub use curve::{Curve, Validation};
pub use folds::{FoldPlan, Folds, group_moments};
