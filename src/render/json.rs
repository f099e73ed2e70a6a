//! Values as JSON, at full precision.

use super::terminal::Screen;
use crate::analysis::scanned::Preview;
use crate::context::Context;
use crate::error::Result;
use crate::model::{Shown, Value};
use crate::table::{Kind, Table, Vector};
use serde_json::Value as Json;

/// Just under 2⁵³, up to which every whole number is exact.
const LARGEST_INTEGER: f64 = 9e15;

/// One line.
pub fn render(value: &Value, context: &Context) -> Result<String> {
    let mut text = String::new();
    write(value, &mut text, context)?;
    Ok(text)
}

/// Written piece by piece, because a tree of JSON values takes many times the memory of a long
/// column.
fn write(value: &Value, out: &mut String, context: &Context) -> Result<()> {
    match value {
        Value::Nothing => out.push_str("null"),
        Value::Vector(vector) if vector.is_scalar => write_elements(vector, out, context)?,
        Value::Vector(vector) => {
            out.push('[');
            write_elements(vector, out, context)?;
            out.push(']');
        }
        Value::Table(table) if table.is_scanned() => write_scanned(table, out, context)?,
        Value::Table(table) => {
            let columns = table.columns().map(|(name, column)| (name, column.into()));
            write_object(columns, out, context)?;
        }
        Value::Record(fields) => {
            let fields = fields
                .iter()
                .map(|(name, value)| (&name[..], value.clone()));
            write_object(fields, out, context)?;
        }
        Value::Model(model) => {
            write_object(model.fields(context).all()?.into_iter(), out, context)?
        }
        Value::Shown(shown) => write_shown(shown, out, context)?,
    }
    Ok(())
}

/// In another shape than a table's, so that no program takes the first rows for all of them.
fn write_scanned(table: &Table, out: &mut String, context: &Context) -> Result<()> {
    let preview = Preview::of(table, context)?;
    let row_count = preview.row_count.map_or(f64::NAN, |count| count as f64);
    let record = Value::record([
        ("scanned", Value::from(Vector::text(&table.name))),
        ("rows", row_count.into()),
        ("first_rows", preview.first_rows.into()),
    ]);
    write(&record, out, context)
}

/// The value behind what is shown. Failing that, a figure's title, or the text on the screen.
fn write_shown(shown: &Shown, out: &mut String, context: &Context) -> Result<()> {
    if !matches!(shown.value, Value::Nothing) {
        write(&shown.value, out, context)?;
    } else if let Some(figure) = shown.report.figure() {
        let record = Value::record([("figure", Vector::text(&figure.title))]);
        write(&record, out, context)?;
    } else {
        write_string(&Screen::default().render(&shown.report), out);
    }
    Ok(())
}

fn write_elements(vector: &Vector, out: &mut String, context: &Context) -> Result<()> {
    for index in 0..vector.len() {
        if index > 0 {
            out.push(',');
        }
        out.push_str(&element(vector, index).to_string());
        context.checkpoint()?;
    }
    Ok(())
}

fn element(vector: &Vector, index: usize) -> Json {
    if let Some(whole) = vector.whole(index) {
        return whole.into();
    }
    let value = vector.values()[index];
    if !value.is_finite() {
        return Json::Null;
    }
    let is_integer = value.fract() == 0.0 && value.abs() < LARGEST_INTEGER;
    match vector.kind {
        Kind::Number if is_integer => (value as i64).into(),
        Kind::Number => value.into(),
        Kind::Bool => (value != 0.0).into(),
        _ => vector.spell(value).into(),
    }
}

fn write_object<'a>(
    fields: impl Iterator<Item = (&'a str, Value)>,
    out: &mut String,
    context: &Context,
) -> Result<()> {
    out.push('{');
    for (index, (name, value)) in fields.enumerate() {
        if index > 0 {
            out.push(',');
        }
        write_string(name, out);
        out.push(':');
        write(&value, out, context)?;
    }
    out.push('}');
    Ok(())
}

fn write_string(text: &str, out: &mut String) {
    out.push_str(&Json::from(text).to_string());
}
