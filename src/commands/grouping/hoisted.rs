//! Readies an expression for groups. Each list with a value for every row is taken out, so that it
//! can follow its rows.

use super::fixed::needs_no_table;
use crate::error::Span;
use crate::expr::signature::Takes;
use crate::expr::{Grouping, Node, NodeKind, functions};
use crate::model::Value;
use crate::session::Session;
use crate::syntax::{Argument, BinaryOp, Expr, ExprKind};
use crate::table::{Table, Vector};

/// An expression, and the variables under which it is to be worked out.
pub struct Hoisted {
    pub expr: Expr,
    lists: Vec<RowList>,
}

struct RowList {
    name: String,
    values: Vector,
    span: Span,
}

impl Hoisted {
    pub fn new(expr: &Expr, session: &mut Session, table: &Table) -> Self {
        let mut hoister = Hoister {
            session,
            table,
            lists: Vec::new(),
        };
        let mut expr = expr.clone();
        hoister.visit(&mut expr);
        Self {
            expr,
            lists: hoister.lists,
        }
    }

    pub fn list_names(&self) -> Vec<String> {
        self.lists.iter().map(|list| list.name.clone()).collect()
    }

    /// Whether each list follows its rows in the node too. In `x[v > 0]` it does not.
    pub fn are_lists_followed_in(&self, node: &Node) -> bool {
        self.lists.iter().all(|list| {
            node.any(&|node| {
                matches!(node.kind, NodeKind::Hidden { .. }) && list.span.contains(&node.span)
            })
        })
    }

    pub fn locals(&self) -> Vec<(String, Value)> {
        let local = |it: &RowList| (it.name.clone(), it.values.clone().into());
        self.lists.iter().map(local).collect()
    }

    pub fn locals_in(&self, grouping: &Grouping, group: usize) -> Vec<(String, Value)> {
        let local = |it: &RowList| (it.name.clone(), grouping.part(&it.values, group).into());
        self.lists.iter().map(local).collect()
    }
}

struct Hoister<'a> {
    session: &'a mut Session,
    table: &'a Table,
    lists: Vec<RowList>,
}

impl Hoister<'_> {
    fn visit(&mut self, expr: &mut Expr) {
        if is_reference(expr)
            && needs_no_table(self.session, expr, &[], Some(self.table))
            && self.hoist(expr)
        {
            return;
        }
        match &mut expr.kind {
            // The members are a set, however many they are.
            ExprKind::Binary(BinaryOp::In, left, right) if is_reference(right) => self.visit(left),
            ExprKind::Call {
                name, arguments, ..
            } => self.visit_arguments(name, arguments),
            // Its names are those of the place where it was typed.
            ExprKind::Passed(..) => {}
            _ => {
                for child in expr.children_mut() {
                    self.visit(child);
                }
            }
        }
    }

    fn visit_arguments(&mut self, name: &str, arguments: &mut [Argument]) {
        let has_own_table = |argument: &Argument| argument.name.as_deref() == Some("data");
        if arguments.iter().any(has_own_table) {
            return;
        }
        let settings = settings_among(name, arguments);
        for (position, argument) in arguments.iter_mut().enumerate() {
            if !(settings.contains(&position) && is_reference(&argument.value)) {
                self.visit(&mut argument.value);
            }
        }
    }

    /// Whether it was taken out. What fails here stays, to fail again where its error can be told.
    fn hoist(&mut self, expr: &mut Expr) -> bool {
        let evaluate = |session: &mut Session| session.evaluate(expr);
        let Ok(value) = self.session.with_table(Some(self.table), evaluate) else {
            return false;
        };
        let Value::Vector(values) = value.plain() else {
            return false;
        };
        if values.is_scalar || values.len() != self.table.height() {
            return false;
        }
        let name = expr.word().map_or_else(|| expr.to_string(), str::to_owned);
        expr.kind = ExprKind::Name(name.clone());
        self.lists.push(RowList {
            name,
            values: values.clone(),
            span: expr.span.clone(),
        });
        true
    }
}

fn is_reference(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Name(_) | ExprKind::Field(..))
}

/// The positions of the arguments that a function takes as they stand, as `cut` does its breaks.
fn settings_among(name: &str, arguments: &[Argument]) -> Vec<usize> {
    let Some(Ok(matched)) = functions::find(name).map(|it| it.signature.sort(arguments)) else {
        return Vec::new();
    };
    let params = matched.signature().params.iter();
    let settings = params.filter(|param| param.takes != Takes::Rows);
    let given = settings.filter_map(|param| matched.given(param.name));
    let position_of = |expr: &Expr| {
        arguments
            .iter()
            .position(|it| std::ptr::eq(&it.value, expr))
    };
    given.filter_map(position_of).collect()
}
