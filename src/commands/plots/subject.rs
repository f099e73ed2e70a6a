//! Which figure a call to `plot` asks for.

use super::kind::PlotKind;
use super::{data, estimates, models};
use crate::analysis::overview::Association;
use crate::error::Result;
use crate::estimators::pca::Pca;
use crate::estimators::quantreg::QuantileProcess;
use crate::figures::{self, components, matrices};
use crate::model::Value;
use crate::report::figure::Figure;
use crate::session::Call;
use crate::syntax::{Expr, ExprKind};

pub fn figure(call: &mut Call) -> Result<Figure> {
    let mut figure = of_subjects(call)?;
    // Several panels may each have had the same to say.
    let mut said = foldhash::HashSet::default();
    figure.notes.retain(|note| said.insert(note.clone()));
    Ok(figure)
}

/// The first subject decides what is drawn.
fn of_subjects(call: &mut Call) -> Result<Figure> {
    let kind = PlotKind::of(call)?;
    // `plot m, Age, kind=effect` names a predictor, as `effects m, Age` does.
    let (predictors, subjects): (Vec<&Expr>, Vec<&Expr>) =
        call.many().into_iter().partition(|expr| {
            kind == PlotKind::Effect
                && matches!(expr.kind, ExprKind::Name(_))
                && !is_object(call, expr)
        });
    let Some((&first, others)) = subjects.split_first() else {
        if matches!(kind, PlotKind::Auto | PlotKind::Line | PlotKind::Bars)
            && call.has("x")
            && call.has("y")
        {
            let columns = ["x", "y"].map(|name| call.required(name));
            return data::pair(call, columns, kind);
        }
        let last = call.last_model_on_data()?;
        return models::figure(call, &[(None, last)], &predictors, kind);
    };
    if !kind.is_for_models() {
        if first.is_formula() {
            return data::scatters(call, &subjects, kind);
        }
        if !is_object(call, first) {
            return data::columns(call, &subjects, kind);
        }
    }
    let value = call.model_value(first)?;
    if let Some(figure) = of_result(call, first, &value, kind)? {
        return Ok(figure);
    }
    match value.plain() {
        Value::Model(model) => {
            let mut named_models = vec![(first.word().map(str::to_owned), model.clone())];
            for expr in others {
                named_models.push(call.named_model_from(expr)?);
            }
            models::figure(call, &named_models, &predictors, kind)
        }
        Value::Table(table) if kind == PlotKind::Bars => data::bars_of(call, table),
        Value::Table(table) => {
            forbid_on_result(call, kind, "on a table's scatter matrix")?;
            data::scatter_matrix(table)
        }
        Value::Vector(_) | Value::Nothing if !kind.is_for_models() => {
            data::columns(call, &subjects, kind)
        }
        other => {
            let error = error!("plot cannot draw {} as kind={kind}", other.description();
                "see help plot");
            Err(error.at(&first.span))
        }
    }
}

/// `None` unless the value is a command's result that has a figure of its own.
fn of_result(
    call: &mut Call,
    expr: &Expr,
    value: &Value,
    kind: PlotKind,
) -> Result<Option<Figure>> {
    let figure = if let Some(association) = value.source::<Association>() {
        forbid_on_result(call, kind, "on a heat map")?;
        call.forbid(&["curve"], "on a heat map")?;
        matrices::heat_map(association)
    } else if let Some(pca) = value.source::<Pca>() {
        forbid_on_result(call, kind, "on principal components")?;
        components::overview(pca, &call.context())
    } else if let Some(process) = value.source::<QuantileProcess>() {
        if kind == PlotKind::Fit {
            return models::fan(call, process).map(Some);
        }
        forbid_on_result(call, kind, "on several quantiles")?;
        figures::estimates::quantiles(process, &call.context())
    } else if let Some(table) = estimates::table_of(value) {
        estimates::figure(call, expr, value, &table, kind)
    } else {
        return Ok(None);
    };
    figure.map(Some)
}

/// A table, `corr()` or `pca()` has just one figure, and brings its own rows.
fn forbid_on_result(call: &Call, kind: PlotKind, reason: &str) -> Result<()> {
    if kind != PlotKind::Auto {
        call.forbid(&["kind"], reason)?;
    }
    call.forbid(&["by", "x", "y", "test", "overlay", "data"], reason)
}

/// A variable, a command's result or its table of estimates, which may be more than a column.
fn is_object(call: &Call, expr: &Expr) -> bool {
    if let ExprKind::Field(_, field) = &expr.kind {
        return field == "coef" || field == "random";
    }
    match expr.as_call() {
        Some((name, _)) => call.session.command(name).is_some(),
        None => expr.word().is_some_and(|name| call.names_an_object(name)),
    }
}
