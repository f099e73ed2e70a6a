//! The user's own functions: defining them, and running them on values.

use super::frame::{Caller, Expansion, Frame, Local, PassedFormula};
use super::guest::Visit;
use super::types::Session;
use crate::error::{Located, Result, Span};
use crate::expr::calls::{Calls, Given, Operand, sort_arguments};
use crate::expr::functions;
use crate::model::Value;
use crate::syntax::{Argument, Definition, Expr, ExprKind};
use crate::table::Table;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Enough for the largest factorial that a number holds.
const MAX_CALL_DEPTH: usize = 200;
/// The stack that open calls may take between them. A body can itself be deeply nested, so counting
/// calls is not enough. This leaves most of the thread's stack to the first and the last of them.
const MAX_CALL_STACK_BYTES: usize = 24 << 20;

impl Session {
    pub(super) fn define(&mut self, definition: &Arc<Definition>) -> Result<()> {
        let name = &definition.name;
        if self.frame.is_function() {
            refuse!("{name} cannot be defined inside another function";
                "define it before that one");
        }
        // So short a name is the user's to take, though formulas then have no smooths.
        let is_free = name == "s"
            || self
                .commands()
                .any(|it| it.yields_its_name && it.signature.name == name);
        let is_built_in = self.signature(name).is_some() && !is_free;
        if is_built_in || functions::find(name).is_some() || name == "function" {
            let error = error!("{name} is built in, and cannot be defined again";
                "pick another name, such as my_{name}");
            return Err(error.at(&definition.name_span));
        }
        self.state
            .functions
            .insert(name.clone(), definition.clone());
        Ok(())
    }

    pub(super) fn call_function(
        &mut self,
        definition: &Definition,
        arguments: &[Argument],
        span: &Span,
    ) -> Result<Value> {
        let name = &definition.name;
        if self.is_in_formula && definition.expression().is_none() {
            refuse!("{name} is more than one expression, so a formula could not learn it in folds \
                     or apply it to new rows";
                "write it as a single expression (ifelse in place of if), or derive a column with \
                 it first, and put that in the formula");
        }
        let mut locals = Vec::new();
        for typed in sort_arguments(definition, arguments)? {
            locals.push(typed.map(|expr| self.argument(expr)).transpose()?);
        }
        self.open(definition, None)?;
        let outcome = self.run_function(definition, locals);
        self.close();
        if let (Some(guest), Ok(result)) = (&self.guest, &outcome) {
            guest.note_result(name, result);
        }
        outcome.map_err(|error| error.called_at(span))
    }

    /// The defaults come last, since they may use the other parameters.
    fn run_function(
        &mut self,
        definition: &Definition,
        given: Vec<Option<Local>>,
    ) -> Result<Value> {
        let mut defaults = Vec::new();
        for (parameter, local) in definition.parameters.iter().zip(given) {
            if let Some(local) = local {
                self.frame.set_own(&parameter.name, local);
            } else if let Some(default) = &parameter.default {
                defaults.push((&parameter.name, default));
            }
        }
        for (name, default) in defaults {
            let local = self.argument(default)?;
            self.frame.set_own(name, local);
        }
        self.value_of_block(&definition.body)
    }

    pub(super) fn argument(&mut self, expr: &Expr) -> Result<Local> {
        if let ExprKind::Name(name) = &expr.ungrouped().kind
            && let Some(formula) = self.frame.formula(name)
        {
            return Ok(Local::Formula(formula.clone()));
        }
        if expr.is_formula() {
            let frame = Frame {
                expansion: None,
                ..self.frame.clone()
            };
            let expr = expr.ungrouped().clone();
            return Ok(Local::Formula(Arc::new(PassedFormula { expr, frame })));
        }
        match self.evaluate(expr)? {
            Value::Nothing => {
                let error = error!("this gives no value to pass on";
                    "write it as a statement of its own");
                Err(error.at(&expr.span))
            }
            value => Ok(Local::Value(value)),
        }
    }

    /// The formula in place of a name, if that is a parameter which was given one.
    pub(super) fn passed_formula(&self, name: &str, span: &Span) -> Option<Expr> {
        let formula = Box::new(self.frame.formula(name)?.expr.clone());
        Some(Expr {
            kind: ExprKind::Passed(name.to_owned(), formula),
            span: span.clone(),
        })
    }

    /// A command's arguments with such formulas in place; `None` if there is none among them.
    pub(super) fn with_formulas_in_place(&self, arguments: &[Argument]) -> Option<Vec<Argument>> {
        let mut changed = None;
        for (index, Argument { value, .. }) in arguments.iter().enumerate() {
            if let ExprKind::Name(name) = &value.kind
                && let Some(formula) = self.passed_formula(name, &value.span)
            {
                changed.get_or_insert_with(|| arguments.to_vec())[index].value = formula;
            }
        }
        changed
    }

