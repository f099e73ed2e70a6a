//! A model's errors, on a table or by cross-validation.

mod cross_validation;
mod held_out_auc;
mod left_out;
mod scorecard;
mod scorer;
mod statistic;

pub use cross_validation::CrossValidation;
pub use held_out_auc::HeldOutAuc;
pub use left_out::LeftOut;
pub use scorecard::Scorecard;
pub use scorer::require_outcomes;
pub use statistic::{Statistic, scale_notes};

use crate::context::Context;
use crate::error::Result;
use crate::formula::Unseen;
use crate::model::{Fit, Units, Value};
use crate::resample::FoldPlan;
use crate::scan::Sendable;
use crate::table::Table;

/// What this module sends to a worker.
pub fn sendables() -> Vec<Sendable> {
    vec![Sendable::statistic::<scorer::Scoring>()]
}

/// On `table`, or else on the training rows.
pub fn score(
    fit: &Fit,
    table: Option<&Table>,
    unseen: Unseen,
    units: Units,
    context: &Context,
) -> Result<Value> {
    Ok(Scorecard::of(fit, table, unseen, units, context)?.into_value(fit))
}

pub fn cross_validate(
    fit: &Fit,
    plan: &FoldPlan,
    units: Units,
    context: &Context,
) -> Result<Value> {
    CrossValidation::of(fit, plan, units, context)?.into_value(fit)
}
