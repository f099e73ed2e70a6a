//! Operators, element by element.

use crate::context::require_length;
use crate::error::{Error, Result};
use crate::syntax::{BinaryOp, UnaryOp};
use crate::table::{Kind, Vector, dates};
use crate::words::quoted;

/// The NaN of `sqrt(-1)`, told from a missing value by its payload, which arithmetic carries along.
const UNDEFINED: f64 = f64::from_bits(0x7FF8_0000_0000_0BAD);

/// The bits of a NaN that hold that payload. Arithmetic may change its sign.
const PAYLOAD_BITS: u64 = 0xFFFF;

/// Infinite, or the result of an impossible operation on values that were there.
pub fn is_undefined(value: f64) -> bool {
    let has_payload = value.to_bits() & PAYLOAD_BITS == UNDEFINED.to_bits() & PAYLOAD_BITS;
    value.is_infinite() || (value.is_nan() && has_payload)
}

/// The values of anything but text.
pub fn numeric(vector: &Vector) -> Result<&[f64]> {
    if !vector.is_text() {
        return Ok(vector.values());
    }
    let example = vector.values().iter().find_map(|&code| vector.spell(code));
    refuse!("this needs numbers, but got text such as {}", quoted(&example.unwrap_or_default());
        "number(x) reads text as numbers")
}

pub fn logical(vector: &Vector) -> Result<&[f64]> {
    if vector.kind != Kind::Bool && !vector.is_all_missing() {
        refuse!("this needs true or false, but got {}", vector.kind.name();
            "write a comparison, such as x > 0");
    }
    Ok(vector.values())
}

