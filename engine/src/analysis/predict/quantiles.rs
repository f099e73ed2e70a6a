//! The predictions of several quantiles, side by side.

use super::request::Request;
use super::table::{PredictionTable, shown_beside};
use crate::context::Context;
use crate::error::Result;
use crate::estimators::quantreg::QuantileProcess;
use crate::model::Value;
use crate::table::Table;
use crate::words::{counted, trimmed};

/// Fits that pass through the same row differ there by less than this share of their size.
const ROUNDING: f64 = 1e-10;
/// Enough for any quantile that is typed, and too few to show its rounding as a percentage.
const NAME_DIGITS: usize = 14;

/// A column for each, named by its percentage: `q10`, `q97.5`.
pub fn predict_quantiles(
    process: &QuantileProcess,
    table: &Table,
    request: &Request,
    context: &Context,
) -> Result<Value> {
    let mut columns = Vec::new();
    let mut notes = Vec::new();
    for (fit, tau) in process.fits.iter().zip(&process.taus) {
        let mut predictions = PredictionTable::of(fit, table, request, context)?;
        predictions.intervals = None;
        if columns.is_empty() {
            let inverse = predictions.inverse.take();
            notes = predictions.notes(fit);
            notes.extend(inverse.map(|inverse| inverse.quantile_note("quantiles")));
        }
        let name = format!("q{}", trimmed(100.0 * tau, NAME_DIGITS));
        columns.push((name, predictions.means));
    }
    let is_crossed = |&row: &usize| {
        columns.windows(2).any(|pair| {
            let (lower, upper) = (pair[0].1[row], pair[1].1[row]);
            lower - upper > ROUNDING * lower.abs()
        })
    };
    let crossed = (0..table.height()).filter(is_crossed).count();
    if crossed > 0 {
        notes.push(format!(
            "The quantiles are out of order in {}: each is fitted alone, and there the fits cross.",
            counted(crossed, "row")
        ));
    }
    let columns = columns
        .iter_mut()
        .map(|(name, values)| (name.as_str(), std::mem::take(values)));
    let (value, report) = shown_beside(&process.fits[0], table, columns.collect(), notes)?;
    Ok(value.shown_as(report))
}
