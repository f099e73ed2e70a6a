//! Arithmetic that keeps whole numbers whole and exact, and dates dates.

use super::elements::{as_numbers, common_length, map_numbers, zip_with, zipped};
use crate::error::Result;
use crate::table::{Kind, Type, Vector, is_long_whole};

/// True and false count as 1 and 0.
fn is_whole(vector: &Vector) -> bool {
    matches!(vector.column_type(), Type::Whole | Type::Truth)
}

/// Wide enough for the product of any two. A single value serves for every row.
fn whole_at(vector: &Vector, row: usize) -> Option<i128> {
    let index = row.min(vector.len() - 1);
    if vector.kind == Kind::Bool {
        let truth = vector.values()[index];
        return (!truth.is_nan()).then_some(truth as i128);
    }
    vector.whole(index).map(i128::from)
}

/// Numbers if any of them is past 64 bits, unless that would round an operand's long whole numbers.
fn narrowed(results: &[Option<i128>], operands: [&Vector; 2]) -> Result<Vector> {
    let overflows = |result: &&i128| i64::try_from(**result).is_err();
    let Some(overflow) = results.iter().flatten().find(overflows) else {
        let wholes = results.iter().map(|result| result.map(|it| it as i64));
        return Ok(Vector::wholes(wholes));
    };
    if let Some(long) = operands.into_iter().find_map(longest_whole) {
        refuse!("the result {overflow} is too large for a whole number, and a plain number would \
            lose digits of values such as {long}";
            "convert them first, as in number(id), to work with rounded values");
    }
    let nearest = |result: &Option<i128>| result.map_or(f64::NAN, |it| it as f64);
    Ok(Vector::numbers(results.iter().map(nearest)))
}

/// `None` unless it is past 2^53.
fn longest_whole(vector: &Vector) -> Option<i64> {
    let wholes = (0..vector.len()).filter_map(|row| vector.whole(row));
    let longest = wholes.max_by_key(|whole| whole.unsigned_abs())?;
    is_long_whole(longest).then_some(longest)
}

pub(super) fn negate(operand: &Vector) -> Result<Vector> {
    multiply(operand, &Vector::wholes([Some(-1)]).scalar(true))
}

pub(super) fn plus(operand: &Vector) -> Result<Vector> {
    multiply(operand, &Vector::wholes([Some(1)]).scalar(true))
}

pub fn absolute(operand: &Vector) -> Result<Vector> {
    if !is_whole(operand) {
        return map_numbers(operand, f64::abs);
    }
    let exact = |a: i128, _| Some(a.abs());
    whole_if_both_are(operand, operand, |a, _| a.abs(), exact)
}

pub(super) fn add(left: &Vector, right: &Vector) -> Result<Vector> {
    let sum = whole_if_both_are(left, right, |a, b| a + b, i128::checked_add)?;
    Ok(match (&left.kind, &right.kind) {
        (Kind::Date, Kind::Date) => sum,
        (Kind::Date, _) => dated_like(left, &sum),
        (_, Kind::Date) => dated_like(right, &sum),
        _ => sum,
    })
}

pub(super) fn subtract(left: &Vector, right: &Vector) -> Result<Vector> {
    let difference = whole_if_both_are(left, right, |a, b| a - b, i128::checked_sub)?;
    if left.kind == Kind::Date && right.kind != Kind::Date {
        return Ok(dated_like(left, &difference));
    }
    Ok(difference)
}

/// A date with a time keeps it, and one without gains it from a part of a day.
fn dated_like(date: &Vector, days: &Vector) -> Vector {
    let dates = date.with_values(days.values().to_vec());
    dates.scalar(days.is_scalar)
}

pub(super) fn multiply(left: &Vector, right: &Vector) -> Result<Vector> {
    whole_if_both_are(left, right, |a, b| a * b, i128::checked_mul)
}

/// It has the divisor's sign, as in R and Python.
pub(super) fn remainder(left: &Vector, right: &Vector) -> Result<Vector> {
    let rounded = |a: f64, b: f64| {
        let rest = a % b;
        if rest != 0.0 && (rest < 0.0) != (b < 0.0) {
            rest + b
        } else {
            rest
        }
    };
    let exact = |a: i128, b: i128| Some((a.checked_rem(b)? + b) % b);
    whole_if_both_are(left, right, rounded, exact)
}

pub(super) fn on_numbers(
    left: &Vector,
    right: &Vector,
    function: impl Fn(f64, f64) -> f64,
) -> Result<Vector> {
    let left = as_numbers(left)?;
    let right = as_numbers(right)?;
    zip_with(Kind::Number, &left, &right, function)
}

/// `rounded` is exact too up to 2^53, so `exact` serves only beyond that.
fn whole_if_both_are(
    left: &Vector,
    right: &Vector,
    rounded: impl Fn(f64, f64) -> f64,
    exact: fn(i128, i128) -> Option<i128>,
) -> Result<Vector> {
    if !is_whole(left) || !is_whole(right) {
        return on_numbers(left, right, rounded);
    }
    let is_scalar = left.is_scalar && right.is_scalar;
    if !left.has_long_wholes() && !right.has_long_wholes() {
        // Adding zero turns -0 into 0.
        let results = zipped(left, right, |a, b| rounded(a, b) + 0.0)?;
        let results = Vector::wholes_or_numbers(results);
        if is_whole(&results) {
            return Ok(results.scalar(is_scalar));
        }
    }
    let rows = 0..common_length([left, right])?;
    let results = rows.map(|row| exact(whole_at(left, row)?, whole_at(right, row)?));
    let results: Vec<_> = results.collect();
    Ok(narrowed(&results, [left, right])?.scalar(is_scalar))
}
