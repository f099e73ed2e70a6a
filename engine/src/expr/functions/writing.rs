//! Text made of other values, row by row.

use super::declaration::Inputs;
use crate::context::require_memory;
use crate::error::Result;
use crate::expr::operators::{at_row, common_length, numeric};
use crate::table::{Kind, Type, Vector};
use crate::words::trimmed;
use std::borrow::Cow;
use std::ops::Range;

/// As many as R writes, which hides the rounding error of 0.1 + 0.2.
const PASTED_DIGITS: usize = 15;

/// Enough significant digits to tell any two doubles apart.
const MAX_DIGITS: usize = 17;

/// In bytes, of a number, or a date with its time.
const LONGEST_VALUE: usize = 26;

const MISSING: &str = "NA";

/// That of a row, or the one that serves for all; `None` if it is missing, or the vector is not text.
fn text_at(vector: &Vector, row: usize) -> Option<&str> {
    let (levels, code) = (vector.levels()?, at_row(vector.values(), row));
    (!code.is_nan()).then(|| &levels[code as usize][..])
}

/// Any value as text. Only numbers that need not be whole are rounded.
fn cell(vector: &Vector, row: usize, digits: usize) -> Option<Cow<'_, str>> {
    if vector.is_text() {
        return text_at(vector, row).map(Cow::Borrowed);
    }
    let value = at_row(vector.values(), row);
    if vector.column_type() == Type::Number && !value.is_nan() {
        return Some(trimmed(value, digits).into());
    }
    vector.spell(value).map(Cow::Owned)
}

/// An upper bound on the bytes of its cells in `rows`.
fn most_bytes(vector: &Vector, rows: Range<usize>) -> usize {
    if !vector.is_text() {
        return rows.len() * LONGEST_VALUE;
    }
    let length = |row| text_at(vector, row).unwrap_or(MISSING).len();
    rows.map(length).sum()
}

fn require_bytes(bytes: usize, what: &str) -> Result<()> {
    require_memory(bytes as f64 / size_of::<f64>() as f64, what)
}

pub(super) fn paste(inputs: &Inputs) -> Result<Vector> {
    let separator = inputs.values[1].label_of_scalar()?;
    let pieces = inputs.values[..1].iter().chain(&inputs.values[2..]);
    let rows = 0..common_length(pieces.clone())?;
    let bytes = |piece| most_bytes(piece, rows.clone()) + rows.len() * separator.len();
    require_bytes(pieces.clone().map(bytes).sum(), "the pasted text")?;
    let is_scalar = pieces.clone().all(|piece| piece.is_scalar);
    let pasted = rows.map(|row| {
        let cells = pieces.clone().map(|piece| cell(piece, row, PASTED_DIGITS));
        let cells: Vec<_> = cells.map(|it| it.unwrap_or(MISSING.into())).collect();
        cells.join(&separator)
    });
    Ok(Vector::texts(pasted).scalar(is_scalar))
}

pub(super) fn substring(inputs: &Inputs) -> Result<Vector> {
    let text = inputs.values[0].to_text();
    let firsts = numeric(&inputs.values[1])?;
    let lasts = numeric(&inputs.values[2])?;
    let piece = |row| {
        let whole = text_at(&text, row)?;
        characters(whole, at_row(firsts, row), at_row(lasts, row))
    };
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
    let cells = (0..source.len()).map(|row| cell(source, row, digits));
    Ok(Vector::optional_texts(cells).scalar(source.is_scalar))
}
