//! Scanned tables among the session's values.

use super::types::Session;
use crate::error::{Cause, Error, Result};
use crate::model::Value;
use crate::syntax::{Argument, Definition, Expr, ExprKind, name_as_typed};
use crate::table::Table;

impl Session {
    /// The scanned table of which `expr` is a field, and the position of that column.
    pub(super) fn column_of_scanned(&mut self, expr: &Expr) -> Option<(Table, usize)> {
        match &expr.kind {
            ExprKind::Field(base, column) => column_in(&self.evaluate_object(base).ok()?, column),
            ExprKind::Name(name) => {
                let mut dots = name.rmatch_indices('.').map(|(dot, _)| dot);
                let found =
                    dots.find_map(|dot| column_in(&self.held(&name[..dot])?, &name[dot + 1..]))?;
                self.tell_loaded_apart(name);
                Some(found)
            }
            _ => None,
        }
    }

    pub(super) fn holds_scanned(&self, name: &str) -> bool {
        self.held(name).as_ref().is_some_and(is_scanned)
    }

    /// A variable, or else a table by the name that it was loaded by.
    fn held(&self, name: &str) -> Option<Value> {
        match self.look_up(name) {
            Some(value) => value.ok(),
            None => self.state.loaded.table(name).cloned().map(Value::from),
        }
    }

    /// A draw has other rows than the table, which only a table in memory can be given.
    pub(super) fn require_no_draw(&self, table: &Table) -> Result<()> {
        if table.is_scanned() && self.draw.is_some() {
            return Err(table.not_in_memory("bootstrap"));
        }
        Ok(())
    }

    /// Whether a function of one expression is given a column of a scanned table. That has no value
    /// to pass, so the call must be written out.
    pub(super) fn passes_scanned_column(
        &mut self,
        function: &Definition,
        given: &[Argument],
    ) -> bool {
        let Some(table) = self.state.table.clone().filter(Table::is_scanned) else {
            return false;
        };
        let is_column = |argument: &Argument| matches!(&argument.value.kind, ExprKind::Name(name) if self.is_column(name, Some(&table)));
        function.expression().is_some() && given.iter().any(is_column)
    }
}

pub(super) fn is_scanned(value: &Value) -> bool {
    matches!(value.plain(), Value::Table(table) if table.is_scanned())
}

fn column_in(value: &Value, column: &str) -> Option<(Table, usize)> {
    let Value::Table(table) = value.plain() else {
        return None;
    };
    let column = table.resolve(column).filter(|_| table.is_scanned())?;
    let position = table.names().position(|name| name == column)?;
    Some((table.clone(), position))
}

/// `sample` by itself draws from the current table, so the refusal of any other must name that.
pub(super) fn about_value(value: &Value, typed: &Expr, error: Error) -> Error {
    match &typed.kind {
        _ if !is_scanned(value) => error,
        ExprKind::Name(name) => about_variable(name, error),
        _ => advising("drawn", &typed.to_string(), error),
    }
}

/// As [`about_value`].
pub(super) fn about_variable(name: &str, error: Error) -> Error {
    let typed = name_as_typed(name);
    let target = if name.contains('.') { "drawn" } else { &typed };
    advising(target, &typed, error)
}

fn advising(target: &str, table: &str, error: Error) -> Error {
    if error.cause != Some(Cause::ScannedTable) {
        return error;
    }
    error.hint(format!(
        "draw some of its rows first, with `{target} = sample 100000, data={table}`; or `load` it, \
         if it fits"
    ))
}
