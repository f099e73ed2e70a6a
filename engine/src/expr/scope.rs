//! What a name can stand for: a loop's variable, a column, a variable, or a column in another
//! letter case, in that order.

use super::calls::{Calls, Held};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::syntax::{Expr, ExprKind, name_as_typed};
use crate::table::{Table, Vector};
use crate::words::listed;

/// What an expression needs from the session around it.
pub trait Scope {
    fn context(&self) -> &Context;
    /// A variable of a loop, of `tune` or of the running function.
    fn is_local(&self, name: &str) -> bool;
    /// A variable, or a field of one.
    fn is_variable(&self, name: &str) -> bool;
    /// A table that goes by the name that it was loaded by, since nothing else has that name.
    fn is_loaded_table(&self, name: &str) -> bool;
    /// The error for a name that stands for nothing, with what only the session knows of it.
    fn explain_unknown(&self, name: &str, error: Error) -> Error;
    /// A command that gives a number or a list when named alone.
    fn is_lone_call(&self, name: &str) -> bool;
    fn variable_names(&self) -> Vec<String>;
    /// Evaluates what only the session can (variables, fields, commands), with `table` as the
    /// current table.
    fn evaluate(&mut self, expr: &Expr, table: Option<&Table>) -> Result<Vector>;
    /// As [`Scope::evaluate`], for an argument of the user's function, which may be any value.
    fn hold(&mut self, expr: &Expr, table: Option<&Table>) -> Result<Held>;
    fn calls(&mut self) -> &mut dyn Calls;

    /// The scanned table of which `expr` is a field, as `t.x` is, and the position of that column.
    fn scanned_field(&mut self, _expr: &Expr, _table: Option<&Table>) -> Option<(Table, usize)> {
        None
    }

    /// Refuses a scanned table where only one in memory would serve.
    fn allow_passes(&self, _table: &Table) -> Result<()> {
        Ok(())
    }

    /// Tells the user what bears on a value.
    fn caution(&self, note: String);
}

/// Turns expressions into nodes, against one scope and one table.
pub struct Binder<'a> {
    pub scope: &'a mut dyn Scope,
    pub table: Option<&'a Table>,
}

/// The names that have a value when no column or variable takes them.
pub(super) fn built_in_constant(name: &str) -> Option<f64> {
    matches!(name, "pi" | "np.pi").then_some(std::f64::consts::PI)
}

impl Binder<'_> {
    /// The column that a name stands for here, if it does.
    pub fn column_for<'n>(&'n self, name: &'n str) -> Option<&'n str> {
        let table = self.table?;
        if self.scope.is_local(name) {
            return None;
        }
        let column = table.resolve(name)?;
        let is_hidden = column != name && (self.scope.is_variable(name) || name == "pi");
        (!is_hidden).then_some(column)
    }

    /// Refuses `region == region` where one was meant as a column and the other as a variable.
    pub(super) fn check_sides_differ(&mut self, left: &Expr, right: &Expr) -> Result<()> {
        let (ExprKind::Name(name), ExprKind::Name(other)) =
            (&left.ungrouped().kind, &right.ungrouped().kind)
        else {
            return Ok(());
        };
        let is_column = self
            .table
            .is_some_and(|table| table.resolve(name).is_some());
        if name != other || !is_column {
            return Ok(());
        }
        let variable = if self.scope.calls().is_own_variable(name) {
            "function's variable"
        } else if self.scope.is_local(name) {
            "loop's variable"
        } else if self.scope.is_variable(name) {
            "variable"
        } else {
            return Ok(());
        };
        let typed = name_as_typed(name);
        let hiding = match self.column_for(name) {
            Some(_) => format!("the column hides the {variable}"),
            None => format!("the {variable} hides the column"),
        };
        refuse!("this compares {typed} with itself, because {hiding} of that name";
            "rename the {variable}")
    }

    pub fn unknown_name(&self, name: &str) -> Error {
        self.scope.explain_unknown(name, self.no_such_name(name))
    }

    fn no_such_name(&self, name: &str) -> Error {
        let typed = name_as_typed(name);
        let Some(table) = self.table else {
            return error!("there is no variable {typed}, and no table is loaded").suggest(
                &typed,
                &self.scope.variable_names(),
                "load a table first: load \"file.csv\", or load credit",
            );
        };
        let error = error!("there is no column or variable {typed}");
        if has_level(table, name) {
            return error.hint(format!("text goes in quotes: \"{name}\""));
        }
        let mut known: Vec<String> = table.names().map(name_as_typed).collect();
        let otherwise = format!("the columns of {} are {}", table.name, listed(&known));
        known.extend(self.scope.variable_names());
        error.suggest(&typed, &known, otherwise)
    }
}

fn has_level(table: &Table, text: &str) -> bool {
    table.columns().any(|(_, column)| {
        let levels = column.levels().unwrap_or_default();
        levels.iter().any(|level| level == text)
    })
}
