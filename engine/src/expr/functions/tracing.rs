//! The calls with which missing values are followed through an expression.

use super::declaration::{Function, Inputs, Role, function};
use crate::error::Result;
use crate::expr::operators::{common_length, zip_with};
use crate::table::{Kind, Vector};

/// Missing where any operand is, and elsewhere 1.
pub static ANY_MISSING: Function = function("[missing]", "", "", &[], Role::Each(any_missing));

/// Whether the first operand is other than 0. Where it has no value, the second's marks decide.
pub static DECIDED: Function = function("[decided]", "", "", &[], Role::Each(decided));

fn any_missing(inputs: &Inputs) -> Result<Vector> {
    let mut marks = vec![1.0; common_length(inputs.values)?];
    for operand in inputs.values {
        if operand.len() == marks.len() {
            for (mark, value) in marks.iter_mut().zip(operand.values()) {
                *mark = if value.is_nan() { f64::NAN } else { *mark };
            }
        } else if operand.is_all_missing() {
            marks.fill(f64::NAN);
        }
    }
    let is_scalar = inputs.values.iter().all(|operand| operand.is_scalar);
    Ok(Vector::new(Kind::Number, marks).scalar(is_scalar))
}

fn decided(inputs: &Inputs) -> Result<Vector> {
    let decide = |value: f64, mark: f64| {
        if value.is_nan() {
            mark
        } else {
            f64::from(value != 0.0)
        }
    };
    zip_with(Kind::Bool, &inputs.values[0], &inputs.values[1], decide)
}
