//! Choosing between values, and missing values.

use super::declaration::{Function, Inputs, Nature, Role, X, function};
use super::gaps::Gaps;
use crate::error::Result;
use crate::expr::operators::{at_row, common_length, logical, zipped};
use crate::expr::signature::{Takes, many, required};
use crate::table::Vector;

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
    )
    .of_nature(Nature::Stepwise)
    .with_gaps(Gaps::Chosen),
    function(
        "case",
        "The value after the first condition that is true.",
        "x = [1, 5, 9, NA]\ncase(is_na(x), NA, x < 3, \"low\", x < 7, \"mid\", \"high\")",
        &[
            required(
                "cond",
                Takes::Rows,
                "a condition; a missing one counts as false, as in dplyr",
            ),
            required("value", Takes::Rows, "the value where it is true"),
            many(
                "more",
                Takes::Rows,
                "further pairs, and last the value for all other rows, which are else missing",
            ),
        ],
        Role::Each(case),
    )
    .of_nature(Nature::Stepwise)
    .with_gaps(Gaps::Chosen),
    function(
        "is_na",
        "Whether each value is missing.",
        "is_na([1, NA])",
        &[X],
        Role::Each(is_missing),
    )
    .of_nature(Nature::Stepwise)
    .with_gaps(Gaps::Tested),
    function(
        "fill",
        "Replaces missing values.",
        "fill([1, NA, 3], 0)",
        &[
            X,
            required("value", Takes::Rows, "what to put in their place"),
        ],
        Role::Each(fill),
    )
    .with_gaps(Gaps::Filled),
];

/// Values from among `branches`, which are unified.
fn chosen_from(branches: &[Vector], values: Vec<f64>, inputs: &Inputs) -> Vector {
    let is_scalar = inputs.values.iter().all(|value| value.is_scalar);
    branches[0].with_values(values).scalar(is_scalar)
}

fn if_else(inputs: &Inputs) -> Result<Vector> {
    let test = logical(&inputs.values[0])?;
    let branches = Vector::unified(&inputs.values[1..])?;
    let choose = |row| match at_row(test, row) {
        undecided if undecided.is_nan() => undecided,
        0.0 => at_row(branches[1].values(), row),
        _ => at_row(branches[0].values(), row),
    };
    let chosen = (0..common_length(inputs.values)?).map(choose).collect();
    Ok(chosen_from(&branches, chosen, inputs))
}

fn case(inputs: &Inputs) -> Result<Vector> {
    let (pairs, otherwise) = inputs.values.as_chunks::<2>();
    let mut conditions = Vec::new();
    let mut branches = Vec::new();
    for (number, [condition, value]) in (1..).zip(pairs) {
        let place = format_args!("condition {number}");
        conditions.push(logical(condition).map_err(|error| error.within(place))?);
        branches.push(value.clone());
    }
    branches.extend_from_slice(otherwise);
    let branches = Vector::unified(&branches)?;
    let choose = |row| {
        let first = conditions.iter().position(|test| at_row(test, row) == 1.0);
        let branch = branches.get(first.unwrap_or(conditions.len()));
        branch.map_or(f64::NAN, |branch| at_row(branch.values(), row))
    };
    let chosen = (0..common_length(inputs.values)?).map(choose).collect();
    Ok(chosen_from(&branches, chosen, inputs))
}

fn is_missing(inputs: &Inputs) -> Result<Vector> {
    let source = &inputs.values[0];
    let verdicts = source.values().iter().map(|value| Some(value.is_nan()));
    Ok(Vector::bools(verdicts).scalar(source.is_scalar))
}

fn fill(inputs: &Inputs) -> Result<Vector> {
    let sides = Vector::unified(inputs.values)?;
    let first_present = |value: f64, other: f64| if value.is_nan() { other } else { value };
    let filled = zipped(&sides[0], &sides[1], first_present)?;
    Ok(chosen_from(&sides, filled, inputs))
}
