//! Functions of numbers.

use super::declaration::{Digested, Function, Inputs, MORE, Nature, Role, X, function};
use super::gaps::Gaps;
use super::observations::Observations;
use super::summaries::numbers_observed;
use crate::error::Result;
use crate::expr::operators::{absolute, in_one_order, map_numbers, unless_missing, zipped};
use crate::expr::signature::{Takes, optional};
use crate::table::{Type, Vector};
use std::f64::consts::E;

/// Ten to a higher power than this would soon overflow.
const MAX_DIGITS: f64 = 300.0;

/// From here up every double is a whole number, so there is nothing to round.
const ALWAYS_WHOLE: f64 = 1e16;

const fn maths(
    name: &'static str,
    summary: &'static str,
    example: &'static str,
    run: fn(f64) -> f64,
) -> Function {
    function(name, summary, example, &[X], Role::Maths(run))
}

pub const FUNCTIONS: &[Function] = &[
    maths("log", "The natural logarithm.", "log(10)", libm::log)
        .of_nature(Nature::Logarithm { base: E })
        .undone_by(f64::exp),
    maths("log2", "The logarithm to base 2.", "log2(8)", libm::log2)
        .of_nature(Nature::Logarithm { base: 2.0 })
        .undone_by(f64::exp2),
    maths(
        "log10",
        "The logarithm to base 10.",
        "log10(1000)",
        libm::log10,
    )
    .of_nature(Nature::Logarithm { base: 10.0 })
    .undone_by(libm::exp10),
    maths(
        "log1p",
        "log(1 + x), which allows zeros.",
        "log1p([0, 9])",
        libm::log1p,
    )
    .undone_by(f64::exp_m1),
    maths("exp", "e to the power x.", "exp(1)", libm::exp),
    maths("sqrt", "The square root.", "sqrt(2)", f64::sqrt)
        .of_nature(Nature::SquareRoot)
        .undone_by(square_of_root),
    function(
        "abs",
        "The absolute value.",
        "abs(-3)",
        &[X],
        Role::Each(|inputs| absolute(&inputs.values[0])),
    )
    .with_gaps(Gaps::Spread),
    maths(
        "sin",
        "The sine of an angle in radians.",
        "sin(pi / 2)",
        libm::sin,
    ),
    maths(
        "cos",
        "The cosine of an angle in radians.",
        "cos(pi)",
        libm::cos,
    ),
    maths(
        "tan",
        "The tangent of an angle in radians.",
        "tan(pi / 4)",
        libm::tan,
    ),
    maths(
        "floor",
        "The whole number at or below x.",
        "floor(2.7)",
        f64::floor,
    )
    .of_nature(Nature::Stepwise),
    maths(
        "ceil",
        "The whole number at or above x.",
        "ceil(2.1)",
        f64::ceil,
    )
    .of_nature(Nature::Stepwise),
    function(
        "round",
        "Rounds, with halves going to the even digit as in R and Python.",
        "round(pi, 2)",
        &[
            X,
            optional(
                "digits",
                Takes::Value,
                "decimals to keep; -2 rounds to hundreds",
            )
            .or("0"),
        ],
        Role::Each(round),
    )
    .of_nature(Nature::Stepwise)
    .with_gaps(Gaps::Spread),
    function(
        "pmin",
        "The least of the values in each row; missing if any of them is.",
        "pmin([1, 5, NA], 3)",
        &[X, MORE],
        Role::Each(|inputs| row_extreme(inputs, f64::min)),
    )
    .with_gaps(Gaps::Spread),
    function(
        "pmax",
        "The greatest of the values in each row; missing if any of them is.",
        "pmax([1, 5, NA], 3)",
        &[X, MORE],
        Role::Each(|inputs| row_extreme(inputs, f64::max)),
    )
    .with_gaps(Gaps::Spread),
    function(
        "I",
        "Arithmetic inside a formula, where + - * / ^ would otherwise combine terms.",
        "load auto\nmpg ~ horsepower + I(horsepower^2)",
        &[X],
        Role::Each(|inputs| Ok(inputs.values[0].clone())),
    )
    .of_nature(Nature::Identity)
    .with_gaps(Gaps::Spread),
    function(
        "center",
        "Subtracts the mean.",
        "center([1, 2, 6])",
        &[X],
        Role::Learnt {
            learn: |inputs| learn_scale(inputs, |_| 1.0),
            apply: rescale,
        },
    )
    .digested(Digested::FiniteSums(|of| rescaling(of.sums.mean, 1.0)))
    .of_nature(Nature::Rescaling)
    .with_gaps(Gaps::Spread),
    function(
        "scale",
        "Subtracts the mean and divides by the standard deviation (divisor n-1), as R does.",
        "scale([1, 2, 6])",
        &[X],
        Role::Learnt {
            learn: |inputs| learn_scale(inputs, Observations::sd),
            apply: rescale,
        },
    )
    .digested(Digested::FiniteSums(|of| {
        rescaling(of.sums.mean, of.sums.sd())
    }))
    .of_nature(Nature::Rescaling)
    .with_gaps(Gaps::Spread),
    function(
        "standardize",
        "Subtracts the mean and divides by the standard deviation (divisor n), as patsy does.",
        "standardize([1, 2, 6])",
        &[X],
        Role::Learnt {
            learn: |inputs| learn_scale(inputs, Observations::population_sd),
            apply: rescale,
        },
    )
    .digested(Digested::FiniteSums(|of| {
        rescaling(of.sums.mean, of.sums.population_sd())
    }))
    .of_nature(Nature::Rescaling)
    .with_gaps(Gaps::Spread),
];

/// A fitted root may be negative, where the nearest possible response is zero.
fn square_of_root(root: f64) -> f64 {
    if root < 0.0 { 0.0 } else { root * root }
}

fn round(inputs: &Inputs) -> Result<Vector> {
    let digits = inputs.values[1].as_number()?.round();
    if digits >= 0.0 && inputs.values[0].column_type() == Type::Whole {
        return Ok(inputs.values[0].clone());
    }
    let power = libm::pow(10.0, digits.abs().min(MAX_DIGITS));
    map_numbers(&inputs.values[0], |value| {
        if digits < 0.0 {
            (value / power).round_ties_even() * power
        } else if (value * power).abs() < ALWAYS_WHOLE {
            (value * power).round_ties_even() / power
        } else {
            value
        }
    })
}

fn row_extreme(inputs: &Inputs, choose: fn(f64, f64) -> f64) -> Result<Vector> {
    let sides = in_one_order(inputs.values)?;
    let mut extreme = sides[0].clone();
    for side in &sides[1..] {
        let is_scalar = extreme.is_scalar && side.is_scalar;
        let chosen = zipped(&extreme, side, unless_missing(choose))?;
        extreme = side.with_values(chosen).scalar(is_scalar);
    }
    Ok(extreme)
}

/// The centre and the scale of the finite values.
fn learn_scale(inputs: &Inputs, scale_of: fn(&Observations) -> f64) -> Result<Vector> {
    let observations = numbers_observed(inputs, f64::is_finite)?;
    rescaling(observations.mean(), scale_of(&observations))
}

fn rescaling(centre: f64, scale: f64) -> Result<Vector> {
    if scale.is_nan() || scale <= 0.0 {
        refuse!("this does not vary, so it cannot be scaled"; "leave it out");
    }
    Ok(Vector::numbers([centre, scale]))
}

fn rescale(inputs: &Inputs, learnt: &Vector) -> Result<Vector> {
    let centre = learnt.values()[0];
    let scale = learnt.values()[1];
    map_numbers(&inputs.values[0], |value| (value - centre) / scale)
}
