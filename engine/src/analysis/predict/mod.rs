//! Predictions, one row out for each row in, with intervals where the model has them.

mod cautions;
mod extrapolation;
mod forecast;
mod intervals;
mod quantiles;
mod request;
mod scanned;
mod table;

pub use quantiles::predict_quantiles;
pub use request::Request;
pub use scanned::sendables;

use crate::analysis::estimated::{Estimated, predicted_label};
use crate::context::Context;
use crate::error::Result;
use crate::model::{Fit, Value};
use crate::table::Table;
use forecast::Forecaster;
use std::sync::Arc;

pub fn predict(fit: &Fit, table: &Table, request: &Request, context: &Context) -> Result<Value> {
    let forecaster = Forecaster::new(fit, request)?;
    let source = Estimated::new(predicted_label(fit, request.units), fit, forecaster.level);
    let (value, report) = table::predicted(fit, forecaster, table, request, context)?;
    Ok(value.shown_with_source(report, Arc::new(source)))
}
