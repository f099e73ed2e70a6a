//! What names stand for: locals, the session's variables, and columns.

use super::frame::Binding;
use super::scanned::about_variable;
use super::types::Session;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::expr::calls::{Calls, Held};
use crate::expr::{Binder, Scope};
use crate::model::Value;
use crate::syntax::Expr;
use crate::table::{Table, Vector};
use std::sync::Arc;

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
        let advise = |error: Error| {
            let owner = name.rsplit_once('.').map(|(owner, _)| owner);
            match owner.filter(|owner| self.holds_scanned(owner)) {
                Some(owner) => about_variable(owner, error),
                None => error,
            }
        };
        Some(self.look_up(name)?.map_err(advise))
    }

    pub(super) fn look_up(&self, name: &str) -> Option<Result<Value>> {
        let Some((variable, fields)) = self.split_variable(name) else {
            let (table, column) = self.loaded_column(name)?;
            let table = self.as_drawn(table.clone().into());
            let value = table.and_then(|table| self.follow(table, column));
            return Some(value.map(|value| self.narrowed(value)));
        };
        if self.frame.has(variable) {
            let value = self.frame.value(variable)?;
            let value = value.and_then(|value| self.as_drawn(value));
            return Some(match fields {
                Some(path) => value.and_then(|value| self.field_of(value, path)),
                None => value,
            });
        }
        let value = self.as_drawn(self.session_variable(variable)?.clone());
        let value = match fields {
            Some(path) => value.and_then(|value| self.follow(value, path)),
            None => value,
        };
        Some(value.map(|value| self.narrowed(value)))
    }

    /// To a function, the variables of the top level's loops are among the session's.
    fn session_variable(&self, name: &str) -> Option<&Value> {
        match self.shared_locals().rfind(|local| local.name == name) {
            Some(local) => Some(&local.value),
            None => self.state.variables.get(name),
        }
    }

    pub fn is_in_function_or_loop(&self) -> bool {
        self.frame.is_function() || !self.frame.locals.is_empty()
    }

    fn shared_locals(&self) -> impl DoubleEndedIterator<Item = &Binding> {
        let is_visited = self.callers.iter().any(|caller| caller.visit.is_some());
        let top_level = self.callers.first().filter(|_| !is_visited).into_iter();
        let locals = top_level.flat_map(|caller| &caller.frame.locals);
        locals.filter(|local| local.is_shared)
    }

    /// The variable that is the longest start of a dotted name, and the fields after it.
    pub(super) fn split_variable<'n>(&self, name: &'n str) -> Option<(&'n str, Option<&'n str>)> {
        if self.is_set(name) {
            return Some((name, None));
        }
        let mut dots = name.rmatch_indices('.').map(|(dot, _)| dot);
        let dot = dots.find(|&dot| self.is_set(&name[..dot]))?;
        Some((&name[..dot], Some(&name[dot + 1..])))
    }

    /// Whether a variable has exactly this name.
    pub(super) fn is_set(&self, name: &str) -> bool {
        self.frame.has(name) || self.session_variable(name).is_some()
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
        self.with_bindings(locals, true, work)
    }

    /// As [`Session::with_locals`], for variables that the functions called do not see.
    pub fn with_private_locals<T>(
        &mut self,
        locals: Vec<(String, Value)>,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.with_bindings(locals, false, work)
    }

    fn with_bindings<T>(
        &mut self,
        locals: Vec<(String, Value)>,
        is_shared: bool,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let depth = self.frame.locals.len();
        let was_quiet = std::mem::replace(&mut self.is_quiet, true);
        for (name, value) in locals {
            self.frame.locals.push(Binding {
                name,
                value,
                is_shared,
            });
        }
        let result = work(self);
        self.frame.locals.truncate(depth);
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

    /// Runs what the binder leaves to the session, which is no part of any expansion.
    fn for_binder<T>(
        &mut self,
        table: Option<&Table>,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let expansion = self.frame.expansion.take();
        let result = self.with_table(table, work);
        self.frame.expansion = expansion;
        result
    }
}

impl Scope for Session {
    fn context(&self) -> &Context {
        &self.context
    }

    fn is_local(&self, name: &str) -> bool {
        self.frame.has(name)
    }

    fn is_variable(&self, name: &str) -> bool {
        self.split_variable(name).is_some() || self.loaded_column(name).is_some()
    }

    fn is_loaded_table(&self, name: &str) -> bool {
        self.state.loaded.table(name).is_some() && !self.is_known(name)
    }

    fn explain_unknown(&self, name: &str, error: Error) -> Error {
        self.misused_table_name(name, error)
    }

    fn is_lone_call(&self, name: &str) -> bool {
        self.command(name)
            .is_some_and(|command| command.is_lone_call)
    }

    fn variable_names(&self) -> Vec<String> {
        let shared = self.shared_locals().map(|local| &local.name);
        let locals = self.frame.names().chain(shared);
        self.state.variables.keys().chain(locals).cloned().collect()
    }

    fn evaluate(&mut self, expr: &Expr, table: Option<&Table>) -> Result<Vector> {
        self.for_binder(table, |session| session.vector(expr))
    }

    fn hold(&mut self, expr: &Expr, table: Option<&Table>) -> Result<Held> {
        let local = self.for_binder(table, |session| session.argument(expr))?;
        Ok(Arc::new(local))
    }

    fn calls(&mut self) -> &mut dyn Calls {
        self
    }

    fn scanned_field(&mut self, expr: &Expr, table: Option<&Table>) -> Option<(Table, usize)> {
        let found = self.for_binder(table, |session| Ok(session.column_of_scanned(expr)));
        found.ok()?
    }

    fn allow_passes(&self, table: &Table) -> Result<()> {
        self.require_no_draw(table)
    }

    fn caution(&self, note: String) {
        self.receipt(&[note]);
    }
}
