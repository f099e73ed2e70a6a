//! The predictions for a table, and how they are shown.

use super::cautions::Cautions;
use super::extrapolation::SeenRange;
use super::forecast::Forecaster;
use super::request::Request;
use super::scanned::{Cautioning, Predicting, ScannedForecaster};
use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::model::{Fit, Value};
use crate::report::Report;
use crate::table::{Rows, Table, Vector};
use crate::words::counted;

/// A prediction, its standard error, the ends of two intervals, and what is held on the way to them.
const WORDS_PER_ROW: f64 = 10.0;

/// The value has all of `table` beside the predictions; the report, only what the model uses.
pub(super) fn predicted(
    fit: &Fit,
    forecaster: Forecaster,
    table: &Table,
    request: &Request,
    context: &Context,
) -> Result<(Value, Report)> {
    let has_seen_response = fit.is_known_to_have_seen(table, context)?;
    if table.is_scanned() {
        return predicted_as_read(fit, forecaster, table, request, has_seen_response, context);
    }
    require_memory(WORDS_PER_ROW * table.height() as f64, "these predictions")?;
    let rows = Rows::all(table);
    let forecast = forecaster.forecast(&rows, true, context)?;
    let cautions = Cautions::of(
        &forecaster,
        &forecast,
        &rows,
        &SeenRange::all_of(fit, context)?,
    )?;
    let mut results = Vec::new();
    for (name, values) in forecaster.columns_of(forecast) {
        results.push((
            name,
            Vector::numbers(values).model_output(has_seen_response),
        ));
    }
    let report = Report::default().data(&beside_its_inputs(fit, table, &results)?);
    let report = report.notes(cautions.notes(fit, &forecaster));
    Ok((beside(table.columns(), &results)?.into(), report))
}

/// Of a scanned table, which gives another. The report has its first rows.
fn predicted_as_read(
    fit: &Fit,
    forecaster: Forecaster,
    table: &Table,
    request: &Request,
    has_seen_response: bool,
    context: &Context,
) -> Result<(Value, Report)> {
    let (scanned, learning_note) = ScannedForecaster::new(forecaster, table, context)?;
    let forecaster = &scanned.forecaster;
    let first = Rows::all(&scanned.first_rows(table, context)?);
    let forecast = forecaster.forecast(&first, true, context)?;
    let mut cautions = Cautions::of(forecaster, &forecast, &first, &[])?;
    let mut extent = format!(
        "These are the first {}, and the notes are of them alone; the statement `predict` \
         checks every row, for extrapolation too.",
        counted(first.len(), "row")
    );
    if request.is_shown {
        let ranges = SeenRange::all_of(fit, context)?;
        cautions = Rows::all(table).pass(&Cautioning::new(&scanned, ranges), context)?;
        extent = format!(
            "These are the first {} of {}. The result is scanned too: `save` writes it all.",
            first.len(),
            counted(cautions.rows, "row")
        );
    }
    let (mut shown, mut empty) = (Vec::new(), Vec::new());
    for (name, values) in forecaster.columns_of(forecast) {
        shown.push((name, Vector::numbers(values)));
        empty.push((name, Vector::numbers([]).model_output(has_seen_response)));
    }
    let report = Report::default()
        .data(&beside_its_inputs(fit, &first.table, &shown)?)
        .notes([extent])
        .notes(cautions.notes(fit, forecaster))
        .notes(learning_note);
    let schema = beside(table.columns(), &empty)?;
    let step = Predicting::new(&scanned, table, &schema, has_seen_response);
    Ok((table.then(step, &schema).into(), report))
}

/// The columns that the model uses, and then the results.
fn beside_its_inputs(fit: &Fit, table: &Table, results: &[(&str, Vector)]) -> Result<Table> {
    let effects = fit.predictor.group_effects.iter();
    let keys = effects
        .flat_map(|it| &it.levels.grouping.keys)
        .flat_map(|key| key.columns());
    let used: Vec<&str> = keys
        .chain(fit.formula().predictor_columns())
        .filter_map(|column| table.resolve(column.column_name()?))
        .collect();
    beside(
        table.columns().filter(|(name, _)| used.contains(name)),
        results,
    )
}

/// The inputs and then the results. An input gives way to a result of the same name.
fn beside<'a>(
    inputs: impl Iterator<Item = (&'a str, Vector)>,
    results: &[(&str, Vector)],
) -> Result<Table> {
    let mut columns = Vec::new();
    for (name, column) in inputs {
        let is_taken = results.iter().any(|(result, _)| *result == name);
        let suffix = if is_taken { "_input" } else { "" };
        columns.push((format!("{name}{suffix}"), column));
    }
    for (name, column) in results {
        columns.push(((*name).to_owned(), column.clone()));
    }
    Table::with_unique_names(columns)
}
