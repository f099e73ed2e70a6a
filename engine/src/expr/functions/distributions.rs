//! Probabilities and quantiles, under R's names.

use super::declaration::{Function, Inputs, Role, function};
use super::gaps::Gaps;
use crate::error::Result;
use crate::expr::operators::{at_row, common_length, numeric};
use crate::expr::signature::{Param, Takes, named, optional, required};
use crate::numeric::distributions::{normal_quantile, normal_tail};
use crate::numeric::log_f::{LogF, Tails};
use crate::pulse::Pulse;
use crate::table::Vector;

const Q: Param = required("q", Takes::Rows, "a value; a missing one stays missing");
const P: Param = required(
    "p",
    Takes::Rows,
    "a probability; one that is missing, or not from 0 to 1, has no quantile",
);
const MEAN: Param = optional("mean", Takes::Rows, "the mean").or("0");
const SD: Param = optional("sd", Takes::Rows, "the standard deviation").or("1");
const DF: Param = required("df", Takes::Rows, "the degrees of freedom, above 0");
const DF1: Param = required("df1", Takes::Rows, "the numerator's degrees of freedom");
const DF2: Param = required("df2", Takes::Rows, "the denominator's degrees of freedom");
const LOWER_TAIL: Param = named(
    "lower.tail",
    Takes::Value,
    "false for the probability above, which keeps its digits when it is small",
)
.or("true");

pub const FUNCTIONS: &[Function] = &[
    function(
        "pnorm",
        "The probability that a normal variable is at most q.",
        "pnorm(130, mean=100, sd=15, lower.tail=false)",
        &[Q, MEAN, SD, LOWER_TAIL],
        Role::Each(|inputs| probabilities(inputs, normal_tails)),
    )
    .with_gaps(Gaps::Spread),
    function(
        "qnorm",
        "The normal distribution's quantile.",
        "qnorm(0.975)",
        &[P, MEAN, SD, LOWER_TAIL],
        Role::Each(|inputs| quantiles(inputs, scaled_normal_quantile)),
    )
    .with_gaps(Gaps::Spread),
    function(
        "pt",
        "The probability that Student's t is at most q.",
        "2 * pt(-2.1, 30)",
        &[Q, DF, LOWER_TAIL],
        Role::Each(|inputs| probabilities(inputs, t_tails)),
    )
    .with_gaps(Gaps::Spread),
    function(
        "qt",
        "The quantile of Student's t.",
        "qt(0.975, 7)",
        &[P, DF, LOWER_TAIL],
        Role::Each(|inputs| quantiles(inputs, t_quantile)),
    )
    .with_gaps(Gaps::Spread),
    function(
        "pchisq",
        "The probability that chi-square is at most q.",
        "pchisq(7.8, 3, lower.tail=false)",
        &[Q, DF, LOWER_TAIL],
        Role::Each(|inputs| probabilities(inputs, chi_square_tails)),
    )
    .with_gaps(Gaps::Spread),
    function(
        "qchisq",
        "The quantile of chi-square.",
        "qchisq(0.95, 3)",
        &[P, DF, LOWER_TAIL],
        Role::Each(|inputs| quantiles(inputs, chi_square_quantile)),
    )
    .with_gaps(Gaps::Spread),
    function(
        "pf",
        "The probability that F is at most q.",
        "pf(3.1, 3, 20, lower.tail=false)",
        &[Q, DF1, DF2, LOWER_TAIL],
        Role::Each(|inputs| probabilities(inputs, f_tails)),
    )
    .with_gaps(Gaps::Spread),
    function(
        "qf",
        "The quantile of F.",
        "qf(0.95, 3, 20)",
        &[P, DF1, DF2, LOWER_TAIL],
        Role::Each(|inputs| quantiles(inputs, f_quantile)),
    )
    .with_gaps(Gaps::Spread),
];

/// `tails_at` gives `None` for parameters that no distribution has.
fn probabilities<const N: usize>(
    inputs: &Inputs,
    tails_at: fn(f64, [f64; N]) -> Option<Tails>,
) -> Result<Vector> {
    let is_lower = inputs.values[N + 1].as_flag()?;
    for_each_row(inputs, |value, parameters| {
        let tails = tails_at(value, parameters)?;
        Some(if is_lower { tails.lower } else { tails.upper })
    })
}

