//! Summaries of a list or column. They skip missing values.

use super::declaration::{Function, Inputs, MORE, Nature, Role, X, function};
use super::observations::Observations;
use crate::error::Result;
use crate::expr::operators::numeric;
use crate::expr::signature::{Takes, optional};
use crate::table::{Kind, Vector};

pub const FUNCTIONS: &[Function] = &[
    function(
        "mean",
        "The mean; of true/false, the share that is true.",
        "mean([1, NA, 5])",
        &[X],
        Role::Summary(|inputs| location(inputs, Observations::mean)),
    ),
    function(
        "median",
        "The middle value.",
        "median([1, 2, 9])",
        &[X],
        Role::Summary(|inputs| location(inputs, Observations::median)),
    ),
    function(
        "sum",
        "The sum; of true/false, the number that are true.",
        "sum([1, 2, 3])",
        &[X],
        Role::Summary(|inputs| amount(inputs, Observations::sum)),
    ),
    function(
        "var",
        "The variance, with divisor n-1.",
        "var([1, 2, 6])",
        &[X],
        Role::Summary(|inputs| amount(inputs, Observations::variance)),
    ),
    function(
        "sd",
        "The standard deviation, with divisor n-1.",
        "sd([1, 2, 6])",
        &[X],
        Role::Summary(|inputs| amount(inputs, Observations::sd)),
    ),
    function(
        "min",
        "The least of all the values.",
        "min([4, 2], 3)",
        &[X, MORE],
        Role::Summary(|inputs| extreme(inputs, |(least, _)| least)),
    )
    .of_nature(Nature::Extreme { row_wise: "pmin" }),
    function(
        "max",
        "The greatest of all the values.",
        "max([4, 2], 3)",
        &[X, MORE],
        Role::Summary(|inputs| extreme(inputs, |(_, greatest)| greatest)),
    )
    .of_nature(Nature::Extreme { row_wise: "pmax" }),
    function(
        "quantile",
        "Quantiles, by R's default rule.",
        "quantile(seq(1, 9), [0.25, 0.75])",
        &[
            X,
            optional("p", Takes::Value, "shares from 0 to 1").or("[0, 0.25, 0.5, 0.75, 1]"),
        ],
        Role::Summary(quantile),
    ),
    function(
        "length",
        "The number of values that are not missing.",
        "length([1, NA, 5])",
        &[X],
        Role::Summary(length),
    ),
];

fn amount(inputs: &Inputs, summary: fn(&Observations) -> f64) -> Result<Vector> {
    numeric(&inputs.values[0])?;
    Ok(Vector::number(summary(&inputs.present(0))))
}

fn location(inputs: &Inputs, summary: fn(&Observations) -> f64) -> Result<Vector> {
    Ok(dated_like(&inputs.values[0], amount(inputs, summary)?))
}

/// The middle of some dates is a date.
fn dated_like(source: &Vector, result: Vector) -> Vector {
    if source.kind == Kind::Date {
        result.with_kind(Kind::Date)
    } else {
        result
    }
}

fn extreme(inputs: &Inputs, end: fn((f64, f64)) -> f64) -> Result<Vector> {
    let all = Vector::concat(inputs.values)?;
    let frequencies = inputs.concatenated_frequencies();
    let observations = Observations::new(all.values(), frequencies.as_deref(), |_| true);
    let value = end(observations.range());
    Ok(all.with_values(vec![value]).scalar(true))
}

fn quantile(inputs: &Inputs) -> Result<Vector> {
    let source = &inputs.values[0];
    numeric(source)?;
    let probabilities = numeric(&inputs.values[1])?;
    if !probabilities.iter().all(|p| (0.0..=1.0).contains(p)) {
        refuse!("a quantile's share must lie from 0 to 1"; "write 0.25 for the first quartile");
    }
    let quantiles = inputs.present(0).quantiles(probabilities);
    let result = Vector::numbers(quantiles).scalar(inputs.values[1].is_scalar);
    Ok(dated_like(source, result))
}

fn length(inputs: &Inputs) -> Result<Vector> {
    Ok(Vector::number(inputs.present(0).count()))
}
