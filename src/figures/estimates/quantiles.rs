//! How each coefficient changes with the quantile, beside its least-squares estimate.

use crate::context::Context;
use crate::error::Result;
use crate::estimators::ols::Ols;
use crate::estimators::quantreg::QuantileProcess;
use crate::figures::labels::{MOST_PANELS, confidence_band};
use crate::model::{CoefficientRow, Spec};
use crate::report::figure::{Figure, Ink, Mark, Panel, zipped};
use crate::table::Rows;
use std::sync::Arc;

pub fn quantiles(process: &QuantileProcess, context: &Context) -> Result<Figure> {
    let first = &process.fits[0];
    let spec = Spec {
        estimator: Arc::new(Ols),
        ..first.spec.clone()
    };
    let least_squares = spec.fit(&Rows::all(&first.sample()?.rows.table), context)?;
    let means = least_squares
        .coefficient_table()
        .map_or_else(Vec::new, |table| table.rows);
    let tables = process.tables();
    let mut panels = Vec::new();
    for (term, mean) in means.iter().enumerate() {
        let rows: Vec<&CoefficientRow> = tables.iter().map(|table| &table.rows[term]).collect();
        if !mean.quantity.estimate.is_nan() {
            panels.push(panel(&process.taus, &rows, mean, spec.level));
        }
    }
    let mut title = process.title();
    if panels.is_empty() {
        refuse!("these models have no coefficient to draw"; "add a term");
    } else if panels.len() > MOST_PANELS {
        title += &format!(
            " (the first {MOST_PANELS} of {} coefficients)",
            panels.len()
        );
        panels.truncate(MOST_PANELS);
    }
    Ok(Figure::new(title, panels))
}

/// `rows` has one for each of `taus`.
fn panel(taus: &[f64], rows: &[&CoefficientRow], mean: &CoefficientRow, level: f64) -> Panel {
    let column = |read: fn(&CoefficientRow) -> f64| -> Vec<f64> {
        rows.iter().map(|row| read(row)).collect()
    };
    let estimates = zipped(taus, &column(|row| row.quantity.estimate));
    let band = Mark::band(taus, &column(|row| row.lower), &column(|row| row.upper));
    let level_line = [taus[0], taus[taus.len() - 1]].map(|tau| (tau, mean.quantity.estimate));
    Panel::new("tau", "estimate")
        .titled(mean.label)
        .with(band.series(0).named(confidence_band(level)))
        .with(Mark::HorizontalRule(0.0).in_ink(Ink::Faint).clipped())
        .with(
            Mark::Dashed(level_line.to_vec())
                .series(1)
                .named("least squares"),
        )
        .with(Mark::Line(estimates).series(0).named("quantile"))
}
