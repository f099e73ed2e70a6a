//! `credit` after `load credit`. It is the last thing that a name can stand for, and no variable.

use super::loaded::MAX_MEGABYTES;
use super::types::{Call, Session};
use crate::datasets;
use crate::error::{Error, Result};
use crate::expr::Scope;
use crate::model::Value;
use crate::syntax::{Argument, Expr, ExprKind, name_as_typed};
use crate::table::Table;

impl Session {
    /// Names the table that a `load` statement gave.
    pub(super) fn name_loaded(&mut self, arguments: &[Argument], value: &Value) {
        let Value::Table(table) = value else {
            return;
        };
        if self.frame.is_function() {
            return;
        }
        // A fallback goes by the name that was asked for.
        let typed = arguments.first().and_then(|it| it.value.word());
        let is_literal = |it: &&str| self.variable(it).is_none() && !it.contains("://");
        let source = typed.filter(is_literal).unwrap_or(&table.name);
        self.state.loaded.add(source, table);
    }

    /// Whether it is the name of a loaded table, and of a column that hides that.
    pub fn hides_loaded_table(&self, expr: &Expr) -> bool {
        let ExprKind::Name(name) = &expr.kind else {
            return false;
        };
        self.state.loaded.table(name).is_some() && self.is_known(name) && !self.is_set(name)
    }

    pub(super) fn loaded_table(&mut self, name: &str) -> Option<Result<Value>> {
        let table = self.state.loaded.table(name)?.clone();
        self.tell_loaded_apart(name);
        Some(self.as_drawn(table.into()))
    }

    /// The table of `credit.Balance` and the name of its column, if there are both.
    pub(super) fn loaded_column<'n>(&self, name: &'n str) -> Option<(&Table, &'n str)> {
        let (owner, column) = name.split_once('.')?;
        let table = self.state.loaded.table(owner)?;
        let current = self.state.table.as_ref();
        let is_hidden = current.is_some_and(|it| it.resolve(name).is_some());
        (table.resolve(column).is_some() && !is_hidden).then_some((table, column))
    }

    /// Says, once for each current table that was made from the one that `name` starts with, that
    /// the name does not follow it.
    pub(super) fn tell_loaded_apart(&mut self, name: &str) {
        let owner = name.split('.').next().unwrap_or(name);
        let (Some(loaded), Some(current)) = (self.state.loaded.table(owner), &self.state.table)
        else {
            return;
        };
        let has_changed = current.name == loaded.name && !current.is(loaded);
        if has_changed && !self.state.loaded.has_told_apart && !self.is_quiet && !self.is_set(owner)
        {
            let owner = name_as_typed(owner);
            self.receipt(&[format!(
                "{owner} is the table as it was loaded; leave it out for the current one"
            )]);
            self.state.loaded.has_told_apart = true;
        }
    }

    /// For an unknown name that starts with that of a table which is, was or could be loaded.
    pub(super) fn misused_table_name(&self, name: &str, unknown: Error) -> Error {
        let (owner, column) = name.split_once('.').unwrap_or((name, ""));
        let typed = name_as_typed(owner);
        match self.state.loaded.find(owner).map(|it| &it.table) {
            Some(Some(table)) if !column.is_empty() => table.no_such_column(column),
            Some(None) => error!("{typed} was let go by a later load, since earlier tables keep \
                                  their names only while they fit in {MAX_MEGABYTES} MB";
                "to keep it, load it as {typed} = load …"),
            None if let Some(dataset) = datasets::find(owner).filter(|_| !unknown.is_slip()) => {
                let name = dataset.name;
                unknown.hint(format!(
                    "{name} is built-in data, which must be loaded first\n  load {name}"
                ))
            }
            _ => unknown,
        }
    }
}

impl Call<'_> {
    /// Whether it is a variable, or a loaded table that cannot be meant as a column of `data=`.
    pub fn names_an_object(&self, name: &str) -> bool {
        self.session.is_variable(name) || (self.session.is_loaded_table(name) && !self.has("data"))
    }
}