pub fn map_numbers(vector: &Vector, function: impl Fn(f64) -> f64) -> Result<Vector> {
    let apply = |&value: &f64| match function(value) {
        _ if value.is_nan() => value,
        result if result.is_nan() => UNDEFINED,
        result => result,
    };
    Ok(Vector::numbers(numeric(vector)?.iter().map(apply)).scalar(vector.is_scalar))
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

/// Pairs the values up. `function` sees the missing ones too.
pub fn zip_with(
    kind: Kind,
    left: &Vector,
    right: &Vector,
    function: impl Fn(f64, f64) -> f64,
) -> Result<Vector> {
    common_length([left, right])?;
    let values = match (left.values(), right.values()) {
        (&[a], right) => right.iter().map(|&b| function(a, b)).collect(),
        (left, &[b]) => left.iter().map(|&a| function(a, b)).collect(),
        (left, right) => {
            let pairs = left.iter().zip(right);
            pairs.map(|(&a, &b)| function(a, b)).collect()
        }
    };
    Ok(Vector::new(kind, values).scalar(left.is_scalar && right.is_scalar))
}

/// A missing operand gives a missing result, and any other NaN is undefined.
pub fn propagating_missing(function: impl Fn(f64, f64) -> f64) -> impl Fn(f64, f64) -> f64 {
    move |a, b| match function(a, b) {
        _ if a.is_nan() => a,
        _ if b.is_nan() => b,
        result if result.is_nan() => UNDEFINED,
        result => result,
    }
}

pub fn unary(op: UnaryOp, operand: &Vector) -> Result<Vector> {
    match op {
        UnaryOp::Negate => map_numbers(operand, |value| -value),
        UnaryOp::Positive => map_numbers(operand, |value| value),
        UnaryOp::Not => {
            let opposites = logical(operand)?.iter().map(|value| 1.0 - value).collect();
            Ok(operand.with_values(opposites).with_kind(Kind::Bool))
        }
    }
}

pub fn binary(op: BinaryOp, left: &Vector, right: &Vector) -> Result<Vector> {
    use BinaryOp::*;
    let kind = match (op, left.kind == Kind::Date, right.kind == Kind::Date) {
        (Add | Subtract, true, false) | (Add, false, true) => Kind::Date,
        _ => Kind::Number,
    };
    let is_power = |power: f64| right.is_scalar && right.values() == [power];
    match op {
        Add => arithmetic(kind, left, right, |a, b| a + b),
        Subtract => arithmetic(kind, left, right, |a, b| a - b),
        Multiply => arithmetic(kind, left, right, |a, b| a * b),
        Divide => arithmetic(kind, left, right, |a, b| a / b),
        Remainder => arithmetic(kind, left, right, remainder),
        Power if is_power(2.0) => map_numbers(left, |value| value * value),
        Power if is_power(3.0) => map_numbers(left, |value| value * value * value),
        Power => arithmetic(kind, left, right, libm::pow),
        Equal => compare(left, right, f64::eq),
        Unequal => compare(left, right, f64::ne),
        Less => compare(left, right, f64::lt),
        LessOrEqual => compare(left, right, f64::le),
        Greater => compare(left, right, f64::gt),
        GreaterOrEqual => compare(left, right, f64::ge),
        And => connect(left, right, false),
        Or => connect(left, right, true),
        In => membership(left, right),
        Colon => {
            refuse!("`:` joins terms in a formula, and means nothing here";
                "write a * b for a product, or seq(1, 5) for a range")
        }
    }
}

fn arithmetic(
    kind: Kind,
    left: &Vector,
    right: &Vector,
    function: impl Fn(f64, f64) -> f64,
) -> Result<Vector> {
    numeric(left)?;
    numeric(right)?;
    zip_with(kind, left, right, propagating_missing(function))
}

/// It has the divisor's sign, as in R and Python.
fn remainder(a: f64, b: f64) -> f64 {
    let rest = a % b;
    if rest != 0.0 && (rest < 0.0) != (b < 0.0) {
        rest + b
    } else {
        rest
    }
}

/// One `decisive` operand settles the result: `false and NA` is false, and `true or NA` is true.
fn connect(left: &Vector, right: &Vector, decisive: bool) -> Result<Vector> {
    logical(left)?;
    logical(right)?;
    let decisive = f64::from(decisive);
    zip_with(Kind::Bool, left, right, |a, b| {
        if a == decisive || b == decisive {
            decisive
        } else {
            a * b
        }
    })
}

fn compare(left: &Vector, right: &Vector, test: fn(&f64, &f64) -> bool) -> Result<Vector> {
    let sides = comparable(left, right)?;
    let verdict = propagating_missing(|a, b| f64::from(test(&a, &b)));
    zip_with(Kind::Bool, &sides[0], &sides[1], verdict)
}

fn membership(values: &Vector, members: &Vector) -> Result<Vector> {
    // Adding zero turns -0 into 0.
    let key = |value: &f64| (value + 0.0).to_bits();
    let sides = comparable(values, members)?;
    let members: foldhash::HashSet<u64> = sides[1].values().iter().map(key).collect();
    let is_member = |value: &f64| (!value.is_nan()).then(|| members.contains(&key(value)));
    Ok(Vector::bools(sides[0].values().iter().map(is_member)).scalar(values.is_scalar))
}

/// Both sides in one kind. Text beside a date is read as a date.
fn comparable(left: &Vector, right: &Vector) -> Result<Vec<Vector>> {
    Vector::unified(&[read_beside(left, right)?, read_beside(right, left)?])
}

fn read_beside(side: &Vector, other: &Vector) -> Result<Vector> {
    if is_read_as_dates(side, other) {
        as_clear_dates(side)
    } else {
        Ok(side.clone())
    }
}

pub fn is_read_as_dates(side: &Vector, other: &Vector) -> bool {
    side.is_text() && other.kind == Kind::Date
}

/// Every level must be a date, and together they must leave no doubt of the order.
pub fn as_clear_dates(text: &Vector) -> Result<Vector> {
    let levels = text.levels().unwrap_or_default();
    let survey = dates::Survey::of(levels.iter().map(String::as_str));
    let order = survey.and_then(|survey| survey.order(None));
    let days = dates::read_dates(levels, order.ok_or_else(unclear_date)?);
    Ok(text.look_up(&Vector::new(Kind::Date, days)))
}

pub fn unclear_date() -> Error {
    error!("this text is not clearly a date"; "write it as \"2024-01-31\"")
}
