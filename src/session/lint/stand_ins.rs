//! Puts into the session an empty thing of the right sort for each that the script would make.

use super::linter::Linter;
use crate::datasets;
use crate::error::{Result, Span};
use crate::expr::signature::{Matched, Takes};
use crate::model::Value;
use crate::session::frame::Local;
use crate::session::types::{Command, Effect};
use crate::syntax::{Definition, Expr, ExprKind, Statement, StatementKind};
use crate::table::{Table, Vector, write};
use std::sync::Arc;

const MODEL_EXTENSION: &str = ".rgsm";

impl Linter {
    /// A variable that is set before the script starts, or of which only the name is known.
    pub fn declare(&mut self, name: &str) {
        self.bind(name, Vector::number(0.0).into());
    }

    /// A table that is loaded before the script starts.
    pub fn assume_loaded(&mut self, source: &str) {
        let table = Table::empty(0);
        self.doubts.has_unseen_data = true;
        self.doubts.has_unseen_model |= source.to_lowercase().contains(MODEL_EXTENSION);
        self.make_loaded(source, table);
    }

    fn make_loaded(&mut self, source: &str, table: Table) {
        self.session.state.loaded.add(source, &table);
        self.session.state.table = Some(table);
    }

    fn bind(&mut self, name: &str, value: Value) {
        if self.session.frame.is_function() {
            self.session.frame.set_own(name, Local::Value(value));
        } else {
            self.session.state.variables.insert(name.to_owned(), value);
        }
    }

    /// Hints tell tables and lists from other values.
    pub(super) fn declare_like(&mut self, name: &str, value: &Expr) {
        if self.is_verb(value) {
            let table = self.session.state.table.clone();
            self.bind(name, table.unwrap_or_else(|| Table::empty(0)).into());
        } else if matches!(value.kind, ExprKind::List(_)) {
            self.bind(name, list());
        } else {
            self.declare(name);
        }
    }

    fn is_verb(&self, expr: &Expr) -> bool {
        let command = expr.as_call().and_then(|it| self.session.command(it.0));
        command.is_some_and(|command| command.effect == Effect::Use)
    }

    pub(super) fn define(&mut self, definition: &Arc<Definition>) -> Result<()> {
        self.session.define(definition)?;
        let namesakes = self.definitions.entry(definition.name.clone());
        namesakes.or_default().push(definition.clone());
        Ok(())
    }

    /// Takes note of what a statement makes, before its turn comes.
    pub(super) fn anticipate(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Assign { name, value, .. } => self.declare_like(name, value),
            // Its turn reports a refusal.
            StatementKind::Function(definition) => drop(self.define(definition)),
            StatementKind::Show(expr) => self.doubts.has_unseen_data |= self.is_verb(expr),
            _ => {}
        }
    }

    /// Takes note of what a call makes.
    pub(super) fn follow(&mut self, command: &Command, matched: &Matched, call: &Span) {
        let params = command.signature.params;
        let makes_columns = params.iter().any(|param| param.takes == Takes::Rows);
        for (name, _) in &matched.pairs {
            if makes_columns {
                self.bind(name, list());
            } else {
                self.declare(name);
            }
        }
        // An exercise of a lesson brings that lesson's data.
        self.doubts.has_unseen_data |= matched.given("of").is_some();
        let path = params.iter().find(|param| param.takes == Takes::Path);
        let path = path.and_then(|param| matched.given(param.name));
        match path {
            Some(path) if command.runs_a_script => self.source(path, call),
            Some(path) if command.names_its_table => self.load(path),
            Some(path) => self.note_file(path),
            None => self.doubts.has_unseen_data |= command.effect == Effect::Use,
        }
    }

    /// The columns of built-in data are known without loading them.
    fn load(&mut self, path: &Expr) {
        let Some(source) = self.literal(path) else {
            self.doubts.has_unseen_data = true;
            self.doubts.has_unseen_model = true;
            return;
        };
        let file = write::locate(source, &self.session.folder);
        let is_bare_word = matches!(path.kind, ExprKind::Name(_));
        let dataset = datasets::find(source).filter(|it| !it.is_hidden_by(&file, is_bare_word));
        let Some(table) = dataset.and_then(|it| it.without_rows()) else {
            return self.assume_loaded(source);
        };
        // A branch or `undo` may leave the earlier one current.
        self.doubts.has_unseen_data |= self.session.state.table.is_some();
        self.make_loaded(source, table);
    }

    /// The text of an argument that is not worked out.
    pub(super) fn literal<'e>(&self, expr: &'e Expr) -> Option<&'e str> {
        match &expr.kind {
            ExprKind::Name(name) if self.may_be_variable(name) => None,
            _ => expr.word(),
        }
    }

    pub(super) fn may_be_variable(&self, name: &str) -> bool {
        let stem = name.split('.').next().unwrap_or(name);
        let is_column_of_loaded = stem != name && self.session.state.loaded.find(stem).is_some();
        self.session.split_variable(name).is_some()
            || is_column_of_loaded
            || self.doubts.variables.contains(name)
            || self.doubts.has_unseen_script
    }
}

fn list() -> Value {
    Vector::numbers([0.0, 0.0]).into()
}
