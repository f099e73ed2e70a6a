//! Figures: which one a call asks for, and the options that all of them take.

mod data;
mod finish;
mod kind;
mod models;
mod overlay;

use super::columns_asked::numeric_columns;
use super::declare::command;
use super::params::DATA;
use crate::analysis::overview::Association;
use crate::error::Result;
use crate::estimators::pca::Pca;
use crate::estimators::quantreg::QuantileProcess;
use crate::expr::Scope;
use crate::expr::signature::{Param, Takes, choice, many, named};
use crate::figures::{components, estimates, relations};
use crate::model::Value;
use crate::report::figure::Figure;
use crate::session::{Call, Command};
use crate::syntax::Expr;
use finish::finish;
use kind::PlotKind;

const FILE: Param = named(
    "file",
    Takes::Path,
    "a .svg or .png file to write, in place of drawing here",
);
const TITLE: Param = named("title", Takes::Value, "text above the figure");

pub const COMMANDS: &[Command] = &[
    command(
        "plot",
        "Draws a formula's scatters, a column's distribution, corr(), pca() or a model's own \
         figure.",
        "load auto\nplot mpg ~ horsepower\nplot ols(mpg ~ poly(horsepower, 2)), kind=fit",
        &[
            many(
                "subject",
                Takes::Unevaluated,
                "a formula, columns, models or a result; by default the last model",
            ),
            choice(
                "kind",
                &[
                    "auto", "hist", "density", "box", "line", "fit", "surface", "coef", "penalty",
                    "steps", "roc", "event",
                ],
                "hist, density and box are for columns, line for a formula, and the rest for \
                 models",
            ),
            named("by", Takes::Rows, "groups to tell apart"),
            named(
                "x",
                Takes::Column,
                "for fit and surface: the predictor on the x axis; for event, the time",
            ),
            named(
                "y",
                Takes::Column,
                "for surface, the second predictor; for a search, a column of its results",
            ),
            named(
                "test",
                Takes::Table,
                "held-out rows: for fit, to show too; for roc, in place of the model's own",
            ),
            named(
                "curve",
                Takes::Unevaluated,
                "a reference line, in x: 3 - 2 * x",
            ),
            named("overlay", Takes::Value, "one panel in place of several").or("false"),
            TITLE,
            named("xlabel", Takes::Value, "text under the x axis"),
            named("ylabel", Takes::Value, "text beside the y axis"),
            named("xlim", Takes::Value, "[low, high]"),
            named("ylim", Takes::Value, "[low, high]"),
            FILE,
            DATA,
        ],
        plot,
    ),
    command(
        "pairs",
        "A matrix of scatters, with each column's histogram on the diagonal.",
        "load auto\npairs mpg, horsepower, weight",
        &[
            many(
                "column",
                Takes::Rows,
                "up to 8; by default all numeric columns",
            ),
            TITLE,
            FILE,
            DATA,
        ],
        pairs,
    ),
];

fn plot(call: &mut Call) -> Result<Value> {
    let figure = subject_figure(call)?;
    finish(call, figure)
}

fn pairs(call: &mut Call) -> Result<Value> {
    let figure = data::scatter_matrix(&numeric_columns(call, 2)?)?;
    finish(call, figure)
}

/// The first subject decides what is drawn.
fn subject_figure(call: &mut Call) -> Result<Figure> {
    let subjects = call.many();
    let kind = PlotKind::of(call)?;
    let Some((&first, others)) = subjects.split_first() else {
        let last = call.last_model_on_data()?;
        return models::figure(call, &[(None, last)], kind);
    };
    if !kind.is_for_models() {
        if first.is_formula() {
            return data::scatters(call, &subjects, kind);
        }
        if !is_object(call, first) {
            return data::distributions(call, &subjects, kind);
        }
    }
    let value = call.model_value(first)?;
    if let Some(association) = value.source::<Association>() {
        forbid_on_result(call, kind, "on a heat map")?;
        call.forbid(&["curve"], "on a heat map")?;
        return relations::heat_map(association);
    }
    if let Some(pca) = value.source::<Pca>() {
        forbid_on_result(call, kind, "on principal components")?;
        return components::overview(pca, &call.context());
    }
    if let Some(process) = value.source::<QuantileProcess>() {
        forbid_on_result(call, kind, "on several quantiles")?;
        return estimates::quantiles(process, &call.context());
    }
    match value.plain() {
        Value::Model(model) => {
            let mut named_models = vec![(first.word().map(str::to_owned), model.clone())];
            for expr in others {
                named_models.push(call.named_model_from(expr)?);
            }
            models::figure(call, &named_models, kind)
        }
        Value::Table(table) => {
            forbid_on_result(call, kind, "on a table's scatter matrix")?;
            data::scatter_matrix(table)
        }
        Value::Vector(_) | Value::Nothing if !kind.is_for_models() => {
            data::distributions(call, &subjects, kind)
        }
        other => {
            let error = error!("plot cannot draw {} as kind={kind}", other.description();
                "see help plot");
            Err(error.at(&first.span))
        }
    }
}

/// A table, `corr()` or `pca()` has just one figure, and brings its own rows.
fn forbid_on_result(call: &Call, kind: PlotKind, reason: &str) -> Result<()> {
    if kind != PlotKind::Auto {
        call.forbid(&["kind"], reason)?;
    }
    call.forbid(&["by", "x", "y", "test", "overlay", "data"], reason)
}

/// A variable or a command's result, which may be more than a column.
fn is_object(call: &Call, expr: &Expr) -> bool {
    match expr.as_call() {
        Some((name, _)) => call.session.command(name).is_some(),
        None => expr
            .word()
            .is_some_and(|name| call.session.is_variable(name)),
    }
}
