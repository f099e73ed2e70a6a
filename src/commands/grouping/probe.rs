//! Finds out whether an expression needs the session for anything that depends on the table.

use super::fixed::is_fixed;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::expr::Scope;
use crate::expr::calls::{Calls, Held};
use crate::session::Session;
use crate::syntax::{Expr, ExprKind};
use crate::table::{Table, Vector};

/// A scope that tells what is the same in every group from what is not.
pub struct Probe<'a> {
    session: &'a mut Session,
    /// The variables that have a value for each row, and so differ between groups.
    lists: &'a [String],
    /// The table is one group's, so whatever depends on it can be answered.
    is_in_group: bool,
    pub needs_each_table: bool,
    /// What it answered from the group's table.
    answers: Vec<Vector>,
}

impl<'a> Probe<'a> {
    pub fn new(session: &'a mut Session, lists: &'a [String]) -> Self {
        Self {
            session,
            lists,
            is_in_group: false,
            needs_each_table: false,
            answers: Vec::new(),
        }
    }

    pub fn in_group(session: &'a mut Session) -> Self {
        Self {
            is_in_group: true,
            ..Self::new(session, &[])
        }
    }

    /// Whether this very list may have been made from the group's table. It is then the group's
    /// own, even if it happens to be as long as the whole table.
    pub fn is_of_group(&self, list: &Vector) -> bool {
        let mut answers = self.answers.iter();
        answers.any(|answer| std::ptr::eq(answer.values(), list.values()))
    }

    fn is_parameter(&mut self, expr: &Expr) -> bool {
        matches!(&expr.kind, ExprKind::Name(name) if self.session.calls().given(name).is_some())
    }

    fn is_list(&self, name: &str) -> bool {
        self.lists.iter().any(|list| list == name)
    }

    fn require_fixed(&mut self, expr: &Expr, table: Option<&Table>) -> Result<()> {
        if !self.is_in_group && !is_fixed(self.session, expr, self.lists, table) {
            self.needs_each_table = true;
            refuse!("this depends on the group");
        }
        Ok(())
    }
}

impl Scope for Probe<'_> {
    fn context(&self) -> &Context {
        Scope::context(self.session)
    }

    fn is_local(&self, name: &str) -> bool {
        self.session.is_local(name)
    }

    fn is_variable(&self, name: &str) -> bool {
        self.session.is_variable(name)
    }

    fn is_loaded_table(&self, name: &str) -> bool {
        self.session.is_loaded_table(name)
    }

    fn explain_unknown(&self, name: &str, error: Error) -> Error {
        self.session.explain_unknown(name, error)
    }

    fn is_lone_call(&self, name: &str) -> bool {
        self.session.is_lone_call(name)
    }

    fn variable_names(&self) -> Vec<String> {
        self.session.variable_names()
    }

    fn evaluate(&mut self, expr: &Expr, table: Option<&Table>) -> Result<Vector> {
        // The binder ties such a list to its rows.
        if !matches!(&expr.kind, ExprKind::Name(name) if self.is_list(name)) {
            self.require_fixed(expr, table)?;
        }
        let answer = Scope::evaluate(self.session, expr, table)?;
        if self.is_in_group
            && (self.is_parameter(expr) || !is_fixed(self.session, expr, self.lists, table))
        {
            self.answers.push(answer.clone());
        }
        Ok(answer)
    }

    fn hold(&mut self, expr: &Expr, table: Option<&Table>) -> Result<Held> {
        self.require_fixed(expr, table)?;
        self.session.hold(expr, table)
    }

    fn calls(&mut self) -> &mut dyn Calls {
        self.session.calls()
    }

    fn caution(&self, note: String) {
        self.session.caution(note);
    }
}
