//! Fixes what a node takes from the rows as a whole, for reuse on other rows.

use super::functions::Role;
use super::node::{Node, NodeKind};
use crate::error::{Located, Result};
use crate::syntax::BinaryOp;
use crate::table::{Rows, Vector};

impl Node {
    /// The same node with its means, breaks, common levels and the like taken from `rows`, each of
    /// which counts as often as its frequency says.
    pub fn learn(&self, rows: &Rows) -> Result<Node> {
        if matches!(self.role(), Some(Role::Summary(_))) || !self.uses_rows() {
            return self.as_constant(rows);
        }
        let mut node = self.map_children(|child| child.learn(rows))?;
        if matches!(node.kind, NodeKind::Binary(BinaryOp::In)) {
            node.children[1] = node.children[1].as_constant(rows)?;
        }
        if let Some(Role::Learnt { learn, .. }) = node.role() {
            let operands = node.operands(rows)?;
            let learnt = learn(&node.inputs(&operands, &rows.table)).at(&self.span)?;
            node.keep(learnt);
        }
        Ok(node)
    }

    fn as_constant(&self, rows: &Rows) -> Result<Node> {
        Ok(Node::constant(self.evaluate(rows)?, &self.span))
    }

    fn keep(&mut self, learnt: Vector) {
        if let NodeKind::Call(call) = &mut self.kind {
            call.learnt = Some(learnt);
        }
    }
}
