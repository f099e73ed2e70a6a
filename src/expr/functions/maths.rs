use super::{Function, Inputs, Role, X, function};
use crate::error::Result;
use crate::expr::operators::{map_numbers, numeric};
use crate::expr::signature::{Takes, optional};
use crate::numeric::stats;
use crate::table::Vector;

const fn maths(
    name: &'static str,
    summary: &'static str,
    example: &'static str,
    run: fn(f64) -> f64,
) -> Function {
    function(name, summary, example, &[X], Role::Maths(run))
}

pub const FUNCTIONS: &[Function] = &[
    maths("log", "The natural logarithm.", "log(10)", libm::log),
    maths("log2", "The logarithm to base 2.", "log2(8)", libm::log2),
    maths(
        "log10",
        "The logarithm to base 10.",
        "log10(1000)",
        libm::log10,
    ),
    maths(
        "log1p",
        "log(1 + x), which allows zeros.",
        "log1p([0, 9])",
        libm::log1p,
    ),
    maths("exp", "e to the power x.", "exp(1)", libm::exp),
    maths("sqrt", "The square root.", "sqrt(2)", f64::sqrt),
    maths("abs", "The size without the sign.", "abs(-3)", f64::abs),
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
    ),
    maths(
        "ceil",
        "The whole number at or above x.",
        "ceil(2.1)",
        f64::ceil,
    ),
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
    ),
    function(
        "I",
        "Arithmetic inside a formula, where + - * / ^ would otherwise combine terms.",
        "load auto\nmpg ~ horsepower + I(horsepower^2)",
        &[X],
        Role::Each(|inputs| Ok(inputs.values[0].clone())),
    ),
    function(
        "center",
        "Subtracts the mean.",
        "center([1, 2, 6])",
        &[X],
        Role::Learnt {
            learn: |inputs| learn_scale(inputs, |_| 1.0),
            apply: rescale,
        },
    ),
    function(
        "scale",
        "Subtracts the mean and divides by the n-1 deviation, as R does.",
        "scale([1, 2, 6])",
        &[X],
        Role::Learnt {
            learn: |inputs| learn_scale(inputs, |values| stats::variance(values).sqrt()),
            apply: rescale,
        },
    ),
    function(
        "standardize",
        "Subtracts the mean and divides by the n deviation, as patsy does.",
        "standardize([1, 2, 6])",
        &[X],
        Role::Learnt {
            learn: |inputs| learn_scale(inputs, stats::population_sd),
            apply: rescale,
        },
    ),
];

fn round(inputs: &Inputs) -> Result<Vector> {
    let digits = inputs.values[1].as_number()?.round().clamp(-300.0, 300.0);
    let power = libm::pow(10.0, digits.abs());
    map_numbers(&inputs.values[0], |value| match value * power {
        _ if digits < 0.0 => (value / power).round_ties_even() * power,
        scaled if scaled.abs() < 1e16 => scaled.round_ties_even() / power,
        _ => value,
    })
}

fn learn_scale(inputs: &Inputs, spread: fn(&[f64]) -> f64) -> Result<Vector> {
    let values: Vec<f64> = numeric(&inputs.values[0])?
        .iter()
        .copied()
        .filter(|value| value.is_finite())
        .collect();
    match spread(&values) {
        spread if spread > 0.0 => Ok(Vector::numbers([stats::mean(&values), spread])),
        _ => refuse!("this does not vary, so it cannot be scaled"; "leave it out"),
    }
}

fn rescale(inputs: &Inputs, learnt: &Vector) -> Result<Vector> {
    let (mean, spread) = (learnt.values()[0], learnt.values()[1]);
    map_numbers(&inputs.values[0], |value| (value - mean) / spread)
}
