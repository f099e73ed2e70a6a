//! `tune`, which evaluates a call once for each combination of values.

use super::params::validation;
use crate::context::Progress;
use crate::error::{Located, Result};
use crate::estimators::tune::{Tune, describe_settings};
use crate::model::{Model, Spec, Value};
use crate::session::{Call, Session, as_model};
use crate::syntax::{Argument, Expr, ExprKind};
use crate::table::{Rows, Table, verbs};
use std::sync::Arc;

/// Each is fitted in every fold, so more would not finish.
const MAX_CANDIDATES: f64 = 10_000.0;
/// Models on more rows than this in all are not kept, but fitted again when their turn comes.
const MAX_ROWS_KEPT: usize = 5_000_000;

struct Candidates {
    specs: Vec<Spec>,
    /// The models of the first so many.
    fitted: Vec<Arc<dyn Model>>,
    /// The table that they share.
    table: Table,
}

pub fn tune(call: &mut Call) -> Result<Value> {
    let typed = call.required("call");
    let expr = with_options(call, typed)?;
    let settings = combinations(call)?;
    if settings.height() == 1 {
        call.forbid(&["rule"], "on a single candidate")?;
    }
    let table = call.table_at_hand()?;
    let candidates = call.session.with_table(table.as_ref(), |session| {
        fit_candidates(session, &expr, &settings, typed)
    })?;
    if table.is_some_and(|table| !table.is(&candidates.table)) {
        call.forbid(&["data"], "where the call has a table of its own")?;
    }
    let formula = candidates.specs[0].formula.clone();
    let tune = Arc::new(Tune {
        settings,
        candidates: candidates.specs,
        validation: validation(call, &candidates.table)?,
        call: typed.to_string(),
    });
    let spec = Spec {
        formula,
        estimator: tune.clone(),
    };
    let model = tune.choose(&spec, &Rows::all(&candidates.table), candidates.fitted)?;
    Ok(Value::Model(model))
}

/// The call with each name that it does not mention passed as an option.
fn with_options(call: &Call, typed: &Expr) -> Result<Expr> {
    let mut expr = typed.ungrouped().clone();
    for (name, values) in call.pairs() {
        if !mentions(typed, name) {
            add_option(call.session, &mut expr, name, values).at(&values.span)?;
        }
    }
    Ok(expr)
}

fn mentions(expr: &Expr, name: &str) -> bool {
    match &expr.kind {
        ExprKind::Name(word) => word == name,
        _ => expr.children().iter().any(|child| mentions(child, name)),
    }
}

/// Adds `name=name`, placed where the values were typed.
fn add_option(session: &Session, expr: &mut Expr, name: &str, values: &Expr) -> Result<()> {
    let ExprKind::Call {
        name: callee,
        arguments,
        ..
    } = &mut expr.kind
    else {
        refuse!("the formula does not use {name}"; "write it in: tune y ~ poly(x, d), d=seq(1, 5)");
    };
    let command = session.command(callee);
    if !command.is_some_and(|command| command.signature.option_names().contains(&name)) {
        refuse!("{callee} neither uses {name} nor has an option of that name"; "see help {callee}");
    }
    arguments.push(Argument {
        name: Some(name.to_owned()),
        value: values.with_kind(ExprKind::Name(name.to_owned())),
        span: values.span.clone(),
    });
    Ok(())
}

/// A row for each candidate, and a column for each name.
fn combinations(call: &mut Call) -> Result<Table> {
    let mut lists = Vec::new();
    for (name, values) in call.pairs() {
        lists.push((name.to_owned(), call.vector_from(values)?));
    }
    let count: f64 = lists.iter().map(|(_, list)| list.len() as f64).product();
    if lists.is_empty() || !(1.0..=MAX_CANDIDATES).contains(&count) {
        refuse!("tune needs from 1 to {MAX_CANDIDATES} combinations of values";
            "write tune y ~ poly(x, d), d=seq(1, 5)");
    }
    verbs::grid(&lists)
}

fn fit_candidates(
    session: &mut Session,
    expr: &Expr,
    settings: &Table,
    typed: &Expr,
) -> Result<Candidates> {
    let mut specs = Vec::new();
    let mut fitted = Vec::new();
    let mut shared_table = None;
    let progress = Progress::start("fitting candidates", settings.height());
    for index in 0..settings.height() {
        let model = fit_candidate(session, expr, settings, index).at(&typed.span)?;
        let table = &model.training().rows.table;
        if !table.is(shared_table.get_or_insert_with(|| table.clone())) {
            refuse!("each candidate has a table of its own, so they cannot share folds";
                "make the table first, and give it to tune as data=");
        }
        specs.push(model.spec().clone());
        if specs.len() * table.height() <= MAX_ROWS_KEPT {
            fitted.push(model);
        }
        progress.step()?;
    }
    Ok(Candidates {
        specs,
        fitted,
        table: shared_table.expect("there is at least one candidate"),
    })
}

fn fit_candidate(
    session: &mut Session,
    expr: &Expr,
    settings: &Table,
    index: usize,
) -> Result<Arc<dyn Model>> {
    let locals = settings
        .columns()
        .map(|(name, column)| (name.to_owned(), column.element(index).into()))
        .collect();
    session
        .with_locals(locals, |session| as_model(&session.evaluate(expr)?))
        .map_err(|error| error.within(format!("with {}", describe_settings(settings, index, 0))))
}
