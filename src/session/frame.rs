//! The names that belong to running code and not to the session: the variables of loops and of
//! functions.

use super::guest::Visit;
use super::undo::EarlierTables;
use crate::error::Result;
use crate::expr::Node;
use crate::expr::calls::Given;
use crate::model::{Fit, Value};
use crate::syntax::Expr;
use crate::table::{Rows, Table};
use std::collections::BTreeMap;
use std::sync::Arc;

/// What the top level, or one call of a function, sees in front of all other names.
#[derive(Clone, Default)]
pub(super) struct Frame {
    /// Loops' and `tune`'s variables, innermost last.
    pub locals: Vec<Binding>,
    /// A function's parameters and variables; `None` at the top level.
    pub own: Option<BTreeMap<String, Local>>,
    /// Present while the binder expands this call. A command in the body sets it aside, and sees
    /// the parameters as plain values.
    pub expansion: Option<Expansion>,
}

#[derive(Clone)]
pub(super) struct Binding {
    pub name: String,
    pub value: Value,
    /// Whether functions see it, if it was made at the top level.
    pub is_shared: bool,
}

#[derive(Clone, Default)]
pub(super) struct Expansion {
    pub arguments: BTreeMap<String, Arc<Given>>,
    /// The nodes handled so far, those of the expansions around it included.
    pub spent: usize,
}

/// A function's parameter or variable.
#[derive(Clone)]
pub(super) enum Local {
    Value(Value),
    /// Worked out only if a command asks for it.
    Rows(Box<Node>, Table),
    Formula(Arc<PassedFormula>),
}

/// A formula is not fitted on its way into a function, which may have another estimator or table
/// in mind. Its variables stay those of the place where it was typed.
pub(super) struct PassedFormula {
    pub expr: Expr,
    pub frame: Frame,
}

/// What is put back when a call ends.
#[derive(Clone)]
pub(super) struct Caller {
    pub frame: Frame,
    pub table: Option<Table>,
    pub earlier_tables: EarlierTables,
    pub last_model: Option<Arc<Fit>>,
    pub visit: Option<Visit>,
    /// Where the thread's stack stood at the call.
    pub stack_address: usize,
}

impl Local {
    /// `None` for a formula, which has a value only once it is fitted.
    pub fn value(&self) -> Option<Result<Value>> {
        match self {
            Self::Value(value) => Some(Ok(value.clone())),
            Self::Rows(node, table) => Some(node.evaluate(&Rows::all(table)).map(Value::from)),
            Self::Formula(_) => None,
        }
    }
}

impl Frame {
    pub fn is_function(&self) -> bool {
        self.own.is_some()
    }

    pub fn local_position(&self, name: &str) -> Option<usize> {
        self.locals.iter().rposition(|local| local.name == name)
    }

    /// The function's variable of this name, unless a loop's hides it.
    pub fn own_variable(&self, name: &str) -> Option<&Local> {
        let found = self.own.as_ref()?.get(name);
        found.filter(|_| self.local_position(name).is_none())
    }

    pub fn formula(&self, name: &str) -> Option<&Arc<PassedFormula>> {
        match self.own_variable(name)? {
            Local::Formula(formula) => Some(formula),
            _ => None,
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.local_position(name).is_some() || self.own_variable(name).is_some()
    }

    pub fn value(&self, name: &str) -> Option<Result<Value>> {
        match self.local_position(name) {
            Some(index) => Some(Ok(self.locals[index].value.clone())),
            None => self.own_variable(name)?.value(),
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        let own = self.own.iter().flat_map(BTreeMap::keys);
        own.chain(self.locals.iter().map(|local| &local.name))
    }

    pub fn set_own(&mut self, name: &str, local: Local) {
        let own = self.own.get_or_insert_default();
        own.insert(name.to_owned(), local);
    }
}
