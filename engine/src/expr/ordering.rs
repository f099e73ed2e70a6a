//! Fixes the order of a category's levels in an expression, so that it holds for other rows.

use super::functions::{self, FACTOR, Nature};
use super::node::{FunctionCall, Node, NodeKind};
use super::operators::category_order;
use crate::error::Result;
use crate::syntax::BinaryOp::{Greater, GreaterOrEqual, Less, LessOrEqual};
use crate::table::{Kind, Rows, Table, Vector};

impl Node {
    /// `factor(self, levels=, labels=)`, where no labels leave the levels their names.
    pub fn into_category(self, levels: Vector, labels: Vector) -> Node {
        let span = self.span.clone();
        let levels = Node::constant(levels, &span);
        let labels = Node::constant(labels, &span);
        let call = NodeKind::Call(FunctionCall::implicit(&FACTOR));
        Node::new(call, vec![self, levels, labels], &span)
    }

    /// What this makes a category of, or else itself.
    pub fn without_factor(&self) -> &Node {
        match self.function() {
            Some(function) if function.signature.name == FACTOR.signature.name => &self.children[0],
            _ => self,
        }
    }

    /// Where it goes by the order of a category, its operands are given the levels that this has
    /// in `table`. They may then be plain text in another table, or have another order.
    pub(super) fn keep_category_order(&mut self, table: &Table) -> Result<()> {
        if !self.goes_by_order() {
            return Ok(());
        }
        let firsts = self.children.iter().map(|child| child.first_value(table));
        if category_order(&firsts.collect::<Result<Vec<_>>>()?).is_none() {
            return Ok(());
        }
        let all = Rows::all(table);
        let operands = self.children.iter().map(|child| child.evaluate(&all));
        let operands = operands.collect::<Result<Vec<_>>>()?;
        // Beside a date, labels are read as dates.
        if operands.iter().any(|operand| operand.kind == Kind::Date) {
            return Ok(());
        }
        let levels = Vector::texts(category_order(&operands).unwrap_or_default());
        for child in self.children.iter_mut().filter(|child| child.uses_rows()) {
            *child = child
                .clone()
                .into_category(levels.clone(), Vector::numbers([]));
        }
        Ok(())
    }

    pub(super) fn goes_by_order(&self) -> bool {
        if let Some(function) = self.function() {
            let row_wise = function.signature.name;
            return functions::all().any(|other| other.nature == Nature::Extreme { row_wise });
        }
        matches!(
            self.kind,
            NodeKind::Binary(Less | LessOrEqual | Greater | GreaterOrEqual)
        )
    }
}
