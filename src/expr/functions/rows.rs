//! Choosing between values, missing values, and the order of rows.

use super::declaration::{Function, Inputs, Nature, Role, X, function};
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
    )
    .of_nature(Nature::Stepwise),
    function(
        "is_na",
        "Whether each value is missing.",
        "is_na([1, NA])",
        &[X],
        Role::Each(is_missing),
    )
    .of_nature(Nature::Stepwise),
    function(
        "fill",
        "Replaces missing values.",
        "fill([1, NA, 3], 0)",
        &[
            X,
            required("value", Takes::Rows, "what to put in their place"),
        ],
        Role::Each(fill),
    ),
    function(
        "row",
        "Each row's number in the table, from 1.",
        "load auto\nfilter row() <= 5",
        &[],
        Role::Ordered(|inputs| Ok(Vector::counts(1..=inputs.height))),
    )
    .of_nature(Nature::RowNumber),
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
pub static INDEX: Function = function("[]", "", "", &[], Role::Summary(index_column));

fn index_column(inputs: &Inputs) -> Result<Vector> {
    let frequencies = inputs.frequencies_of(0);
    index_counted(&inputs.values[0], frequencies, &inputs.values[1])
}

/// By positions from 1, or by true/false.
pub fn index(list: &Vector, positions: &Vector) -> Result<Vector> {
    let picked = index_counted(list, None, positions)?;
    let is_model_output = !picked.is_scalar && (list.is_model_output || positions.is_model_output);
    Ok(picked.model_output(is_model_output))
}

/// Positions count the copies that `frequencies` stand for.
fn index_counted(list: &Vector, frequencies: Option<&[f64]>, positions: &Vector) -> Result<Vector> {
    if positions.kind == Kind::Bool {
        let kept = masked(list.values(), &positions.stretched(list.len())?);
        return Ok(list.with_values(kept).scalar(false));
    }
    let cumulative = frequencies.map(cumulative_sums);
    let length = match &cumulative {
        Some(cumulative) => cumulative.last().map_or(0.0, |total| total.ceil()),
        None => list.len() as f64,
    };
    let mut found = Vec::with_capacity(positions.len());
    for &position in numeric(positions)? {
        if position.fract() != 0.0 || !(1.0..=length).contains(&position) {
            let values = counted(length as usize, "value");
            refuse!("there is no position {} among {values}", exact(position);
                "positions count from 1");
        }
        let earlier_copies = position - 1.0;
        let element = match &cumulative {
            Some(cumulative) => cumulative.partition_point(|count| *count <= earlier_copies),
            None => earlier_copies as usize,
        };
        // Beyond 2^53 copies, the last position cannot be told from the one before it.
        found.push(list.values()[element.min(list.len() - 1)]);
    }
    Ok(list.with_values(found).scalar(positions.is_scalar))
}

/// The frequencies of the values that [`INDEX`] picks from these inputs.
pub fn indexed_frequencies(inputs: &Inputs) -> Result<Option<Vec<f64>>> {
    let positions = &inputs.values[1];
    if positions.kind != Kind::Bool {
        return Ok(inputs.frequencies_of(1).map(<[f64]>::to_vec));
    }
    let mask = positions.stretched(inputs.values[0].len())?;
    let frequencies = inputs.frequencies_of(0);
    Ok(frequencies.map(|frequencies| masked(frequencies, &mask)))
}

fn cumulative_sums(values: &[f64]) -> Vec<f64> {
    let mut sums = values.to_vec();
    for i in 1..sums.len() {
        sums[i] += sums[i - 1];
    }
    sums
}

/// The values at which `mask` is true.
fn masked(values: &[f64], mask: &Vector) -> Vec<f64> {
    let pairs = values.iter().zip(mask.values());
    let kept = pairs.filter(|(_, wanted)| **wanted == 1.0);
    kept.map(|(value, _)| *value).collect()
}

fn if_else(inputs: &Inputs) -> Result<Vector> {
    let test = logical(&inputs.values[0])?;
    let branches = Vector::unified(&inputs.values[1..])?;
    let length = common_length(inputs.values)?;
    // A single value serves for every row.
    let at = |values: &[f64], row: usize| values[row.min(values.len() - 1)];
    let choose = |row| match at(test, row) {
        undecided if undecided.is_nan() => undecided,
        0.0 => at(branches[1].values(), row),
        _ => at(branches[0].values(), row),
    };
    let chosen = (0..length).map(choose).collect();
    let is_scalar = inputs.values.iter().all(|value| value.is_scalar);
    Ok(branches[0].with_values(chosen).scalar(is_scalar))
}

fn is_missing(inputs: &Inputs) -> Result<Vector> {
    let source = &inputs.values[0];
    let verdicts = source.values().iter().map(|value| Some(value.is_nan()));
    Ok(Vector::bools(verdicts).scalar(source.is_scalar))
}

fn fill(inputs: &Inputs) -> Result<Vector> {
    let sides = Vector::unified(inputs.values)?;
    let first_present = |value: f64, other: f64| if value.is_nan() { other } else { value };
    zip_with(sides[0].kind.clone(), &sides[0], &sides[1], first_present)
}

fn lag(inputs: &Inputs) -> Result<Vector> {
    let list = &inputs.values[0];
    let steps = inputs.values[1].as_number()?;
    if steps.fract() != 0.0 {
        refuse!("a lag of {steps} rows makes no sense"; "give a whole number");
    }
    let mut lagged = vec![f64::NAN; list.len()];
    for (row, value) in lagged.iter_mut().enumerate() {
        let source = row as f64 - steps;
        if (0.0..list.len() as f64).contains(&source) {
            *value = list.values()[source as usize];
        }
    }
    Ok(list.with_values(lagged))
}
