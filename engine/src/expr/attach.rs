//! Works out once, for a whole table, what would otherwise be repeated for each block.

use super::functions::{Nature, Role};
use super::node::{Node, NodeKind};
use crate::error::Result;
use crate::syntax::BinaryOp;
use crate::table::{Rows, Table};

impl Node {
    /// Readies a learnt node to be evaluated block by block on `table`: columns are looked up, and
    /// whatever would cost more than a block's worth each time (`lag`, work on text) is worked out.
    pub fn attach(&self, table: &Table) -> Result<Node> {
        if let Some(column) = self.whole_column(table)? {
            let name = self.column_name().unwrap_or_default().to_owned();
            return Ok(Node::hidden(name, table, column, &self.span));
        }
        if self.is_ordered() {
            return self.precomputed(table);
        }
        let node = self.map_children(|child| child.attach(table))?;
        if self.uses_rows() && !node.is_cheap_per_block() {
            return node.precomputed(table);
        }
        Ok(node)
    }

    fn precomputed(&self, table: &Table) -> Result<Node> {
        let values = self.per_row(&Rows::all(table))?;
        Ok(Node::hidden(String::new(), table, values, &self.span))
    }

    /// Its children must be attached.
    fn is_cheap_per_block(&self) -> bool {
        let is_arithmetic = match self.role() {
            None => !matches!(self.kind, NodeKind::Binary(BinaryOp::In)),
            Some(Role::Maths(_)) => true,
            Some(_) => matches!(self.nature(), Nature::Identity | Nature::Rescaling),
        };
        is_arithmetic && !self.children.iter().any(Node::holds_text)
    }

    fn holds_text(&self) -> bool {
        match &self.kind {
            NodeKind::Constant(values) | NodeKind::Hidden { values, .. } => values.is_text(),
            _ => false,
        }
    }
}
