//! A call of the user's function of one expression becomes the nodes of that expression. It is then
//! learnt, grouped and saved like any other, and no longer needs the function.

use super::bind::Wanted;
use super::calls::{Given, Operand, sort_arguments};
use super::functions;
use super::node::{Node, NodeKind};
use super::scope::Binder;
use crate::context::MAX_EXPANSION;
use crate::error::{Error, Located, Result, Span};
use crate::syntax::{Argument, Definition, Expr, ExprKind};
use crate::words::grouped;
use std::sync::Arc;

/// A node is counted again at each call that it passes through, so this leaves room for the largest
/// expansion to be some calls deep, and still refuses within a moment.
const MAX_WORK: usize = 20 * MAX_EXPANSION;

/// Gives a term's inputs, and whatever else is known of it.
type BindTerm<T> = fn(&mut Binder, &Expr) -> Result<(Vec<Node>, T)>;

/// A call that can be expanded.
pub(super) struct Expandable<'e> {
    definition: Arc<Definition>,
    arguments: &'e [Argument],
    span: &'e Span,
}

impl Expandable<'_> {
    fn body(&self) -> &Expr {
        self.definition.expression().expect("it can be expanded")
    }
}

impl Binder<'_> {
    /// Whether the user has defined a function of this name.
    pub fn is_defined(&mut self, name: &str) -> bool {
        self.scope.calls().definition(name).is_some()
    }

    pub(super) fn expandable<'e>(&mut self, expr: &'e Expr) -> Option<Expandable<'e>> {
        let (name, arguments) = expr.as_call()?;
        let definition = self.scope.calls().definition(name)?;
        definition.expression()?;
        Some(Expandable {
            definition,
            arguments,
            span: &expr.ungrouped().span,
        })
    }

    pub(super) fn expand(&mut self, call: &Expandable, wanted: Wanted) -> Result<Node> {
        let node = self.within(call, wanted, |binder| binder.bind(call.body(), wanted))?;
        self.returned(node, call)
    }

    /// Where `expr` calls a function whose body is a call of a term function, such as `poly`, the
    /// inputs and the rest that `bind_term` makes of that body.
    pub fn expand_term<T>(
        &mut self,
        expr: &Expr,
        is_term: impl Fn(&str) -> bool,
        bind_term: BindTerm<T>,
    ) -> Result<Option<(Vec<Node>, T)>> {
        let Some(call) = self.expandable(expr) else {
            return Ok(None);
        };
        if !call.body().as_call().is_some_and(|(name, _)| is_term(name)) {
            return Ok(None);
        }
        let bind_body = |binder: &mut Self| bind_term(binder, call.body().ungrouped());
        let (inputs, rest) = self.within(&call, Wanted::Rows, bind_body)?;
        let inputs = inputs.into_iter().map(|input| self.returned(input, &call));
        Ok(Some((inputs.collect::<Result<_>>()?, rest)))
    }

    /// One use of a parameter, if `name` is one whose argument was bound to rows.
    pub(super) fn parameter(&mut self, name: &str, wanted: Wanted) -> Result<Option<Node>> {
        let Some(given) = self.scope.calls().given(name) else {
            return Ok(None);
        };
        self.spend(given.size)?;
        let Operand::Rows(node) = &given.operand else {
            return Ok(None);
        };
        let mut node = node.clone();
        if wanted == Wanted::Value {
            unpin_lists(&mut node);
        }
        Ok(Some(node))
    }

    /// Runs `work` in the function's scope, with its parameters bound.
    fn within<T>(
        &mut self,
        call: &Expandable,
        wanted: Wanted,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let mut arguments = Vec::new();
        for typed in sort_arguments(&call.definition, call.arguments).at(call.span)? {
            arguments.push(typed.map(|expr| self.given(expr, wanted)).transpose()?);
        }
        let calls = self.scope.calls();
        calls.open_expansion(&call.definition).at(call.span)?;
        let outcome = self
            .give_all(call, arguments, wanted)
            .and_then(|()| work(self));
        self.scope.calls().close();
        outcome.map_err(|error| error.called_at(call.span))
    }

    /// The defaults come last, since they may use the other parameters.
    fn give_all(
        &mut self,
        call: &Expandable,
        arguments: Vec<Option<Given>>,
        wanted: Wanted,
    ) -> Result<()> {
        let mut defaults = Vec::new();
        for (parameter, given) in call.definition.parameters.iter().zip(arguments) {
            if let Some(given) = given {
                self.scope.calls().give(&parameter.name, given, self.table);
            } else if let Some(default) = &parameter.default {
                defaults.push((&parameter.name, default));
            }
        }
        for (name, default) in defaults {
            self.scope.calls().check_names(default, self.table)?;
            let given = self.given(default, wanted)?;
            self.scope.calls().give(name, given, self.table);
        }
        self.scope.calls().check_names(call.body(), self.table)
    }

    fn given(&mut self, expr: &Expr, wanted: Wanted) -> Result<Given> {
        let operand = self.operand(expr, wanted)?;
        let label = self.respelt(expr);
        let size = match &operand {
            Operand::Rows(node) => node_count(node).max(expr_count(&label)),
            Operand::Held(_) => expr_count(&label),
        };
        if size > MAX_EXPANSION {
            return Err(too_large().at(&expr.span));
        }
        self.spend(size).at(&expr.span)?;
        Ok(Given {
            operand,
            label,
            size,
        })
    }

    /// As [`Binder::bind`], but what the session works out need not be a number or a list.
    fn operand(&mut self, expr: &Expr, wanted: Wanted) -> Result<Operand> {
        let expr = expr.ungrouped();
        if let Some(call) = self.expandable(expr) {
            let bind_body = |binder: &mut Self| binder.operand(call.body(), wanted);
            return match self.within(&call, wanted, bind_body)? {
                Operand::Rows(node) => self.returned(node, &call).map(Operand::Rows),
                held => Ok(held),
            };
        }
        if self.is_for_session(expr) {
            let held = self.scope.hold(expr, self.table).at(&expr.span)?;
            return Ok(Operand::Held(held));
        }
        self.bind(expr, wanted).map(Operand::Rows)
    }

    fn is_for_session(&mut self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Name(name) => {
                let is_held = self.scope.is_variable(name) || self.scope.is_loaded_table(name);
                !self.stands_for_rows(expr) && is_held
            }
            ExprKind::Call { name, .. } => {
                name != functions::QUOTE.name && functions::find(name).is_none()
            }
            ExprKind::Index(base, _) => !self.stands_for_rows(base),
            ExprKind::Field(..) | ExprKind::Formula(..) | ExprKind::Repeat(..) => true,
            _ => false,
        }
    }

    /// Whether it names a column, or a parameter whose argument was bound to rows.
    pub(super) fn stands_for_rows(&mut self, expr: &Expr) -> bool {
        let ExprKind::Name(name) = &expr.kind else {
            return false;
        };
        match self.scope.calls().given(name) {
            Some(given) => matches!(given.operand, Operand::Rows(_)),
            None => self.column_for(name).is_some(),
        }
    }

    /// The body's nodes as a part of the caller's expression.
    fn returned(&mut self, mut node: Node, call: &Expandable) -> Result<Node> {
        let size = node_count(&node);
        if size > MAX_EXPANSION {
            return Err(too_large().at(call.span));
        }
        self.spend(size).at(call.span)?;
        place_at_call(&mut node, call);
        Ok(node)
    }

    fn spend(&mut self, nodes: usize) -> Result<()> {
        if self.scope.calls().spend(nodes) > MAX_WORK {
            return Err(too_large());
        }
        Ok(())
    }
}

fn too_large() -> Error {
    error!("written out, these calls are too large: the limit is {} parts", grouped(MAX_EXPANSION);
        "each use of a parameter repeats its argument, so derive or assign the inner calls first")
}

/// Messages and model files then quote the call, which is what was typed there.
fn place_at_call(node: &mut Node, call: &Expandable) {
    if call.definition.span.contains(&node.span) {
        node.span = node.span.called_at(call.span);
    }
    for child in &mut node.children {
        place_at_call(child, call);
    }
}

/// A list that is as long as the table follows its rows, but not where a plain list is wanted.
fn unpin_lists(node: &mut Node) {
    if let NodeKind::Hidden { values, .. } = &node.kind {
        node.kind = NodeKind::Constant(values.clone());
    }
    for child in &mut node.children {
        unpin_lists(child);
    }
}

fn node_count(node: &Node) -> usize {
    1 + node.children.iter().map(node_count).sum::<usize>()
}

fn expr_count(expr: &Expr) -> usize {
    1 + expr.children().into_iter().map(expr_count).sum::<usize>()
}
