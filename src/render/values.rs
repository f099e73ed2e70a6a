//! Values as reports.

use super::digits::Digits;
use crate::analysis::scanned::Preview;
use crate::context::Context;
use crate::error::Result;
use crate::model::Value;
use crate::report::{Cell, Report};
use crate::syntax::text_as_typed;
use crate::table::{Kind, Table, Type, Vector};
use crate::words::{counted, grouped, trimmed};

/// A list this long already fills several lines.
const MOST_ELEMENTS: usize = 60;

/// A value or a list on one line; a long list is cut.
pub fn inline(vector: &Vector, digits: Digits) -> String {
    let elements: Vec<String> = (0..vector.len().min(MOST_ELEMENTS))
        .map(|index| element(vector, index, digits))
        .collect();
    let elements = elements.join(", ");
    if vector.is_scalar {
        elements
    } else if vector.len() <= MOST_ELEMENTS {
        format!("[{elements}]")
    } else {
        format!("[{elements}, …] ({})", counted(vector.len(), "value"))
    }
}

fn element(vector: &Vector, index: usize, digits: Digits) -> String {
    let Some(label) = vector.label(index) else {
        return "NA".into();
    };
    match vector.kind {
        Kind::Number if vector.column_type() == Type::Whole => label,
        Kind::Number => trimmed(vector.values()[index], digits.alone()),
        Kind::Text(_) if !vector.is_scalar => text_as_typed(&label),
        _ => label,
    }
}

/// How any value is shown.
pub fn report_of(value: &Value, digits: Digits, context: &Context) -> Result<Report> {
    let report = Report::default();
    Ok(match value {
        Value::Nothing => report,
        Value::Vector(vector) => report.code(inline(vector, digits)),
        Value::Table(table) if table.is_scanned() => report_of_scanned(table, context)?,
        Value::Table(table) => report.data(table),
        Value::Model(model) => model.summary(context)?,
        Value::Shown(shown) => shown.report.clone(),
        Value::Record(fields) => report.facts(
            fields
                .iter()
                .map(|(name, value)| (name, field_cell(value, digits))),
        ),
    })
}

fn report_of_scanned(table: &Table, context: &Context) -> Result<Report> {
    let preview = Preview::of(table, context)?;
    let shown = preview.first_rows.height();
    let extent = match preview.row_count {
        Some(count) if count == shown => format!("It has {}.", counted(count, "row")),
        Some(count) => format!("These are the first {shown} of {} rows.", grouped(count)),
        None => format!("These are its first {shown} rows."),
    };
    let note = format!("{} is scanned. {extent}", table.name);
    Ok(Report::default().data(&preview.first_rows).notes([note]))
}

fn field_cell(value: &Value, digits: Digits) -> Cell {
    match value.plain() {
        Value::Vector(vector) if vector.is_scalar => Cell::Text(inline(vector, digits)),
        other => Cell::Text(other.description()),
    }
}

/// What `print` shows: values and lists share a line.
pub fn report_of_all(values: &[Value], digits: Digits, context: &Context) -> Result<Report> {
    let mut report = Report::default();
    if values.is_empty() {
        return Ok(report.code(""));
    }
    for run in values.chunk_by(|a, b| as_vector(a).is_some() && as_vector(b).is_some()) {
        let vectors = run.iter().filter_map(as_vector);
        let words: Vec<String> = vectors.map(|vector| inline(vector, digits)).collect();
        report = if words.is_empty() {
            report.then(report_of(&run[0], digits, context)?)
        } else {
            report.code(words.join(" "))
        };
    }
    Ok(report)
}

fn as_vector(value: &Value) -> Option<&Vector> {
    match value {
        Value::Vector(vector) => Some(vector),
        _ => None,
    }
}
