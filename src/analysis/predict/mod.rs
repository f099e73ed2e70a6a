//! Predictions, one row out for each row in, with intervals where the model has them.

mod extrapolation;
mod predictions;

pub use extrapolation::Extrapolation;
pub use predictions::{Confidence, Interval, NewCase, Predictions, Request};

use crate::error::Result;
use crate::model::{Model, Value};
use crate::table::Table;

pub fn predict(model: &dyn Model, table: &Table, request: &Request) -> Result<Value> {
    Predictions::of(model, table, request)?.into_value(model.formula(), table)
}
