//! The covariance of a model's coefficients, as a table.

use super::applicability::not_applicable;
use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::model::{CoefficientRow, CovarianceKind, Fit, NotEstimable, Value};
use crate::report::Report;
use crate::table::{Table, Vector};
use crate::words::listed;
use std::collections::BTreeMap;

/// Its root, the transpose of that, the product and the table.
const MATRICES_HELD: f64 = 4.0;

pub fn vcov(fit: &Fit, context: &Context) -> Result<Value> {
    let slots = Vec::from_iter(0..fit.recipe().layout.slots);
    require_memory(
        MATRICES_HELD * (slots.len() as f64).powi(2),
        "this covariance",
    )?;
    let matrix = fit
        .coefficients()
        .map(|all| all.covariance_of(&slots, context));
    let matrix = matrix.transpose()?.flatten();
    let (Some(matrix), Some(covariance), Some(coefficients)) =
        (matrix, fit.covariance(), fit.coefficient_table())
    else {
        return Err(not_applicable(fit, "vcov"));
    };
    let rows = &coefficients.rows;
    let terms = Vector::texts(rows.iter().map(|row| row.label));
    let mut columns = vec![("term".to_owned(), terms)];
    for column in rows {
        let entries = rows.iter().map(|row| matrix[(row.slot, column.slot)]);
        columns.push((column.label.to_owned(), Vector::numbers(entries)));
    }
    let table = Table::with_unique_names(columns)?;
    let heading = format!("Covariance of the estimates: {}", fit.formula().text);
    let report = Report::titled(heading)
        .data(&table)
        .notes([errors_note(covariance.vcov())])
        .notes(missing_notes(rows))
        .notes(aliasing_note(rows))
        .notes(fit.selection_caveat());
    Ok(Value::from(table).shown_as(report))
}

fn errors_note(vcov: &CovarianceKind) -> String {
    match vcov.description() {
        Some(description) => format!("Standard errors {description}."),
        None => "Standard errors are the classic ones.".into(),
    }
}

/// One for each cause.
fn missing_notes(rows: &[CoefficientRow]) -> Vec<String> {
    let mut by_cause: BTreeMap<NotEstimable, Vec<&str>> = BTreeMap::new();
    for row in rows.iter().filter(|row| row.quantity.se.is_nan()) {
        let cause = row.quantity.obstacle.unwrap_or(NotEstimable::NoResiduals);
        by_cause.entry(cause).or_default().push(row.label);
    }
    let causes = by_cause.into_iter();
    causes
        .map(|(cause, labels)| missing_note(cause, &labels))
        .collect()
}

fn missing_note(cause: NotEstimable, labels: &[&str]) -> String {
    let reason = match cause {
        NotEstimable::Aliased => "its column is left out, as linearly dependent on others",
        NotEstimable::Separated => "it has no finite estimate, under separation",
        _ => cause.reason(),
    };
    let each = if labels.len() > 1 { "for each, " } else { "" };
    format!("Missing for {}: {each}{reason}.", listed(labels))
}

fn aliasing_note(rows: &[CoefficientRow]) -> Option<String> {
    let dependent = rows.iter().filter(|row| row.depends_on_aliased);
    let labels: Vec<&str> = dependent.map(|row| row.label).collect();
    if labels.is_empty() {
        return None;
    }
    Some(format!(
        "The figures for {} would change if another column were left out.",
        listed(labels)
    ))
}
