//! Which expressions have one value whatever the group.

use crate::expr::calls::{Calls, Operand};
use crate::expr::signature::Takes;
use crate::expr::{Binder, Nature, functions};
use crate::session::Session;
use crate::syntax::{Argument, Expr, ExprKind};
use crate::table::Table;

/// `lists` are the variables that have a value for each row. Doubt counts as no.
pub fn is_fixed(
    session: &mut Session,
    expr: &Expr,
    lists: &[String],
    table: Option<&Table>,
) -> bool {
    needs_no_table(session, expr, lists, table) && !falls_back_on_rows(session, expr)
}

/// Whether variables alone settle its value outside any group, as they do that of `predict(m)`.
pub fn needs_no_table(
    session: &mut Session,
    expr: &Expr,
    lists: &[String],
    table: Option<&Table>,
) -> bool {
    let needs_none_itself = match &expr.kind {
        ExprKind::Name(name) => {
            is_variable_in(session, name, table)
                && !lists.contains(name)
                && !was_given_rows(session, name)
        }
        ExprKind::Call {
            name, arguments, ..
        } => call_needs_no_table(session, name, arguments),
        ExprKind::Number(_)
        | ExprKind::Whole(_)
        | ExprKind::Text(_)
        | ExprKind::Bool(_)
        | ExprKind::Missing
        | ExprKind::List(_)
        | ExprKind::Group(_)
        | ExprKind::Field(..)
        | ExprKind::Index(..)
        | ExprKind::Unary(..)
        | ExprKind::Binary(..) => true,
        _ => false,
    };
    let mut children = expr.children().into_iter();
    needs_none_itself && children.all(|child| needs_no_table(session, child, lists, table))
}

/// Whether a name is a variable or a field of one, and no column hides it.
fn is_variable_in(session: &mut Session, name: &str, table: Option<&Table>) -> bool {
    let binder = Binder {
        scope: session,
        table,
    };
    binder.column_for(name).is_none() && binder.scope.is_variable(name)
}

fn was_given_rows(session: &Session, parameter: &str) -> bool {
    let given = session.given(parameter);
    given.is_some_and(|given| matches!(given.operand, Operand::Rows(_)))
}

fn call_needs_no_table(session: &Session, name: &str, arguments: &[Argument]) -> bool {
    if let Some(function) = functions::find(name) {
        return function.nature != Nature::RowNumber;
    }
    let command = session.command(name);
    let first = command.and_then(|command| command.signature.params.first());
    first.is_some_and(|param| param.takes == Takes::Model) && !arguments.is_empty()
}

/// Whether it holds a question about a model that is given no rows, and so takes the group's.
fn falls_back_on_rows(session: &Session, expr: &Expr) -> bool {
    if let Some((name, arguments)) = expr.as_call()
        && let Some(command) = session.command(name)
        && let Ok(matched) = command.signature.sort(arguments)
        && matched.param("data").is_some()
        && matched.given("data").is_none()
    {
        return true;
    }
    let mut children = expr.children().into_iter();
    children.any(|child| falls_back_on_rows(session, child))
}
