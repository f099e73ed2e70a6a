//! Operators, element by element.

use crate::context::require_length;
use crate::error::Result;
use crate::syntax::{BinaryOp, UnaryOp};
use crate::table::{Kind, Vector, dates};
use crate::words::quoted;

/// The NaN of `sqrt(-1)`, told from a missing value by its payload, which arithmetic carries along.
const UNDEFINED: f64 = f64::from_bits(0x7FF8_0000_0000_0BAD);

/// Infinite, or the result of an impossible operation on values that were there.
pub fn is_undefined(value: f64) -> bool {
    value.is_infinite() || (value.is_nan() && value.to_bits() & 0xFFFF == 0xBAD)
}

/// The values of anything but text.
pub fn numeric(vector: &Vector) -> Result<&[f64]> {
    if !vector.is_text() {
        return Ok(vector.values());
    }
    let example = vector
        .values()
        .iter()
        .find_map(|&code| vector.spell(code))
        .unwrap_or_default();
    refuse!("this needs numbers, but got text such as {}", quoted(&example); "number(x) reads text as numbers")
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
pub fn common_length(vectors: &[&Vector]) -> Result<usize> {
    let mut lengths = vectors
        .iter()
        .map(|vector| vector.len())
        .filter(|length| *length != 1);
    let first = lengths.next().unwrap_or(1);
    match lengths.find(|length| *length != first) {
        Some(other) => {
            refuse!("lists of {first} and {other} values cannot be combined";
                "give them one length, or make one a single value")
        }
        None => require_length(first as f64, 1, "this list"),
    }
}

/// Pairs the values up. Missing spreads, unless `function` sees missing values itself.
pub fn zip_with(
    kind: Kind,
    left: &Vector,
    right: &Vector,
    function: impl Fn(f64, f64) -> f64,
) -> Result<Vector> {
    common_length(&[left, right])?;
    let values = match (left.values(), right.values()) {
        (&[a], right) => right.iter().map(|&b| function(a, b)).collect(),
        (left, &[b]) => left.iter().map(|&a| function(a, b)).collect(),
        (left, right) => left
            .iter()
            .zip(right)
            .map(|(&a, &b)| function(a, b))
            .collect(),
    };
    Ok(Vector::new(kind, values).scalar(left.is_scalar && right.is_scalar))
}

fn spreading(function: impl Fn(f64, f64) -> f64) -> impl Fn(f64, f64) -> f64 {
    move |a, b| match function(a, b) {
        _ if a.is_nan() => a,
        _ if b.is_nan() => b,
        result if result.is_nan() => UNDEFINED,
        result => result,
    }
}

pub fn logical(vector: &Vector) -> Result<&[f64]> {
    if vector.kind != Kind::Bool && !vector.is_all_missing() {
        refuse!("this needs true or false, but got {}", vector.kind.name(); "write a comparison, such as x > 0");
    }
    Ok(vector.values())
}

pub fn unary(op: UnaryOp, operand: &Vector) -> Result<Vector> {
    match op {
        UnaryOp::Negate => map_numbers(operand, |value| -value),
        UnaryOp::Positive => map_numbers(operand, |value| value),
        UnaryOp::Not => Ok(operand
            .with_values(logical(operand)?.iter().map(|value| 1.0 - value).collect())
            .with_kind(Kind::Bool)),
    }
}

pub fn binary(op: BinaryOp, left: &Vector, right: &Vector) -> Result<Vector> {
    use BinaryOp::*;
    let arithmetic = |kind: Kind| numeric(left).and(numeric(right)).map(|_| kind);
    let dated = [left, right].map(|side| side.kind == Kind::Date);
    let shifted = |is_date: bool| arithmetic(if is_date { Kind::Date } else { Kind::Number });
    let compare = |test: fn(&f64, &f64) -> bool| {
        let sides = comparable(left, right)?;
        zip_with(
            Kind::Bool,
            &sides[0],
            &sides[1],
            spreading(|a, b| f64::from(test(&a, &b))),
        )
    };
    // `false and NA` is false, and `true or NA` is true.
    let connect = |decisive: f64| {
        logical(left).and(logical(right))?;
        zip_with(Kind::Bool, left, right, |a, b| {
            if a == decisive || b == decisive {
                decisive
            } else {
                a * b
            }
        })
    };
    match op {
        Add => zip_with(
            shifted(dated[0] != dated[1])?,
            left,
            right,
            spreading(|a, b| a + b),
        ),
        Subtract => zip_with(
            shifted(dated == [true, false])?,
            left,
            right,
            spreading(|a, b| a - b),
        ),
        Multiply => zip_with(shifted(false)?, left, right, spreading(|a, b| a * b)),
        Divide => zip_with(shifted(false)?, left, right, spreading(|a, b| a / b)),
        Remainder => zip_with(shifted(false)?, left, right, spreading(remainder)),
        Power if right.values() == [2.0] && right.is_scalar => {
            map_numbers(left, |value| value * value)
        }
        Power if right.values() == [3.0] && right.is_scalar => {
            map_numbers(left, |value| value * value * value)
        }
        Power => zip_with(shifted(false)?, left, right, spreading(libm::pow)),
        Equal => compare(f64::eq),
        Unequal => compare(f64::ne),
        Less => compare(f64::lt),
        LessOrEqual => compare(f64::le),
        Greater => compare(f64::gt),
        GreaterOrEqual => compare(f64::ge),
        And => connect(0.0),
        Or => connect(1.0),
        In => {
            let sides = comparable(left, right)?;
            let members: foldhash::HashSet<u64> = sides[1]
                .values()
                .iter()
                .map(|value| (value + 0.0).to_bits())
                .collect();
            let is_member =
                |value: &f64| (!value.is_nan()).then(|| members.contains(&(value + 0.0).to_bits()));
            Ok(Vector::bools(sides[0].values().iter().map(is_member)).scalar(left.is_scalar))
        }
        Colon => {
            refuse!("`:` joins terms in a formula, and means nothing here";
                "write a * b for a product, or seq(1, 5) for a range")
        }
    }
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

/// Text beside a date is read as a date.
fn comparable(left: &Vector, right: &Vector) -> Result<Vec<Vector>> {
    let read = |side: &Vector, other: &Vector| match side.levels() {
        Some(levels) if other.kind == Kind::Date => {
            let order = dates::Survey::of(levels.iter().map(String::as_str))
                .and_then(|survey| survey.order(None));
            let Some(order) = order else {
                refuse!("this text is not clearly a date"; "write it as \"2024-01-31\"")
            };
            Ok(side.look_up(&Vector::new(Kind::Date, dates::read_dates(levels, order))))
        }
        _ => Ok(side.clone()),
    };
    Vector::unified(&[read(left, right)?, read(right, left)?])
}
