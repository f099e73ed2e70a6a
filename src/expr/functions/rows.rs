//! Choosing between values, missing values, and the order of rows.

use super::{Function, Inputs, Role, X, function};
use crate::error::Result;
use crate::expr::operators::{binary, common_length, logical, numeric, zip_with};
use crate::expr::signature::{Param, Takes, optional, required};
use crate::syntax::BinaryOp;
use crate::table::{Kind, Vector};
use crate::words::{counted, exact};

const STEPS: Param = optional(
    "k",
    Takes::Value,
    "how many rows back; negative looks ahead",
)
.or("1");

pub const FUNCTIONS: &[Function] = &[
    function(
        "ifelse",
        "One of two values for each row.",
        "ifelse([1, 5] > 2, \"high\", \"low\")",
        &[
            required("test", Takes::Rows, "a condition"),
            required("yes", Takes::Rows, "the value where it is true"),
            required("no", Takes::Rows, "the value where it is false"),
        ],
        Role::Each(if_else),
    ),
    function(
        "is_na",
        "Whether each value is missing.",
        "is_na([1, NA])",
        &[X],
        Role::Each(|Inputs { values, .. }| {
            Ok(
                Vector::bools(values[0].values().iter().map(|value| Some(value.is_nan())))
                    .scalar(values[0].is_scalar),
            )
        }),
    ),
    function(
        "fill",
        "Replaces missing values.",
        "fill([1, NA, 3], 0)",
        &[
            X,
            required("value", Takes::Rows, "what to put in their place"),
        ],
        Role::Each(|inputs| {
            let sides = Vector::unified(inputs.values)?;
            zip_with(
                sides[0].kind.clone(),
                &sides[0],
                &sides[1],
                |value, other| if value.is_nan() { other } else { value },
            )
        }),
    ),
    function(
        "row",
        "Each row's number in the table, from 1.",
        "load auto\nfilter row() <= 5",
        &[],
        Role::Ordered(|inputs| Ok(Vector::counts(1..=inputs.height))),
    ),
    function(
        "lag",
        "The value from an earlier row of the whole table.",
        "lag([2, 5, 9])",
        &[X, STEPS],
        Role::Ordered(lag),
    ),
    function(
        "diff",
        "The change since an earlier row of the whole table.",
        "diff([2, 5, 9])",
        &[X, STEPS],
        Role::Ordered(|inputs| binary(BinaryOp::Subtract, &inputs.values[0], &lag(inputs)?)),
    ),
];

/// `x[i]` where `x` is a column.
pub static INDEX: Function = function(
    "[]",
    "",
    "",
    &[],
    Role::Summary(|inputs| index(&inputs.values[0], &inputs.values[1])),
);

/// By positions from 1, or by true/false.
pub fn index(list: &Vector, positions: &Vector) -> Result<Vector> {
    if positions.kind == Kind::Bool {
        let wanted = positions.stretched(list.len())?;
        let kept = list
            .values()
            .iter()
            .zip(wanted.values())
            .filter(|(_, wanted)| **wanted == 1.0);
        return Ok(list
            .with_values(kept.map(|(value, _)| *value).collect())
            .scalar(false));
    }
    let at = |&position: &f64| {
        let found = list
            .values()
            .get((position - 1.0) as usize)
            .filter(|_| position >= 1.0 && position.fract() == 0.0);
        found.copied().ok_or_else(|| {
            error!("there is no position {} among {}", exact(position), counted(list.len(), "value");
            "positions count from 1")
        })
    };
    Ok(list
        .with_values(numeric(positions)?.iter().map(at).collect::<Result<_>>()?)
        .scalar(positions.is_scalar))
}

fn if_else(inputs: &Inputs) -> Result<Vector> {
    let (test, branches) = (
        logical(&inputs.values[0])?,
        Vector::unified(&inputs.values[1..])?,
    );
    let length = common_length(&inputs.values.iter().collect::<Vec<_>>())?;
    let at = |values: &[f64], row: usize| values[row.min(values.len() - 1)];
    let pick = |row| match at(test, row) {
        undecided if undecided.is_nan() => undecided,
        decided => at(branches[usize::from(decided == 0.0)].values(), row),
    };
    Ok(branches[0]
        .with_values((0..length).map(pick).collect())
        .scalar(inputs.values.iter().all(|value| value.is_scalar)))
}

fn lag(inputs: &Inputs) -> Result<Vector> {
    let (list, steps) = (&inputs.values[0], inputs.values[1].as_number()?);
    if steps.fract() != 0.0 {
        refuse!("a lag of {steps} rows makes no sense"; "give a whole number");
    }
    let earlier = |row: usize| {
        Some(row as f64 - steps)
            .filter(|from| *from >= 0.0)
            .and_then(|from| list.values().get(from as usize))
    };
    Ok(list.with_values(
        (0..list.len())
            .map(|row| earlier(row).copied().unwrap_or(f64::NAN))
            .collect(),
    ))
}
