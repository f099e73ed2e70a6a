//! The predictions of several quantiles, side by side.

use super::forecast::Forecaster;
use super::request::Request;
use super::table::predicted;
use crate::context::Context;
use crate::error::Result;
use crate::estimators::quantreg::QuantileProcess;
use crate::model::Value;
use crate::table::Table;
use crate::words::trimmed;

/// Enough for any quantile that is typed, and too few to show its rounding as a percentage.
const NAME_DIGITS: usize = 14;

/// A column for each, named by its percentage: `q10`, `q97.5`.
pub fn predict_quantiles(
    process: &QuantileProcess,
    table: &Table,
    request: &Request,
    context: &Context,
) -> Result<Value> {
    let name = |tau: &f64| format!("q{}", trimmed(100.0 * tau, NAME_DIGITS));
    let predictors = process.fits.iter().map(|fit| fit.predictor.clone());
    let first = &process.fits[0];
    let forecaster = Forecaster {
        predictors: process.taus.iter().map(name).zip(predictors).collect(),
        is_of_quantiles: true,
        ..Forecaster::new(first, request)?
    };
    let (value, report) = predicted(first, forecaster, table, request, context)?;
    Ok(value.shown_as(report))
}
