//! `tune`, which evaluates a call once for each combination of values.

use super::params::{fold_plan, rule};
use super::roles::is_role;
use crate::context::Context;
use crate::error::{Located, Result};
use crate::estimators::tune::{Tune, describe_settings};
use crate::expr::signature::Matched;
use crate::model::{Fit, Spec, Value};
use crate::resample::Validation;
use crate::session::{Call, Session, as_model};
use crate::syntax::{Argument, Expr, ExprKind};
use crate::table::{Rows, Table, Vector, verbs};
use std::sync::Arc;

/// Each is fitted in every fold, so more would not finish.
const MAX_CANDIDATES: f64 = 10_000.0;
/// Models on more rows than this in all are not kept, but fitted again when their turn comes.
const MAX_ROWS_KEPT: usize = 5_000_000;
/// The local variable through which the call gets `data=`, which is then evaluated only once. The
/// backticks are part of its name, so that it hides none of the user's.
const DATA_VARIABLE: &str = "`data`";

/// `name=value`, as typed.
type Pair<'a> = (&'a str, &'a Expr);

/// The call, and what is the same each time that it is evaluated.
struct Template {
    expr: Expr,
    /// What was given as `data=`.
    data: Option<Table>,
    /// From before any candidate, each of which becomes the last model in its turn.
    last_model: Option<Arc<Fit>>,
}

struct Candidates {
    specs: Vec<Spec>,
    /// The models of the first so many.
    fitted: Vec<Arc<Fit>>,
    /// The table that they share.
    table: Table,
}

pub fn tune(call: &mut Call) -> Result<Value> {
    let context = call.context();
    let last_model = call.session.state.last_model.clone();
    let typed = call.required("call");
    let is_fixed = |&(name, _): &Pair| is_role(name) && !mentions(typed, name);
    let (roles, varied): (Vec<Pair>, Vec<Pair>) = call.pairs().into_iter().partition(is_fixed);
    let mut expr = with_options(call, typed, &roles, &varied)?;
    let settings = combinations(call, &varied)?;
    if settings.height() == 1 {
        call.forbid(&["rule"], "on a single candidate")?;
    }
    let data = call.optional_table("data")?;
    if let Some(place) = call.given("data") {
        pass_on_data(call.session, &mut expr, place)?;
    }
    let table = data.clone().or_else(|| call.session.state.table.clone());
    let template = Template {
        expr,
        data,
        last_model,
    };
    let candidates = call.session.with_table(table.as_ref(), |session| {
        fit_candidates(session, &template, &settings, &context)
    })?;
    if table.is_some_and(|table| !table.is(&candidates.table)) {
        call.forbid(&["data"], "where the call has a table of its own")?;
    }
    let tune = Tune {
        settings,
        candidates: candidates.specs,
        validation: Validation {
            plan: fold_plan(call, &candidates.table)?,
            rule: rule(call)?,
        },
        call: typed.to_string(),
    };
    call.require_all_read()?;
    let fit = tune.fit(&Rows::all(&candidates.table), &candidates.fitted, &context)?;
    Ok(fit.into())
}

/// Refuses a name that the call neither uses nor has as an option.
pub fn check_names(session: &Session, matched: &Matched) -> Result<()> {
    let Some(typed) = matched.given("call") else {
        return Ok(());
    };
    let mut expr = typed.ungrouped().clone();
    for &(name, values) in &matched.pairs {
        if !mentions(typed, name) {
            add_option(session, &mut expr, option(name, values.clone())).at(&values.span)?;
        }
    }
    Ok(())
}

