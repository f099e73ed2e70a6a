//! `max(x, 0)` would give every row the same value, which is seldom what was meant.

use super::functions::{self, Function, Nature, Role};
use crate::error::{Located, Result};
use crate::syntax::{Argument, BinaryOp, Expr, ExprKind};

/// `has_rows` says whether some argument has a value for each row.
pub(super) fn check_not_meant_row_wise(
    function: &Function,
    arguments: &[Argument],
    has_rows: impl FnOnce() -> Result<bool>,
) -> Result<()> {
    let Nature::Extreme { row_wise } = function.nature else {
        return Ok(());
    };
    if arguments.len() < 2 || !has_rows()? {
        return Ok(());
    }
    let name = function.signature.name;
    let typed = arguments.iter().map(|argument| argument.value.to_string());
    let typed = typed.collect::<Vec<_>>().join(", ");
    refuse!("{name}({typed}) is one value for all the rows, not one for each";
        "write {row_wise}({typed}) for each row's, or {name}([{typed}]) for the overall one")
}

/// The same check of a column for a table that does not exist yet, and so cannot be bound to.
pub fn check_extremes(
    expr: &Expr,
    has_rows: &mut dyn FnMut(&[Argument]) -> Result<bool>,
) -> Result<()> {
    match &expr.kind {
        ExprKind::Group(inner) | ExprKind::Unary(_, inner) => check_extremes(inner, has_rows),
        ExprKind::Binary(BinaryOp::In, left, _) => check_extremes(left, has_rows),
        ExprKind::Binary(_, left, right) => {
            check_extremes(left, has_rows)?;
            check_extremes(right, has_rows)
        }
        ExprKind::Call {
            name, arguments, ..
        } if let Some(function) = functions::find(name) => {
            check_not_meant_row_wise(function, arguments, || has_rows(arguments)).at(&expr.span)?;
            if matches!(function.role, Role::Maths(_) | Role::Each(_)) {
                for argument in arguments {
                    check_extremes(&argument.value, has_rows)?;
                }
            }
            Ok(())
        }
        _ => Ok(()),
    }
}
