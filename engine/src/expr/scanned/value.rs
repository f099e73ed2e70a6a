//! The value of an expression that summarises a scanned table.

use super::learner::learn_all;
use crate::error::{Cause, Error, Result};
use crate::expr::functions::{self, Nature};
use crate::expr::node::Node;
use crate::expr::scope::Binder;
use crate::syntax::{Expr, ExprKind};
use crate::table::{Rows, Table, Vector};

/// The columns of another table that an expression uses, as `mean(t.x)` does.
#[derive(Default)]
struct Borrowed {
    table: Option<Table>,
    /// Each as it was typed, with its position.
    columns: Vec<(String, usize)>,
}

impl Binder<'_> {
    pub(in crate::expr) fn summarised(&mut self, node: Node, table: &Table) -> Result<Vector> {
        let rows = Rows::all(table);
        // One that has a value for each row is refused there, before any pass.
        if !node.uses_rows() || node.is_per_row() {
            return node.evaluate(&rows);
        }
        self.scope.allow_passes(table)?;
        let learnt = learn_all(&[node], &rows, self.scope.context())?;
        if let Some(note) = learnt.note {
            self.scope.caution(note);
        }
        learnt.value[0].evaluate(&rows)
    }

    /// For a summary that could not be bound: its value, if it is of one scanned table's fields.
    pub(in crate::expr) fn summary_of_fields(&mut self, call: &Expr, error: Error) -> Result<Node> {
        let mut call = call.clone();
        let mut borrowed = Borrowed::default();
        let is_of_fields =
            error.cause == Some(Cause::ScannedTable) && self.borrow(&mut call, &mut borrowed);
        let Some(table) = borrowed.table.filter(|_| is_of_fields) else {
            return Err(error);
        };
        let mut binder = Binder {
            scope: &mut *self.scope,
            table: Some(&table.selected(borrowed.columns)?),
        };
        Ok(Node::constant(binder.value(&call)?, &call.span))
    }

    /// Turns each field of a scanned table into a name. Gives whether all are of one table, and the
    /// rest means the same beside any table.
    fn borrow(&mut self, expr: &mut Expr, borrowed: &mut Borrowed) -> bool {
        if self.stands_for_rows(expr) {
            return false;
        }
        if let Some((table, position)) = self.scope.scanned_field(expr, self.table) {
            let name = expr.word().map_or_else(|| expr.to_string(), str::to_owned);
            let column = (name.clone(), position);
            if !borrowed.columns.contains(&column) {
                borrowed.columns.push(column);
            }
            expr.kind = ExprKind::Name(name);
            return borrowed
                .table
                .get_or_insert_with(|| table.clone())
                .is(&table);
        }
        let is_neutral = match &expr.kind {
            ExprKind::Name(name) => !self.scope.is_lone_call(name),
            ExprKind::Call { name, .. } => {
                functions::find(name).is_some_and(|function| function.nature != Nature::RowNumber)
            }
            ExprKind::Formula(..) | ExprKind::Passed(..) | ExprKind::Repeat(..) => false,
            _ => true,
        };
        let mut children = expr.children_mut().into_iter();
        is_neutral && children.all(|child| self.borrow(child, borrowed))
    }
}
