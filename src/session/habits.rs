//! Errors that another system's habits explain.

use super::types::{Effect, Session};
use crate::error::{Error, ErrorKind, Result, Source, Span};
use crate::expr::functions;
use crate::expr::signature::Signature;
use crate::habits::{self, Failure, Holds, Names};
use crate::model::Value;
use crate::syntax::{Statement, parse};
use crate::table::Kind;
use std::sync::Arc;

impl Session {
    /// As [`parse`], where another system's syntax gets the rgs statement.
    pub fn parse(&self, source: &Arc<Source>) -> Result<Vec<Statement>> {
        parse(source).map_err(|error| self.with_habit(error, Failure::Syntax))
    }

    /// For a statement that failed while it ran.
    pub(super) fn hint_at_habit(&self, error: Error) -> Error {
        let failure = if error.is_slip() {
            Failure::Slip
        } else {
            Failure::Other
        };
        self.with_habit(error, failure)
    }

    /// For a call that has one meaning here, and may have been typed for another.
    pub fn other_meaning(&self, call: &Span) -> Option<String> {
        habits::statement_for(call, self)
    }

    fn with_habit(&self, error: Error, failure: Failure) -> Error {
        let inwards = std::iter::successors(error.span.as_ref(), |span| span.inner.as_deref());
        let place = inwards.last().filter(|_| error.kind == ErrorKind::Failure);
        match place.and_then(|place| habits::hint(place, failure, self)) {
            Some(hint) => error.hint(hint),
            None => error,
        }
    }
}

impl Names for Session {
    fn holds(&self, name: &str, what: Holds) -> bool {
        let current = self.state.table.as_ref();
        let column = current.and_then(|table| table.column(table.resolve(name)?));
        let is_column = column.is_some();
        let is_loaded = self.state.loaded.table(name).is_some();
        let value = self.variable(name).and_then(Result::ok);
        match (what, value.as_ref().map(Value::plain)) {
            (Holds::Table, Some(Value::Table(_))) | (Holds::Model, Some(Value::Model(_))) => true,
            (Holds::Table, None) => is_loaded,
            (Holds::Column, Some(Value::Vector(list))) => is_column || list.len() > 1,
            (Holds::Column, _) => is_column,
            (Holds::Truths, Some(Value::Vector(list))) => list.kind == Kind::Bool,
            (Holds::Truths, _) => column.is_some_and(|it| it.kind == Kind::Bool),
            (Holds::Anything, value) => is_column || is_loaded || value.is_some(),
            _ => false,
        }
    }

    fn is_current_table(&self, name: &str) -> bool {
        let named = match self.variable(name) {
            Some(Ok(Value::Table(table))) => Some(table),
            Some(_) => None,
            None => self.state.loaded.table(name).cloned(),
        };
        let both = named.as_ref().zip(self.state.table.as_ref());
        both.is_some_and(|(named, current)| named.is(current))
    }

    fn is_own_function(&self, name: &str) -> bool {
        self.state.functions.contains_key(name)
    }

    fn built_in(&self, name: &str) -> Option<&'static Signature> {
        let function = || functions::find(name).map(|it| &it.signature);
        self.signature(name).or_else(function)
    }

    fn is_verb(&self, name: &str) -> bool {
        self.command(name)
            .is_some_and(|it| it.effect == Effect::Use)
    }
}
