//! Fixes what a node takes from the rows as a whole, for reuse on other rows.

use super::functions::{COMPARED_DATE, Role};
use super::node::{FunctionCall, Node, NodeKind};
use super::operators::is_read_as_dates;
use crate::error::{Located, Result};
use crate::syntax::BinaryOp;
use crate::table::Rows;

impl Node {
    /// The same node with its means, breaks, common levels and the like taken from `rows`, each of
    /// which counts as often as its frequency says.
    pub fn learn(&self, rows: &Rows) -> Result<Node> {
        if matches!(self.role(), Some(Role::Summary(_))) || !self.uses_rows() {
            return self.as_constant(rows);
        }
        let mut node = self.map_children(|child| child.learn(rows))?;
        if let NodeKind::Binary(BinaryOp::In) = node.kind {
            node.children[1] = node.children[1].as_constant(rows)?;
        }
        node.learn_own(rows)
    }

    /// What this very node learns, once its operands have.
    pub(super) fn learn_own(mut self, rows: &Rows) -> Result<Node> {
        if self.is_comparison() {
            self.learn_compared_dates(rows)?;
        }
        self.keep_category_order(&rows.table)?;
        self.learn_call(rows)
    }

    /// Whether this very node may learn how text is written or ordered.
    pub(super) fn learns_spelling(&self) -> bool {
        let reads = matches!(self.role(), Some(Role::Reading { .. }));
        reads || self.is_comparison() || self.goes_by_order()
    }

    pub(super) fn is_comparison(&self) -> bool {
        matches!(self.kind, NodeKind::Binary(op) if op.is_comparison())
    }

    fn as_constant(&self, rows: &Rows) -> Result<Node> {
        Ok(Node::constant(self.evaluate(rows)?, &self.span))
    }

    /// Has a function that learns do so. Its arguments have learnt already.
    fn learn_call(mut self, rows: &Rows) -> Result<Node> {
        let Some(Role::Learnt { learn, .. } | Role::Reading { learn, .. }) = self.role() else {
            return Ok(self);
        };
        let operands = self.operands(rows)?;
        let learnt = learn(&self.inputs(&operands, rows.table.height())).at(&self.span)?;
        if let NodeKind::Call(call) = &mut self.kind {
            call.learnt = Some(learnt);
        }
        Ok(self)
    }

    /// A comparison reads text beside a date as dates. That becomes a call, which keeps the order.
    pub(super) fn learn_compared_dates(&mut self, rows: &Rows) -> Result<()> {
        let left = self.children[0].evaluate(rows)?;
        let right = self.children[1].evaluate(rows)?;
        let text = if is_read_as_dates(&left, &right) {
            &mut self.children[0]
        } else if is_read_as_dates(&right, &left) {
            &mut self.children[1]
        } else {
            return Ok(());
        };
        let call = NodeKind::Call(FunctionCall::implicit(&COMPARED_DATE));
        let dates = Node::new(call, vec![text.clone()], &text.span);
        *text = if dates.uses_rows() {
            dates.learn_call(rows)?
        } else {
            dates.as_constant(rows)?
        };
        Ok(())
    }
}