    /// Runs `work` on a formula, with the locals of the place where that was typed.
    pub(super) fn where_typed<T>(
        &mut self,
        formula: &Expr,
        work: impl FnOnce(&mut Self, &Expr) -> Result<T>,
    ) -> Result<T> {
        let passed = match &formula.kind {
            ExprKind::Passed(name, _) => self.frame.formula(name).cloned(),
            _ => None,
        };
        let Some(passed) = passed else {
            return work(self, formula);
        };
        let frame = std::mem::replace(&mut self.frame, passed.frame.clone());
        let outcome = work(self, &passed.expr);
        self.frame = frame;
        outcome
    }

    fn open(&mut self, definition: &Definition, expansion: Option<Expansion>) -> Result<()> {
        self.context.checkpoint()?;
        let name = &definition.name;
        if self.callers.len() >= MAX_CALL_DEPTH {
            refuse!("functions call each other more than {MAX_CALL_DEPTH} deep, ending in {name}";
                "a function that calls itself needs an if that stops it (ifelse works out both \
                 sides); or use a loop");
        }
        let stack_address = std::ptr::from_ref(&name).addr();
        if let Some(outermost) = self.callers.first()
            && outermost.stack_address.abs_diff(stack_address) > MAX_CALL_STACK_BYTES
        {
            refuse!("the open calls and their bodies are nested too deeply, ending in {name}";
                "name some of the parts first, or use a loop");
        }
        let frame = Frame {
            locals: Vec::new(),
            own: Some(BTreeMap::new()),
            expansion,
        };
        self.callers.push(Caller {
            frame: std::mem::replace(&mut self.frame, frame),
            table: self.state.table.clone(),
            earlier_tables: std::mem::take(&mut self.state.earlier_tables),
            last_model: self.state.last_model.clone(),
            // Last, since it swaps the state.
            visit: Visit::begin(definition, &mut self.guest, &mut self.state),
            stack_address,
        });
        Ok(())
    }
}

impl Calls for Session {
    fn definition(&self, name: &str) -> Option<Arc<Definition>> {
        self.state.functions.get(name).cloned()
    }

    fn open_expansion(&mut self, definition: &Definition) -> Result<()> {
        let outer = self.frame.expansion.as_ref();
        let expansion = Expansion {
            arguments: BTreeMap::new(),
            spent: outer.map_or(0, |outer| outer.spent),
        };
        self.open(definition, Some(expansion))
    }

    fn give(&mut self, parameter: &str, given: Given, table: Option<&Table>) {
        let local = match &given.operand {
            Operand::Rows(node) => {
                let table = table.cloned().unwrap_or_else(|| Table::empty(0));
                Local::Rows(Box::new(node.clone()), table)
            }
            Operand::Held(held) => held.downcast_ref().cloned().expect("it comes from `hold`"),
        };
        self.frame.set_own(parameter, local);
        if let Some(expansion) = &mut self.frame.expansion {
            let arguments = &mut expansion.arguments;
            arguments.insert(parameter.to_owned(), Arc::new(given));
        }
    }

    fn check_names(&self, expr: &Expr, table: Option<&Table>) -> Result<()> {
        self.require_unambiguous(expr, table).at(&expr.span)
    }

    fn close(&mut self) {
        let caller = self.callers.pop().expect("a call is open");
        let ended = std::mem::replace(&mut self.frame, caller.frame);
        if let (Some(outer), Some(inner)) = (&mut self.frame.expansion, ended.expansion) {
            outer.spent = inner.spent;
        }
        if let Some(visit) = caller.visit {
            visit.end(&mut self.guest, &mut self.state);
        }
        self.state.table = caller.table;
        self.state.earlier_tables = caller.earlier_tables;
        self.state.last_model = caller.last_model;
    }

    fn given(&self, parameter: &str) -> Option<Arc<Given>> {
        let expansion = self.frame.expansion.as_ref()?;
        expansion.arguments.get(parameter).cloned()
    }

    fn is_own_variable(&self, name: &str) -> bool {
        self.frame.own_variable(name).is_some()
    }

    fn keep_lists_whole(&mut self, keep: bool) {
        self.keeps_lists_whole = keep;
    }

    fn spend(&mut self, nodes: usize) -> usize {
        let Some(expansion) = &mut self.frame.expansion else {
            return 0;
        };
        expansion.spent += nodes;
        expansion.spent
    }
}
