//! Values as JSON, at full precision.

use super::terminal::Screen;
use crate::error::Result;
use crate::model::Value;
use crate::table::{Kind, Vector};
use serde_json::Value as Json;

/// One line.
pub fn render(value: &Value) -> Result<String> {
    let mut text = String::new();
    write(value, &mut text)?;
    Ok(text)
}

fn element(vector: &Vector, value: f64) -> Json {
    match vector.kind {
        _ if !value.is_finite() => Json::Null,
        Kind::Number if value.fract() == 0.0 && value.abs() < 9e15 => (value as i64).into(),
        Kind::Number => value.into(),
        Kind::Bool => (value != 0.0).into(),
        _ => vector.spell(value).into(),
    }
}

/// Written piece by piece, because a tree of JSON values takes many times the memory of a long column.
fn write(value: &Value, out: &mut String) -> Result<()> {
    match value {
        Value::Nothing => out.push_str("null"),
        Value::Vector(vector) => {
            out.extend((!vector.is_scalar).then_some('['));
            for (index, &value) in vector.values().iter().enumerate() {
                out.extend((index > 0).then_some(','));
                out.push_str(&element(vector, value).to_string());
                crate::context::checkpoint()?;
            }
            out.extend((!vector.is_scalar).then_some(']'));
        }
        Value::Table(table) => object(
            table.columns().map(|(name, column)| (name, column.into())),
            out,
        )?,
        Value::Record(fields) => object(
            fields
                .iter()
                .map(|(name, value)| (&name[..], value.clone())),
            out,
        )?,
        Value::Model(model) => object(model.fields().all()?.into_iter(), out)?,
        Value::Shown(shown) => match (&shown.value, shown.report.figure()) {
            (Value::Nothing, Some(figure)) => write(
                &Value::record([("figure", Vector::text(&figure.title))]),
                out,
            )?,
            (Value::Nothing, _) => {
                out.push_str(&Json::from(Screen::default().render(&shown.report)).to_string())
            }
            (value, _) => write(value, out)?,
        },
    }
    Ok(())
}

fn object<'a>(fields: impl Iterator<Item = (&'a str, Value)>, out: &mut String) -> Result<()> {
    out.push('{');
    for (index, (name, value)) in fields.enumerate() {
        out.extend([
            if index > 0 { "," } else { "" },
            &Json::from(name).to_string(),
            ":",
        ]);
        write(&value, out)?;
    }
    out.push('}');
    Ok(())
}
