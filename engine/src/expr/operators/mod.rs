//! Operators, element by element.

mod arithmetic;
mod comparisons;
mod elements;

pub use arithmetic::absolute;
pub use comparisons::{
    as_clear_dates, category_order, in_one_order, is_read_as_dates, unclear_date,
};
pub use elements::{
    at_row, common_length, logical, map_numbers, numeric, unless_missing, zip_with, zipped,
};

use crate::error::Result;
use crate::syntax::{BinaryOp, UnaryOp};
use crate::table::{Kind, Vector};

pub fn unary(op: UnaryOp, operand: &Vector) -> Result<Vector> {
    match op {
        UnaryOp::Negate => arithmetic::negate(operand),
        UnaryOp::Positive => arithmetic::plus(operand),
        UnaryOp::Not => {
            let opposites = logical(operand)?.iter().map(|value| 1.0 - value).collect();
            Ok(operand.with_values(opposites).with_kind(Kind::Bool))
        }
    }
}

pub fn binary(op: BinaryOp, left: &Vector, right: &Vector) -> Result<Vector> {
    use BinaryOp::*;
    let is_power = |power: f64| right.is_scalar && !right.is_text() && right.values() == [power];
    match op {
        Add => arithmetic::add(left, right),
        Subtract => arithmetic::subtract(left, right),
        Multiply => arithmetic::multiply(left, right),
        Divide => arithmetic::on_numbers(left, right, |a, b| a / b),
        Remainder => arithmetic::remainder(left, right),
        Power if is_power(2.0) => map_numbers(left, |value| value * value),
        Power if is_power(3.0) => map_numbers(left, |value| value * value * value),
        Power => arithmetic::on_numbers(left, right, unless_missing(libm::pow)),
        Equal => comparisons::equate(left, right, f64::eq),
        Unequal => comparisons::equate(left, right, f64::ne),
        Less => comparisons::order(left, right, f64::lt),
        LessOrEqual => comparisons::order(left, right, f64::le),
        Greater => comparisons::order(left, right, f64::gt),
        GreaterOrEqual => comparisons::order(left, right, f64::ge),
        And => connect(left, right, false),
        Or | Bar | DoubleBar => connect(left, right, true),
        In => comparisons::membership(left, right),
        Colon => {
            refuse!("`:` joins terms in a formula, and means nothing here";
                "write a * b for a product, or seq(1, 5) for a range")
        }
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
