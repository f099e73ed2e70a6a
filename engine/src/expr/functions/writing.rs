//! Text made of other values, row by row.

use super::declaration::Inputs;
use crate::context::require_memory;
use crate::error::Result;
use crate::expr::operators::{at_row, common_length, numeric};
use crate::table::{Kind, Type, Vector};
use crate::words::trimmed;

/// As many as R writes, which hides the rounding error of 0.1 + 0.2.
const PASTED_DIGITS: usize = 15;

/// Enough significant digits to tell any two doubles apart.
const MAX_DIGITS: usize = 17;

/// Some text for each row, or one that serves for all.
struct Cells<'a> {
    codes: &'a [f64],
    levels: &'a [String],
}

impl<'a> Cells<'a> {
    fn of(text: &'a Vector) -> Self {
        Self {
            codes: text.values(),
            levels: text.levels().unwrap_or_default(),
        }
    }

    fn at(&self, row: usize) -> Option<&'a str> {
        let code = at_row(self.codes, row);
        (!code.is_nan()).then(|| &self.levels[code as usize][..])
    }
}

/// Only numbers that need not be whole are rounded.
fn to_digits(vector: &Vector, digits: usize) -> Vector {
    if vector.column_type() != Type::Number {
        return vector.to_text();
    }
    let write = |&value: &f64| (!value.is_nan()).then(|| trimmed(value, digits));
    Vector::optional_texts(vector.values().iter().map(write)).scalar(vector.is_scalar)
}

fn require_bytes(bytes: usize, what: &str) -> Result<()> {
    require_memory(bytes as f64 / size_of::<f64>() as f64, what)
}

pub(super) fn paste(inputs: &Inputs) -> Result<Vector> {
    let separator = inputs.values[1].label_of_scalar()?;
    let pieces = inputs.values[..1].iter().chain(&inputs.values[2..]);
    let rows = 0..common_length(pieces.clone())?;
    let texts: Vec<Vector> = pieces.map(|it| to_digits(it, PASTED_DIGITS)).collect();
    let columns: Vec<Cells> = texts.iter().map(Cells::of).collect();
    let cells = |row| columns.iter().map(move |it| it.at(row).unwrap_or("NA"));
    let all_cells = rows.clone().flat_map(cells);
    let bytes = all_cells.map(|cell| cell.len() + separator.len()).sum();
    require_bytes(bytes, "the pasted text")?;
    let pasted = rows.map(|row| cells(row).collect::<Vec<_>>().join(&separator));
    Ok(Vector::texts(pasted).scalar(texts.iter().all(|text| text.is_scalar)))
}

pub(super) fn substring(inputs: &Inputs) -> Result<Vector> {
    let text = inputs.values[0].to_text();
    let cells = Cells::of(&text);
    let firsts = numeric(&inputs.values[1])?;
    let lasts = numeric(&inputs.values[2])?;
    let piece = |row| characters(cells.at(row)?, at_row(firsts, row), at_row(lasts, row));
    let pieces = (0..common_length(inputs.values)?).map(piece);
    let is_scalar = inputs.values.iter().all(|value| value.is_scalar);
    Ok(Vector::optional_texts(pieces).scalar(is_scalar))
}

/// Positions count from 1, and may lie outside the text.
fn characters(text: &str, first: f64, last: f64) -> Option<&str> {
    if first.is_nan() || last.is_nan() {
        return None;
    }
    let after = |count: usize| text.char_indices().nth(count).map_or(text.len(), |it| it.0);
    let start = after((first as usize).saturating_sub(1));
    Some(&text[start..after(last as usize).max(start)])
}

pub(super) fn format(inputs: &Inputs) -> Result<Vector> {
    let source = &inputs.values[0];
    if source.kind != Kind::Number {
        refuse!("format rounds numbers, but got {}", source.column_type().name();
            "text(x) writes any value as text");
    }
    let digits = inputs.values[1].as_count(1)?;
    if digits > MAX_DIGITS {
        refuse!("a number has no more than {MAX_DIGITS} significant digits"; "ask for fewer");
    }
    Ok(to_digits(source, digits))
}
