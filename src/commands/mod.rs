//! The commands, one file per family. An entry binds its arguments and calls the layers above.

mod choosing;
mod estimators;
mod files;
mod help;
mod least_squares;
mod lists;
mod plots;
mod questions;
mod session;
mod shrinking;
mod verbs;
mod views;

pub use help::{TOPICS, reference};

use crate::error::Result;
use crate::expr::signature::{Param, Takes, named, optional, signature};
use crate::model::Value;
use crate::session::{Call, Command, Effect, Section};
use crate::table::Vector;

pub static FAMILIES: [Section; 11] = [
    ("Files", files::COMMANDS),
    ("Changing a table", verbs::COMMANDS),
    ("Looking at a table", views::COMMANDS),
    ("Lists and simulation", lists::COMMANDS),
    ("Least squares", least_squares::COMMANDS),
    ("Questions to a model", questions::COMMANDS),
    ("Choosing a model", choosing::COMMANDS),
    ("Shrinking", shrinking::COMMANDS),
    ("Other estimators", estimators::COMMANDS),
    ("Figures", plots::COMMANDS),
    ("Session", session::COMMANDS),
];

type Run = fn(&mut Call) -> Result<Value>;

const fn command(
    name: &'static str,
    summary: &'static str,
    example: &'static str,
    params: &'static [Param],
    run: Run,
) -> Command {
    Command {
        signature: signature(name, summary, example, params),
        effect: Effect::Show,
        run,
    }
}

/// A command whose table becomes the current one.
const fn verb(
    name: &'static str,
    summary: &'static str,
    example: &'static str,
    params: &'static [Param],
    run: Run,
) -> Command {
    Command {
        effect: Effect::Use,
        ..command(name, summary, example, params, run)
    }
}

const DATA: Param = named(
    "data",
    Takes::Table,
    "the table; by default the current one",
);
const FORMULA: Param = optional(
    "formula",
    Takes::Formula,
    "a formula, or a model whose formula and table to take; by default the last model",
);
const MODEL: Param = optional(
    "model",
    Takes::Model,
    "a model, or a formula to fit by least squares; by default the last model",
);
const LEVEL: Param = named("level", Takes::Value, "the confidence level of intervals").or("0.95");

/// A number strictly between 0 and 1.
fn share(vector: &Vector) -> Result<f64> {
    match vector.as_number()? {
        value if value > 0.0 && value < 1.0 => Ok(value),
        value => refuse!("{value} is not between 0 and 1"; "write a share, such as 0.9 for 90%"),
    }
}

fn not_negative(vector: &Vector) -> Result<f64> {
    match vector.as_number()? {
        value if value >= 0.0 => Ok(value),
        value => refuse!("{value} is negative"; "give zero or more"),
    }
}

fn count_from(least: usize) -> impl Fn(&Vector) -> Result<usize> {
    move |vector| vector.as_count(least)
}