fn quantiles<const N: usize>(
    inputs: &Inputs,
    quantile: fn(Tails, [f64; N]) -> Option<f64>,
) -> Result<Vector> {
    let is_lower = inputs.values[N + 1].as_flag()?;
    for_each_row(inputs, |probability, parameters| {
        if !(0.0..=1.0).contains(&probability) {
            return None;
        }
        let tails = Tails::from_lower(probability);
        quantile(if is_lower { tails } else { tails.swapped() }, parameters)
    })
}

/// `compute` takes a row's first argument and its `N` parameters, none of them missing.
fn for_each_row<const N: usize>(
    inputs: &Inputs,
    compute: impl Fn(f64, [f64; N]) -> Option<f64>,
) -> Result<Vector> {
    let arguments = &inputs.values[..=N];
    let columns = arguments.iter().map(numeric).collect::<Result<Vec<_>>>()?;
    let mut results = vec![f64::NAN; common_length(arguments)?];
    let mut pulse = Pulse::default();
    for (row, result) in results.iter_mut().enumerate() {
        pulse.step();
        if !columns.iter().any(|column| at_row(column, row).is_nan()) {
            let parameters = std::array::from_fn(|index| at_row(columns[index + 1], row));
            *result = compute(at_row(columns[0], row), parameters).unwrap_or(f64::NAN);
        }
    }
    let is_scalar = arguments.iter().all(|argument| argument.is_scalar);
    Ok(Vector::numbers(results).scalar(is_scalar))
}

fn normal_tails(value: f64, [mean, sd]: [f64; 2]) -> Option<Tails> {
    if sd == 0.0 {
        return Some(Tails::from_lower(f64::from(value >= mean)));
    }
    let z = (value - mean) / sd;
    (sd > 0.0).then(|| Tails {
        lower: normal_tail(-z),
        upper: normal_tail(z),
    })
}

fn scaled_normal_quantile(tails: Tails, [mean, sd]: [f64; 2]) -> Option<f64> {
    let lesser = tails.lower.min(tails.upper);
    let distance = if lesser == 0.0 {
        f64::INFINITY
    } else {
        sd * normal_quantile(lesser)
    };
    (sd >= 0.0).then(|| mean + distance.copysign(tails.lower - tails.upper))
}

/// The square of t is F with one degree of freedom in the numerator.
fn t_tails(t: f64, [df]: [f64; 1]) -> Option<Tails> {
    let both_sides = LogF::new(1.0, df)?.tails(2.0 * t.abs().ln()).upper;
    let tails = Tails::from_lower(both_sides / 2.0);
    Some(if t < 0.0 { tails } else { tails.swapped() })
}

fn t_quantile(tails: Tails, [df]: [f64; 1]) -> Option<f64> {
    let both_sides = Tails::from_lower(2.0 * tails.lower.min(tails.upper)).swapped();
    let size = (LogF::new(1.0, df)?.quantile(both_sides) / 2.0).exp();
    Some(size.copysign(tails.lower - tails.upper))
}

/// Chi-square over its degrees of freedom is F with infinitely many in the denominator.
fn chi_square_tails(value: f64, [df]: [f64; 1]) -> Option<Tails> {
    f_tails(value / df, [df, f64::INFINITY])
}

fn chi_square_quantile(tails: Tails, [df]: [f64; 1]) -> Option<f64> {
    Some(df * f_quantile(tails, [df, f64::INFINITY])?)
}

fn f_tails(f: f64, [numerator_df, denominator_df]: [f64; 2]) -> Option<Tails> {
    Some(LogF::new(numerator_df, denominator_df)?.tails(f.max(0.0).ln()))
}

fn f_quantile(tails: Tails, [numerator_df, denominator_df]: [f64; 2]) -> Option<f64> {
    let log_f = LogF::new(numerator_df, denominator_df)?.quantile(tails);
    Some(log_f.exp())
}
