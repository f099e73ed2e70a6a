//! Fixes what a node takes from the rows as a whole, for reuse on other rows.

use super::functions::Role;
use super::node::{Node, NodeKind};
use crate::error::{Located, Result};
use crate::syntax::BinaryOp;
use crate::table::Rows;

impl Node {
    /// The same node with its means, breaks, common levels and the like taken from `rows`.
    pub fn learn(&self, rows: &Rows) -> Result<Node> {
        if matches!(self.role(), Some(Role::Summary(_))) || !self.uses_rows() {
            return self.as_constant(rows);
        }
        let mut node = self.map_children(|child| child.learn(rows))?;
        if matches!(node.kind, NodeKind::Binary(BinaryOp::In)) {
            node.children[1] = node.children[1].as_constant(rows)?;
        }
        node.learn_call(rows)?;
        Ok(node)
    }

    fn as_constant(&self, rows: &Rows) -> Result<Node> {
        Ok(Node::constant(self.evaluate(rows)?, &self.span))
    }

    /// Has a function that learns do so. Its arguments have learnt already.
    fn learn_call(&mut self, rows: &Rows) -> Result<()> {
        let NodeKind::Call(call) = &mut self.kind else {
            return Ok(());
        };
        let Role::Learnt { learn, .. } = call.function.role else {
            return Ok(());
        };
        let values = self.children.iter().map(|child| child.evaluate(rows));
        let values = values.collect::<Result<Vec<_>>>()?;
        let learnt = learn(&call.inputs(&values, rows.table.height())).at(&self.span)?;
        call.learnt = Some(learnt);
        Ok(())
    }
}
