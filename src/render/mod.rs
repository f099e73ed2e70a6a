//! Reports and values as terminal text, JSON, Markdown, HTML and LaTeX. The only user of comfy-table.

mod cells;
pub mod document;
pub mod errors;
pub mod figure;
mod grid;
pub mod html;
pub mod json;
pub mod latex;
pub mod markdown;
pub mod prose;
pub mod terminal;

use crate::error::Result;
use crate::model::Value;
use crate::report::{Cell, Report};
use crate::table::{Kind, Vector};
use crate::words::{counted, trimmed};

/// Significant digits, where the user has set them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Digits(pub Option<usize>);

impl Digits {
    pub fn in_tables(self) -> usize {
        self.0.unwrap_or(4)
    }

    pub fn alone(self) -> usize {
        self.0.unwrap_or(7)
    }
}

/// A value or a list on one line; a long list is cut.
pub fn inline(vector: &Vector, digits: Digits) -> String {
    const MOST: usize = 60;
    let item = |index: usize| match (&vector.kind, vector.label(index)) {
        (_, None) => "NA".into(),
        (Kind::Number, _) => trimmed(vector.values()[index], digits.alone()),
        (Kind::Text(_), Some(text)) if !vector.is_scalar => crate::syntax::text_as_typed(&text),
        (_, Some(text)) => text,
    };
    let items = (0..vector.len().min(MOST))
        .map(item)
        .collect::<Vec<_>>()
        .join(", ");
    match vector.len() {
        _ if vector.is_scalar => items,
        ..=MOST => format!("[{items}]"),
        length => format!("[{items}, …] ({})", counted(length, "value")),
    }
}

/// How any value is shown.
pub fn report_of(value: &Value, digits: Digits) -> Result<Report> {
    let report = Report::default();
    Ok(match value {
        Value::Nothing => report,
        Value::Vector(vector) => report.code(inline(vector, digits)),
        Value::Table(table) => report.data(table),
        Value::Model(model) => model.summary()?,
        Value::Shown(shown) => shown.report.clone(),
        Value::Record(fields) => {
            report.facts(fields.iter().map(|(name, value)| match value.plain() {
                Value::Vector(vector) if vector.is_scalar => {
                    (name, Cell::Text(inline(vector, digits)))
                }
                other => (name, Cell::Text(other.description())),
            }))
        }
    })
}

/// Text with nothing in it that a terminal would act on, or that would reorder what is around it.
pub fn harmless(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\n' => safe.push('\n'),
            '\t' => safe.push(' '),
            '\0'..='\x1f' => safe.extend(char::from_u32(0x2400 + character as u32)),
            '\x7f'..='\u{9f}'
            | '\u{202a}'..='\u{202e}'
            | '\u{2066}'..='\u{2069}'
            | '\u{fffe}'
            | '\u{ffff}' => safe.push('\u{fffd}'),
            _ => safe.push(character),
        }
    }
    safe
}

/// As [`harmless`], for where a line break would break the layout.
pub fn one_line(text: &str) -> String {
    harmless(text).replace('\n', " ")
}

/// Formats text and the `code` in it separately.
fn with_code_spans(
    text: &str,
    plain: impl Fn(&str) -> String,
    code: impl Fn(&str) -> String,
) -> String {
    let parts: Vec<&str> = text.split('`').collect();
    if parts.len().is_multiple_of(2) || parts[1..].iter().step_by(2).any(|part| part.is_empty()) {
        return plain(text);
    }
    parts
        .iter()
        .enumerate()
        .map(|(index, part)| {
            if index % 2 == 1 {
                code(part)
            } else {
                plain(part)
            }
        })
        .collect()
}

/// What `print` shows: values and lists share a line.
pub fn report_of_all(values: &[Value], digits: Digits) -> Result<Report> {
    let mut report = if values.is_empty() {
        Report::default().code("")
    } else {
        Report::default()
    };
    for run in values.chunk_by(|a, b| matches!((a, b), (Value::Vector(_), Value::Vector(_)))) {
        let words: Vec<String> = run
            .iter()
            .filter_map(|value| {
                if let Value::Vector(vector) = value {
                    Some(inline(vector, digits))
                } else {
                    None
                }
            })
            .collect();
        report = if words.is_empty() {
            report.then(report_of(&run[0], digits)?)
        } else {
            report.code(words.join(" "))
        };
    }
    Ok(report)
}
