//! Sequences and random numbers.

use super::convert::{self, count_from, not_negative};
use super::declare::command;
use crate::context::require_length;
use crate::error::Result;
use crate::expr::numeric;
use crate::expr::signature::{Param, Takes, named, optional, required};
use crate::model::Value;
use crate::numeric::random::Random;
use crate::numeric::stats::linspace;
use crate::session::{Call, Command};
use crate::table::Vector;

const COUNT: Param = optional(
    "n",
    Takes::Value,
    "how many; by default one for each row of the table",
);

pub const COMMANDS: &[Command] = &[
    command(
        "seq",
        "Evenly spaced numbers or dates, both ends included.",
        "seq(0, 1, by=0.25)",
        &[
            required("from", Takes::Value, "the first"),
            required("to", Takes::Value, "the last"),
            optional("by", Takes::Value, "the step; by default 1 or -1"),
            named("length", Takes::Value, "how many, in place of the step"),
        ],
        sequence,
    ),
    command(
        "normal",
        "Random numbers from a normal distribution.",
        "normal(3, mean=10, sd=2)",
        &[
            COUNT,
            optional("mean", Takes::Value, "one, or one for each").or("0"),
            optional("sd", Takes::Value, "one, or one for each").or("1"),
        ],
        normal,
    ),
    command(
        "uniform",
        "Random numbers from a uniform distribution.",
        "uniform(3, min=-1, max=1)",
        &[
            COUNT,
            optional("min", Takes::Value, "one, or one for each").or("0"),
            optional("max", Takes::Value, "one, or one for each").or("1"),
        ],
        uniform,
    ),
    command(
        "seed",
        "Restarts the random stream, which starts from seed 1.",
        "seed 42\nnormal(2)",
        &[required("seed", Takes::Value, "a whole number")],
        seed,
    ),
];

/// An end that rounding leaves this share of a step out of reach is still included.
const END_TOLERANCE: f64 = 1e-9;
/// More decimals than anyone types in a step.
const MAX_DECIMALS: i32 = 9;
/// A few hundred rounding errors: a scaled decimal this near, relatively, is the whole number.
const WHOLE_TOLERANCE: f64 = 1e-13;
/// Beyond it, `WHOLE_TOLERANCE` would pass any number as whole.
const MAX_SCALED_START: f64 = 1e14;
/// Whole numbers are exact up to 2⁵³, which is a little more.
const MAX_SCALED_END: f64 = 1e15;

fn sequence(call: &mut Call) -> Result<Value> {
    let (from, first) = call.get("from", |from| Ok((end_of_sequence(from)?, from.clone())))?;
    let to = call.get("to", end_of_sequence)?;
    let typed_like_first = |values| first.with_values(values).scalar(false).into();
    if let Some(length) = call.optional("length", count_from(0))? {
        call.forbid(&["by"], "beside length=")?;
        require_length(length as f64, 1, "this sequence")?;
        return Ok(typed_like_first(linspace(from, to, length)));
    }
    let unit_step = if to < from { -1.0 } else { 1.0 };
    let step = call.optional("by", Vector::as_number)?.unwrap_or(unit_step);
    Ok(typed_like_first(stepped(from, to, step)?))
}

fn end_of_sequence(end: &Vector) -> Result<f64> {
    if end.has_long_wholes() {
        refuse!("seq would lose digits of {}", end.description();
            "count from 0 and add the start: start + seq(0, 9)");
    }
    end.as_number()
}

fn stepped(from: f64, to: f64, step: f64) -> Result<Vec<f64>> {
    let steps = (to - from) / step;
    if steps.is_nan() || steps < 0.0 || step == 0.0 {
        refuse!("steps of {step} never lead from {from} to {to}";
            "give by= the sign of the direction");
    }
    let length = require_length((steps + END_TOLERANCE).floor() + 1.0, 1, "this sequence")?;
    let indices = (0..length).map(|index| index as f64);
    let Some(scale) = decimal_scale(from, to, step) else {
        return Ok(indices.map(|index| from + step * index).collect());
    };
    // Counting in whole tenths or hundredths makes 0.3 the same number as a typed 0.3.
    let whole_from = (from * scale).round();
    let whole_step = (step * scale).round();
    let values = indices.map(|index| (whole_from + whole_step * index) / scale);
    Ok(values.collect())
}

/// The least power of ten that makes every value of the sequence an exact whole number.
fn decimal_scale(from: f64, to: f64, step: f64) -> Option<f64> {
    let mut scales = (0..=MAX_DECIMALS).map(|decimals| 10f64.powi(decimals));
    scales.find(|scale| {
        is_whole(from * scale) && is_whole(step * scale) && (to * scale).abs() < MAX_SCALED_END
    })
}

fn is_whole(value: f64) -> bool {
    value.abs() < MAX_SCALED_START && (value - value.round()).abs() <= WHOLE_TOLERANCE * value.abs()
}

fn normal(call: &mut Call) -> Result<Value> {
    call.get("sd", require_none_negative)?;
    draw(call, ["mean", "sd"], |random, mean, sd| {
        mean + sd * random.normal()
    })
}

fn require_none_negative(values: &Vector) -> Result<()> {
    if let Some(&negative) = numeric(values)?.iter().find(|&&value| value < 0.0) {
        not_negative(&Vector::number(negative))?;
    }
    Ok(())
}

fn uniform(call: &mut Call) -> Result<Value> {
    draw(call, ["min", "max"], |random, low, high| {
        low + (high - low) * random.uniform()
    })
}

/// Draws from a distribution with two parameters, which have these names.
fn draw(
    call: &mut Call,
    [first_name, second_name]: [&str; 2],
    draw_one: fn(&mut Random, f64, f64) -> f64,
) -> Result<Value> {
    let count = match call.optional("n", count_from(0))? {
        Some(count) => require_length(count as f64, 1, "this list")?,
        None => call.table()?.height(),
    };
    let first = call.get(first_name, |values| one_or_each(values, count))?;
    let second = call.get(second_name, |values| one_or_each(values, count))?;
    let at = |values: &Vector, index: usize| values.nearest_values()[index.min(values.len() - 1)];
    let context = call.context();
    let random = &mut call.session.state.random;
    let mut values = Vec::with_capacity(count);
    for index in 0..count {
        context.checkpoint()?;
        values.push(draw_one(random, at(&first, index), at(&second, index)));
    }
    Ok(Vector::numbers(values).into())
}

fn one_or_each(values: &Vector, count: usize) -> Result<Vector> {
    numeric(values)?;
    if values.len() == 1 {
        Ok(values.clone())
    } else {
        values.stretched(count)
    }
}

fn seed(call: &mut Call) -> Result<Value> {
    let seed = call.get("seed", convert::seed)?;
    call.session.state.seed = seed;
    call.session.state.random = Random::new(seed);
    Ok(Value::Nothing)
}
