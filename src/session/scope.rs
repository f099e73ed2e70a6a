//! What names stand for: loops' variables, the session's variables, and columns.

use super::access::follow;
use super::types::Session;
use crate::context::Context;
use crate::error::Result;
use crate::expr::{Binder, Scope};
use crate::model::Value;
use crate::syntax::Expr;
use crate::table::{Table, Vector};

impl Session {
    /// The binder with which to bind `expr`.
    pub fn binder_for<'a>(
        &'a mut self,
        expr: &Expr,
        table: Option<&'a Table>,
    ) -> Result<Binder<'a>> {
        self.require_unambiguous(expr, table)?;
        Ok(self.binder(table))
    }

    /// Only for asking about names: an expression is bound through [`Session::binder_for`].
    pub(super) fn binder<'a>(&'a mut self, table: Option<&'a Table>) -> Binder<'a> {
        Binder { scope: self, table }
    }

    /// A variable's value, or a field of it.
    pub fn variable(&self, name: &str) -> Option<Result<Value>> {
        let (value, fields) = self.split_variable(name)?;
        Some(match fields {
            Some(path) => follow(value.clone(), path, &self.context),
            None => Ok(value.clone()),
        })
    }

    /// The variable that is the longest start of a dotted name, and the fields after it.
    fn split_variable<'n>(&self, name: &'n str) -> Option<(&Value, Option<&'n str>)> {
        let lookup = |start: &str| self.local(start).or(self.state.variables.get(start));
        if let Some(value) = lookup(name) {
            return Some((value, None));
        }
        name.rmatch_indices('.')
            .find_map(|(dot, _)| Some((lookup(&name[..dot])?, Some(&name[dot + 1..]))))
    }

    fn local(&self, name: &str) -> Option<&Value> {
        let index = self.local_position(name)?;
        Some(&self.locals[index].1)
    }

    pub(super) fn local_position(&self, name: &str) -> Option<usize> {
        self.locals.iter().rposition(|(local, _)| local == name)
    }

    /// Whether a name stands for a column of `table`, and no variable hides it.
    pub(super) fn is_column(&mut self, name: &str, table: Option<&Table>) -> bool {
        self.binder(table).column_for(name).is_some()
    }

    /// Whether a name stands for any value here.
    pub(super) fn is_known(&self, name: &str) -> bool {
        let table = self.state.table.as_ref();
        name == "pi"
            || self.is_variable(name)
            || table.is_some_and(|table| table.resolve(name).is_some())
    }

    /// Runs `work` with these variables in front of all other names, and without receipts.
    pub fn with_locals<T>(
        &mut self,
        locals: Vec<(String, Value)>,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let depth = self.locals.len();
        let was_quiet = std::mem::replace(&mut self.is_quiet, true);
        self.locals.extend(locals);
        let result = work(self);
        self.locals.truncate(depth);
        self.is_quiet = was_quiet;
        result
    }

    /// Runs `work` with another current table.
    pub fn with_table<T>(
        &mut self,
        table: Option<&Table>,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let current = std::mem::replace(&mut self.state.table, table.cloned());
        let result = work(self);
        self.state.table = current;
        result
    }
}

impl Scope for Session {
    fn context(&self) -> &Context {
        &self.context
    }

    fn is_local(&self, name: &str) -> bool {
        self.local_position(name).is_some()
    }

    fn is_variable(&self, name: &str) -> bool {
        self.split_variable(name).is_some()
    }

    fn is_lone_call(&self, name: &str) -> bool {
        self.command(name)
            .is_some_and(|command| command.is_lone_call)
    }

    fn variable_names(&self) -> Vec<String> {
        let locals = self.locals.iter().map(|(name, _)| name);
        self.state.variables.keys().chain(locals).cloned().collect()
    }

    fn evaluate(&mut self, expr: &Expr, table: Option<&Table>) -> Result<Vector> {
        self.with_table(table, |session| session.vector(expr))
    }
}
