//! Least squares, and looking at a formula.

use super::declare::command;
use super::fitting::{fit, ols_settings};
use super::params::{DATA, FORMULA, LEVEL, MODEL};
use crate::analysis::overview;
use crate::error::Result;
use crate::expr::signature::{Param, Takes, choice, named};
use crate::formula::{Coding, Recipe};
use crate::model::Value;
use crate::numeric::columns::Columns;
use crate::session::{Call, Command, as_model};
use crate::table::{Rows, Table, Vector};

const PARAMS: &[Param] = &[
    FORMULA,
    named(
        "weights",
        Takes::Rows,
        "one over each row's variance; a row of weight zero is left out",
    ),
    named(
        "variance",
        Takes::Formula,
        "~ terms: estimates the weights, by regressing the log of the squared residuals on them",
    ),
    named(
        "freq",
        Takes::Rows,
        "how many observations each row stands for",
    ),
    choice(
        "se",
        &["classic", "hc0", "hc1", "hc2", "hc3", "hac"],
        "hc3 allows for unequal variance, and hac also for correlation over time",
    ),
    named("lags", Takes::Value, "for hac; by default 4 (n/100)^(2/9)"),
    named(
        "order",
        Takes::Rows,
        "for hac: the time, if the rows are not in its order",
    ),
    named(
        "cluster",
        Takes::Rows,
        "groups within which errors may be correlated",
    ),
    LEVEL,
    DATA,
];

pub const COMMANDS: &[Command] = &[
    Command {
        fits_bare_formulas: true,
        ..command(
            "ols",
            "Fits by least squares, as a bare formula does.",
            "load credit\nols Balance ~ Rating + Income + Student, se=hc3",
            PARAMS,
            ols,
        )
    },
    command(
        "wls",
        "Weighted least squares, with weights given or estimated.",
        "load auto\nwls mpg ~ weight, variance = ~ weight",
        PARAMS,
        wls,
    ),
    command(
        "summary",
        "Shows a model's summary.",
        "load credit\nm = Balance ~ Rating\nsummary m",
        &[MODEL, DATA],
        summary,
    ),
    command(
        "terms",
        "Lists a formula's terms, less the intercept.",
        "load credit\nterms Balance ~ (Age + Cards + Student)^2",
        &[FORMULA, DATA],
        terms,
    ),
    command(
        "design",
        "A formula's design matrix, as a table.",
        "load credit\ndesign Balance ~ Income * Student",
        &[FORMULA, DATA],
        design,
    ),
];

fn ols(call: &mut Call) -> Result<Value> {
    let (formula, table) = call.formula()?;
    if formula.terms.is_empty() && !formula.intercept && formula.offsets.is_empty() {
        refuse!("the model has nothing to fit"; "add a term, or keep the intercept: y ~ 1");
    }
    let estimator = ols_settings(call, &table)?;
    fit(call, formula, &table, estimator)
}

fn wls(call: &mut Call) -> Result<Value> {
    if !call.has("weights") && !call.has("variance") {
        refuse!("wls needs to know the weights";
            "give weights=1 / x, or variance = ~ x to estimate them");
    }
    ols(call)
}

fn summary(call: &mut Call) -> Result<Value> {
    let value = match call.given("model") {
        Some(expr) => call.model_value(expr)?,
        None => Value::Model(call.last_model()?),
    };
    match &value {
        Value::Table(table) => overview::describe(table),
        Value::Shown(_) => Ok(value),
        _ => {
            let report = as_model(&value)?.summary()?;
            // Wrapped, so that looking at an older model does not make it the last one.
            Ok(value.shown_as(report))
        }
    }
}

fn terms(call: &mut Call) -> Result<Value> {
    let (formula, _) = call.formula()?;
    Ok(Vector::texts(formula.term_labels()).into())
}

fn design(call: &mut Call) -> Result<Value> {
    let (formula, table) = call.formula()?;
    let (rows, dropped) = formula.complete_rows(&Rows::all(&table))?;
    let recipe = Recipe::learn(&formula, &rows, Coding::Contrasts)?;
    let matrix = recipe.apply(&rows)?.whole()?;
    let mut columns = Vec::new();
    for slot in recipe.coefficient_slots() {
        // Slot 0 is the intercept, which the matrix does not hold.
        let column = match slot {
            0 => Vector::numbers(vec![1.0; rows.len()]),
            _ => Vector::numbers(matrix.column(slot - 1).iter().copied()),
        };
        columns.push((recipe.labels[slot].clone(), column));
    }
    call.session.receipt(dropped.note().as_slice());
    Ok(Table::with_unique_names(columns)?.named("design").into())
}
