//! Predictions, one row out for each row in, with intervals where the model has them.

mod extrapolation;
mod intervals;
mod quantiles;
mod request;
mod table;

pub use extrapolation::Extrapolation;
pub use intervals::{Intervals, NewCase};
pub use quantiles::predict_quantiles;
pub use request::Request;
pub use table::PredictionTable;

use crate::context::Context;
use crate::error::Result;
use crate::model::{Fit, Value};
use crate::table::Table;

pub fn predict(fit: &Fit, table: &Table, request: &Request, context: &Context) -> Result<Value> {
    PredictionTable::of(fit, table, request, context)?.into_value(fit, table)
}
