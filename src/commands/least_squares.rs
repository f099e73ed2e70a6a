//! Least squares, and looking at a formula.

use super::{DATA, FORMULA, LEVEL, MODEL, command, count_from, share};
use crate::error::{Located, Result};
use crate::estimators::ols::{Errors, Ols, Weights};
use crate::expr::signature::{Param, Takes, choice, named};
use crate::formula::{Coding, Formula, Recipe};
use crate::model::{Estimator, Spec, Value};
use crate::numeric::columns::Columns;
use crate::session::{Call, Command};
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
    command(
        "ols",
        "Fits by least squares, as a bare formula does.",
        "load credit\nols Balance ~ Rating + Income + Student, se=hc3",
        PARAMS,
        least_squares,
    ),
    command(
        "wls",
        "Weighted least squares, with weights given or estimated.",
        "load auto\nwls mpg ~ weight, variance = ~ weight",
        PARAMS,
        |call| {
            if call.given("weights").is_none() && call.given("variance").is_none() {
                refuse!("wls needs to know the weights"; "give weights=1 / x, or variance = ~ x to estimate them");
            }
            least_squares(call)
        },
    ),
    command(
        "summary",
        "Shows a model's summary.",
        "load credit\nm = Balance ~ Rating\nsummary m",
        &[MODEL, DATA],
        |call| {
            let value = match call.given("model") {
                Some(expr) => call.model_value(expr)?,
                None => Value::Model(call.last_model()?),
            };
            match value {
                Value::Table(table) => crate::analysis::overview::describe(&table),
                // Wrapped, so that looking at an older model does not make it the last one.
                Value::Model(ref model) => Ok(value.clone().shown_as(model.summary()?)),
                Value::Shown(_) => Ok(value),
                _ => crate::session::as_model(&value).map(Value::Model),
            }
        },
    ),
    command(
        "terms",
        "Lists a formula's terms, less the intercept.",
        "load credit\nterms Balance ~ (Age + Cards + Student)^2",
        &[FORMULA, DATA],
        |call| Ok(Vector::texts(call.formula()?.0.term_labels()).into()),
    ),
    command(
        "design",
        "A formula's design matrix, as a table.",
        "load credit\ndesign Balance ~ Income * Student",
        &[FORMULA, DATA],
        design,
    ),
];

/// Fits on the whole table.
pub fn fit(formula: Formula, table: &Table, estimator: impl Estimator) -> Result<Value> {
    Spec::new(formula, estimator)
        .fit(&Rows::all(table))
        .map(Value::Model)
}

/// The options of `ols` that a command declares.
pub fn settings(call: &mut Call, table: &Table) -> Result<Ols> {
    let weights = match call.given("variance") {
        Some(expr) => {
            call.forbid(&["weights"], "beside variance=, which estimates them")?;
            let variance = Formula::bind(expr, &mut call.session.binder(Some(table)), None)?;
            if variance.response.is_some() {
                return Err(error!("variance= takes terms only"; "write variance = ~ x"))
                    .at(&expr.span);
            }
            Some(Weights::Estimated(variance))
        }
        None => call.variable("weights", table)?.map(Weights::Given),
    };
    let errors = match (call.variable("cluster", table)?, call.choice("se")?) {
        (Some(groups), _) => call
            .forbid(&["se"], "beside cluster=")
            .map(|()| Errors::Cluster(groups))?,
        (_, "hac") => Errors::Hac {
            lags: call.optional("lags", count_from(0))?,
            order: call.variable("order", table)?,
        },
        (_, kind) => kind
            .strip_prefix("hc")
            .and_then(|number| number.parse().ok())
            .map_or(Errors::Classic, Errors::Robust),
    };
    if !matches!(errors, Errors::Hac { .. }) {
        call.forbid(&["lags", "order"], "without se=hac")?;
    }
    Ok(Ols {
        weights,
        frequencies: call.variable("freq", table)?,
        errors,
        level: call
            .optional("level", share)?
            .unwrap_or(Ols::default().level),
    })
}

fn least_squares(call: &mut Call) -> Result<Value> {
    let (formula, table) = call.formula()?;
    if formula.terms.is_empty() && !formula.intercept && formula.offsets.is_empty() {
        refuse!("the model has nothing to fit"; "add a term, or keep the intercept: y ~ 1");
    }
    let ols = settings(call, &table)?;
    fit(formula, &table, ols)
}

fn design(call: &mut Call) -> Result<Value> {
    let (formula, table) = call.formula()?;
    let (rows, dropped) = formula.complete_rows(&Rows::all(&table))?;
    let recipe = Recipe::learn(&formula, &rows, Coding::Contrasts)?;
    let matrix = recipe.apply(&rows)?.whole()?;
    let column = |slot: usize| match slot {
        0 => Vector::numbers(vec![1.0; rows.len()]),
        _ => Vector::numbers(matrix.column(slot - 1).iter().copied()),
    };
    call.session.receipt(dropped.note().as_slice());
    Ok(Table::with_unique_names(
        recipe
            .coefficient_slots()
            .map(|slot| (recipe.labels[slot].clone(), column(slot)))
            .collect(),
    )?
    .named("design")
    .into())
}
