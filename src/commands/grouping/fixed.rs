//! Which expressions have one value whatever the group.

use crate::expr::calls::{Calls, Operand};
use crate::expr::signature::Takes;
use crate::expr::{Binder, Nature, functions};
use crate::model::Value;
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
    let is_fixed_itself = match &expr.kind {
        ExprKind::Name(name) => {
            is_variable_in(session, name, table)
                && !lists.contains(name)
                && !was_given_rows(session, name)
        }
        ExprKind::Call {
            name, arguments, ..
        } => is_fixed_call(session, name, arguments),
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
    is_fixed_itself && children.all(|child| is_fixed(session, child, lists, table))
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

/// A question about a model is about the group's rows, unless it is given others.
fn is_fixed_call(session: &Session, name: &str, arguments: &[Argument]) -> bool {
    if let Some(function) = functions::find(name) {
        return function.nature != Nature::RowNumber;
    }
    let Some(signature) = session.command(name).map(|command| &command.signature) else {
        return false;
    };
    let is_question = signature
        .params
        .first()
        .is_some_and(|param| param.takes == Takes::Model);
    let (Ok(matched), Some(first)) = (signature.sort(arguments), arguments.first()) else {
        return false;
    };
    let lacks_rows = matched.param("data").is_some() && matched.given("data").is_none();
    let subject = first.value.word().and_then(|name| session.variable(name));
    let is_no_model =
        matches!(subject, Some(Ok(value)) if !matches!(value.plain(), Value::Model(_)));
    is_question && (!lacks_rows || (is_no_model && arguments.len() == 1))
}
