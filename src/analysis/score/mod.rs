//! A model's errors, on a table or by cross-validation.

mod cross_validation;
mod errors;
mod statistic;

pub use cross_validation::CrossValidation;
pub use errors::Errors;

use crate::error::Result;
use crate::formula::Unseen;
use crate::model::{Model, Units, Value};
use crate::resample::FoldPlan;
use crate::table::Table;

/// On `table`, or else on the training rows.
pub fn score(
    model: &dyn Model,
    table: Option<&Table>,
    unseen: Unseen,
    units: Units,
) -> Result<Value> {
    Ok(Errors::of(model, table, unseen, units)?.into_value(model))
}

pub fn cross_validate(model: &dyn Model, plan: &FoldPlan, units: Units) -> Result<Value> {
    CrossValidation::of(model, plan, units)?.into_value(model)
}
