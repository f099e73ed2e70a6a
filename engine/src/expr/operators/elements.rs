//! Working on vectors element by element.

use crate::context::require_length;
use crate::error::Result;
use crate::table::{Kind, Vector};
use crate::words::quoted;

/// The values of anything but text, for arithmetic.
pub fn numeric(vector: &Vector) -> Result<&[f64]> {
    if !vector.is_text() {
        return Ok(vector.nearest_values());
    }
    let example = vector.values().iter().find_map(|&code| vector.spell(code));
    refuse!("this needs numbers, but got text such as {}", quoted(&example.unwrap_or_default());
        "number(x) reads text as numbers")
}

pub fn logical(vector: &Vector) -> Result<&[f64]> {
    if vector.kind != Kind::Bool && !vector.is_all_missing() {
        refuse!("this needs true or false, but got {}", vector.column_type().name();
            "write a comparison, such as x > 0");
    }
    Ok(vector.values())
}

/// Anything but text as plain numbers, which are the nearest ones to long whole numbers.
pub(super) fn as_numbers(vector: &Vector) -> Result<Vector> {
    numeric(vector)?;
    Ok(vector.with_kind(Kind::Number))
}

/// `function` sees the missing values too.
pub fn map_numbers(vector: &Vector, function: impl Fn(f64) -> f64) -> Result<Vector> {
    let numbers = as_numbers(vector)?;
    let results = numbers.values().iter().map(|&value| function(value));
    Ok(Vector::numbers(results).scalar(vector.is_scalar))
}

/// The length that these share, single values aside.
pub fn common_length<'a>(vectors: impl IntoIterator<Item = &'a Vector>) -> Result<usize> {
    let lengths = vectors.into_iter().map(Vector::len);
    let mut lengths = lengths.filter(|length| *length != 1);
    let first = lengths.next().unwrap_or(1);
    if let Some(other) = lengths.find(|length| *length != first) {
        refuse!("lists of {first} and {other} values cannot be combined";
            "give them one length, or make one a single value");
    }
    require_length(first as f64, 1, "this list")
}

/// A single value serves for every row.
pub fn at_row(values: &[f64], row: usize) -> f64 {
    values[row.min(values.len() - 1)]
}

/// Pairs the values up. `function` sees the missing ones too.
pub fn zipped(
    left: &Vector,
    right: &Vector,
    function: impl Fn(f64, f64) -> f64,
) -> Result<Vec<f64>> {
    common_length([left, right])?;
    Ok(match (left.values(), right.values()) {
        (&[a], right) => right.iter().map(|&b| function(a, b)).collect(),
        (left, &[b]) => left.iter().map(|&a| function(a, b)).collect(),
        (left, right) => {
            let pairs = left.iter().zip(right);
            pairs.map(|(&a, &b)| function(a, b)).collect()
        }
    })
}

/// As [`zipped`], for results of this kind.
pub fn zip_with(
    kind: Kind,
    left: &Vector,
    right: &Vector,
    function: impl Fn(f64, f64) -> f64,
) -> Result<Vector> {
    let values = zipped(left, right, function)?;
    Ok(Vector::new(kind, values).scalar(left.is_scalar && right.is_scalar))
}

/// For a function that would make something of a missing value.
pub fn unless_missing(function: impl Fn(f64, f64) -> f64) -> impl Fn(f64, f64) -> f64 {
    move |a, b| {
        if a.is_nan() || b.is_nan() {
            f64::NAN
        } else {
            function(a, b)
        }
    }
}