/// The call with the roles as they were typed, and each other name that it does not mention passed
/// as an option.
fn with_options(call: &Call, typed: &Expr, roles: &[Pair], varied: &[Pair]) -> Result<Expr> {
    let mut expr = typed.ungrouped().clone();
    for &(name, value) in roles {
        call.mark_read(value);
        add_option(call.session, &mut expr, option(name, value.clone())).at(&value.span)?;
    }
    for &(name, values) in varied {
        if !mentions(typed, name) {
            let argument = option_from_variable(name, name, values);
            add_option(call.session, &mut expr, argument).at(&values.span)?;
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

fn add_option(session: &Session, expr: &mut Expr, argument: Argument) -> Result<()> {
    let name = argument.name.as_deref().unwrap_or_default();
    if let ExprKind::Name(variable) = &expr.kind
        && let Some(Ok(value)) = session.variable(variable)
        && let Ok(model) = as_model(&value)
    {
        refuse!("{variable} is fitted already, and tune needs a call that takes {name}=";
            "write tune {}({variable}), {name}=…", model.spec.name());
    }
    let ExprKind::Call {
        name: callee,
        arguments,
        ..
    } = &mut expr.kind
    else {
        if is_role(name) {
            refuse!("{name}= is an option of a command, and this is a bare formula";
                "write tune ols(y ~ poly(x, d)), d=seq(1, 5), {name}=…");
        }
        refuse!("the formula does not use {name}"; "write it in: tune y ~ poly(x, d), d=seq(1, 5)");
    };
    let command = session.command(callee);
    if !command.is_some_and(|command| command.signature.option_names().contains(&name)) {
        refuse!("{callee} neither uses {name} nor has an option of that name"; "see help {callee}");
    }
    arguments.push(argument);
    Ok(())
}

/// A model in the call would otherwise bring its own table, whatever the current one is.
fn pass_on_data(session: &Session, expr: &mut Expr, place: &Expr) -> Result<()> {
    if let ExprKind::Call {
        name, arguments, ..
    } = &mut expr.kind
        && let Some(command) = session.command(name)
        && command.signature.option_names().contains(&"data")
        && command.signature.sort(arguments)?.given("data").is_none()
    {
        arguments.push(option_from_variable("data", DATA_VARIABLE, place));
    }
    Ok(())
}

fn option(name: &str, value: Expr) -> Argument {
    Argument {
        name: Some(name.to_owned()),
        span: value.span.clone(),
        value,
    }
}

fn option_from_variable(name: &str, variable: &str, place: &Expr) -> Argument {
    option(name, place.with_kind(ExprKind::Name(variable.to_owned())))
}

/// A row for each candidate, and a column for each name.
fn combinations(call: &mut Call, varied: &[Pair]) -> Result<Table> {
    let mut lists: Vec<(String, Vector)> = Vec::new();
    for &(name, values) in varied {
        if lists.iter().any(|(earlier, _)| earlier == name) {
            let error = error!("{name}= is given twice"; "put all its values in one list");
            return Err(error.at(&values.span));
        }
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
    template: &Template,
    settings: &Table,
    context: &Context,
) -> Result<Candidates> {
    let mut specs = Vec::new();
    let mut fitted = Vec::new();
    let mut shared_table = None;
    let progress = context.start("fitting candidates", settings.height());
    for index in 0..settings.height() {
        let model = fit_candidate(session, template, settings, index).at(&template.expr.span)?;
        let table = &model.sample()?.rows.table;
        if !table.is(shared_table.get_or_insert_with(|| table.clone())) {
            refuse!("each candidate has a table of its own, so they cannot share folds";
                "make the table first, and give it to tune as data=");
        }
        specs.push(model.procedure().clone());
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
    template: &Template,
    settings: &Table,
    index: usize,
) -> Result<Arc<Fit>> {
    let mut locals: Vec<(String, Value)> = settings
        .columns()
        .map(|(name, column)| (name.to_owned(), column.element(index).into()))
        .collect();
    if let Some(data) = &template.data {
        locals.push((DATA_VARIABLE.to_owned(), data.clone().into()));
    }
    session.state.last_model = template.last_model.clone();
    let evaluate = |session: &mut Session| as_model(&session.evaluate(&template.expr)?);
    session
        .with_locals(locals, evaluate)
        .map_err(|error| error.within(format!("with {}", describe_settings(settings, index, 0))))
}
