//! Least squares, and looking at a formula.

use super::declare::{command, scanning};
use super::fitting::{fit, spec_for};
use super::params::{DATA, FORMULA, MODEL, REFIT};
use super::roles::{CLUSTER, FREQ, HAC_ORDER, LAGS, LEVEL, SE, VARIANCE, WEIGHTS};
use crate::analysis::overview;
use crate::error::Result;
use crate::estimators::gam::admit_smooths;
use crate::estimators::iv::Iv;
use crate::estimators::mixed::admit_random_effects;
use crate::estimators::ols::Ols;
use crate::expr::signature::Param;
use crate::formula::{Coding, Recipe};
use crate::model::{Spec, Value};
use crate::numeric::columns::Columns;
use crate::session::{Call, Command, Subject, as_model};
use crate::table::{Rows, Table, Vector};
use std::sync::Arc;

const PARAMS: &[Param] = &[
    FORMULA, WEIGHTS, VARIANCE, FREQ, SE, LAGS, HAC_ORDER, CLUSTER, LEVEL, DATA,
];

pub const COMMANDS: &[Command] = &[
    Command {
        fits_bare_formulas: true,
        scans: true,
        ..command(
            "ols",
            "Fits by least squares, as a bare formula does.",
            "load credit\nols Balance ~ Rating + Income + Student, se=hc3",
            PARAMS,
            ols,
        )
    },
    scanning(command(
        "wls",
        "Weighted least squares, with weights given or estimated.",
        "load auto\nwls mpg ~ weight, variance = ~ weight",
        PARAMS,
        wls,
    )),
    scanning(command(
        "summary",
        "Shows a model's summary.",
        "load credit\nm = Balance ~ Rating\nsummary m",
        &[MODEL, REFIT],
        summary,
    )),
    scanning(command(
        "terms",
        "Lists a formula's terms, less the intercept.",
        "load credit\nterms Balance ~ (Age + Cards + Student)^2",
        &[FORMULA, DATA],
        terms,
    )),
    command(
        "design",
        "A formula's design matrix, as a table.",
        "load credit\ndesign Balance ~ Income * Student",
        &[FORMULA, DATA],
        design,
    ),
];

fn least_squares_spec(call: &mut Call, subject: &Subject) -> Result<Spec> {
    let formula = &subject.formula;
    if formula.terms.is_empty() && !formula.intercept && formula.offsets.is_empty() {
        refuse!("the model has nothing to fit"; "add a term, or keep the intercept: y ~ 1");
    }
    spec_for(call, subject, Arc::new(Ols))
}

fn ols(call: &mut Call) -> Result<Value> {
    let subject = call.subject()?;
    let mut spec = least_squares_spec(call, &subject)?;
    if call.is_bare_formula() {
        admit_random_effects(&mut spec);
        admit_smooths(&mut spec);
        if spec.formula.parts.instruments.is_some() {
            spec.estimator = Arc::new(Iv);
        }
    }
    fit(call, &subject, &spec)
}

fn wls(call: &mut Call) -> Result<Value> {
    let subject = call.subject()?;
    let spec = least_squares_spec(call, &subject)?;
    if spec.roles.weights.is_none() {
        refuse!("wls needs to know the weights";
            "give weights=1 / x, or variance = ~ x to estimate them");
    }
    fit(call, &subject, &spec)
}

fn summary(call: &mut Call) -> Result<Value> {
    let value = match call.given("model") {
        Some(expr) => call.model_value(expr)?,
        None => Value::Model(call.last_model_on_data()?),
    };
    let context = call.context();
    match &value {
        Value::Table(table) => overview::describe(table, &context),
        Value::Vector(list) if !list.is_scalar => {
            let name = call.required("model").to_string();
            overview::describe(&Table::new([(name, list.clone())])?, &context)
        }
        Value::Shown(_) => Ok(value),
        _ => {
            let report = as_model(&value)?.summary(&context)?;
            // Wrapped, so that looking at an older model does not make it the last one.
            Ok(value.shown_as(report))
        }
    }
}

fn terms(call: &mut Call) -> Result<Value> {
    let labels = match call.given("formula") {
        Some(expr) if expr.is_formula() => call.bind_formula(expr)?.0.term_labels(),
        Some(expr) => call.model_from(expr)?.formula().term_labels(),
        None => call.last_model_on_data()?.formula().term_labels(),
    };
    Ok(Vector::texts(labels).into())
}

/// Of a model, on the rows that it uses and with what its frequencies teach.
fn design(call: &mut Call) -> Result<Value> {
    let subject = call.subject()?;
    let context = call.context();
    subject.formula.forbid_parts("design")?;
    let roles = subject.source.map(|source| source.spec.roles.clone());
    let all_rows = Rows::all(&subject.table);
    let usable = roles
        .unwrap_or_default()
        .usable_rows(&subject.formula, &all_rows, &context)?;
    let rows = usable.rows;
    let recipe = Recipe::learn(&subject.formula, &rows, Coding::Contrasts, &context)?;
    let matrix = recipe.apply(&rows, &context)?.whole()?;
    let mut columns = Vec::new();
    for slot in recipe.coefficient_slots() {
        // Slot 0 is the intercept, which the matrix does not hold.
        let column = match slot {
            0 => Vector::numbers(vec![1.0; rows.len()]),
            _ => Vector::numbers(matrix.column(slot - 1).iter().copied()),
        };
        columns.push((recipe.labels[slot].clone(), column));
    }
    call.session.receipt(usable.dropped.note().as_slice());
    Ok(Table::with_unique_names(columns)?.named("design").into())
}
