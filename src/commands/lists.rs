//! Sequences and random numbers.

use super::{command, count_from, not_negative};
use crate::context::{checkpoint, require_length};
use crate::error::Result;
use crate::expr::numeric;
use crate::expr::signature::{Param, Takes, named, optional, required};
use crate::model::Value;
use crate::numeric::random::Random;
use crate::numeric::stats::linspace;
use crate::session::{Call, Command};
use crate::table::{Kind, Vector};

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
        |call| {
            call.get("sd", |spread| {
                numeric(spread)?
                    .iter()
                    .filter(|value| **value < 0.0)
                    .try_for_each(|&value| not_negative(&Vector::number(value)).map(drop))
            })?;
            draw(call, ["mean", "sd"], |random, mean, spread| {
                mean + spread * random.normal()
            })
        },
    ),
    command(
        "uniform",
        "Random numbers spread evenly over a range.",
        "uniform(3, min=-1, max=1)",
        &[
            COUNT,
            optional("min", Takes::Value, "one, or one for each").or("0"),
            optional("max", Takes::Value, "one, or one for each").or("1"),
        ],
        |call| {
            draw(call, ["min", "max"], |random, low, high| {
                low + (high - low) * random.uniform()
            })
        },
    ),
    command(
        "seed",
        "Restarts the random stream, which starts from seed 1.",
        "seed 42\nnormal(2)",
        &[required("seed", Takes::Value, "a whole number")],
        |call| {
            let seed = call.get("seed", count_from(0))? as u64;
            (call.session.state.seed, call.session.state.random) = (seed, Random::new(seed));
            Ok(Value::Nothing)
        },
    ),
];

fn sequence(call: &mut Call) -> Result<Value> {
    let ((from, kind), to) = (
        call.get("from", |from| Ok((from.as_number()?, from.kind.clone())))?,
        call.get("to", Vector::as_number)?,
    );
    if let Some(length) = call.optional("length", count_from(0))? {
        call.forbid(&["by"], "beside length=")?;
        return Ok(Vector::new(
            kind,
            linspace(from, to, require_length(length as f64, 1, "this sequence")?),
        )
        .into());
    }
    let step = call
        .optional("by", Vector::as_number)?
        .unwrap_or(if to < from { -1.0 } else { 1.0 });
    let steps = (to - from) / step;
    if steps.is_nan() || steps < 0.0 || step == 0.0 {
        refuse!("steps of {step} never lead from {from} to {to}"; "give by= the sign of the direction");
    }
    let length = require_length((steps + 1e-9).floor() + 1.0, 1, "this sequence")?;
    // Counting in whole tenths or hundredths makes 0.3 the same number as a typed 0.3.
    let is_whole =
        |value: f64| value.abs() < 1e14 && (value - value.round()).abs() <= 1e-13 * value.abs();
    let scale = (0..10).map(|power| 10f64.powi(power)).find(|scale| {
        is_whole(from * scale) && is_whole(step * scale) && (to * scale).abs() < 1e15
    });
    let value = |index: usize| {
        scale.map_or(from + step * index as f64, |scale| {
            ((from * scale).round() + (step * scale).round() * index as f64) / scale
        })
    };
    Ok(Vector::new(
        if kind == Kind::Date {
            kind
        } else {
            Kind::Number
        },
        (0..length).map(value).collect(),
    )
    .into())
}

fn draw(
    call: &mut Call,
    settings: [&str; 2],
    one: fn(&mut Random, f64, f64) -> f64,
) -> Result<Value> {
    let count = match call.optional("n", count_from(0))? {
        Some(count) => require_length(count as f64, 1, "this list")?,
        None => call.table()?.height(),
    };
    let mut setting = |name| {
        call.get(name, |values| {
            numeric(values).and(if values.len() == 1 {
                Ok(values.clone())
            } else {
                values.stretched(count)
            })
        })
    };
    let (first, second) = (setting(settings[0])?, setting(settings[1])?);
    let at = |values: &Vector, index: usize| values.values()[index.min(values.len() - 1)];
    let mut values = Vec::with_capacity(count);
    for index in 0..count {
        checkpoint()?;
        values.push(one(
            &mut call.session.state.random,
            at(&first, index),
            at(&second, index),
        ));
    }
    Ok(Vector::numbers(values).into())
}
