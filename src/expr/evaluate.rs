//! A node's values on some rows of a table.

use super::functions::{Inputs, Role};
use super::node::{FunctionCall, Node, NodeKind};
use super::operators;
use crate::error::{Located, Result};
use crate::numeric::columns::Picks;
use crate::table::{Rows, Table, Vector};

impl Node {
    pub fn evaluate(&self, rows: &Rows) -> Result<Vector> {
        self.evaluate_at(&rows.table, &rows.picks())
    }

    /// For a node that uses no column.
    pub fn evaluate_without_rows(&self) -> Result<Vector> {
        self.evaluate(&Rows::all(&Table::empty(0)))
    }

    /// One value for each row.
    pub fn per_row(&self, rows: &Rows) -> Result<Vector> {
        self.evaluate(rows)?.stretched(rows.len()).at(&self.span)
    }

    /// Its value in the table's first row, which shows its kind without gathering a whole column.
    pub fn first_value(&self, table: &Table) -> Result<Vector> {
        self.evaluate_at(table, &Picks::Range(0..table.height().min(1)))
    }

    pub fn evaluate_at(&self, table: &Table, picks: &Picks) -> Result<Vector> {
        if let Some(column) = self.whole_column(table)? {
            return Ok(column.pick(picks));
        }
        if !self.is_ordered() {
            return self.evaluate_from_children(table, picks);
        }
        let all = self.evaluate_from_children(table, &Picks::Range(0..table.height()))?;
        if all.len() == table.height() {
            Ok(all.pick(picks))
        } else {
            Ok(all)
        }
    }

    /// Its values for the whole of `table`, if it is a column.
    pub(super) fn whole_column(&self, table: &Table) -> Result<Option<Vector>> {
        match &self.kind {
            NodeKind::Hidden {
                table: origin,
                values,
                ..
            } if origin.is(table) => Ok(Some(values.clone())),
            NodeKind::Hidden { name, .. } | NodeKind::Column(name) => {
                table.require(name).map(Some).at(&self.span)
            }
            _ => Ok(None),
        }
    }

    fn evaluate_from_children(&self, table: &Table, picks: &Picks) -> Result<Vector> {
        let operands = self
            .children
            .iter()
            .map(|child| child.evaluate_at(table, picks))
            .collect::<Result<Vec<_>>>()?;
        self.combine(&operands, table.height()).at(&self.span)
    }

    fn combine(&self, operands: &[Vector], height: usize) -> Result<Vector> {
        match &self.kind {
            NodeKind::Constant(value) => Ok(value.clone()),
            NodeKind::Unary(op) => operators::unary(*op, &operands[0]),
            NodeKind::Binary(op) => operators::binary(*op, &operands[0], &operands[1]),
            NodeKind::Call(call) => call.run(&call.inputs(operands, height)),
            NodeKind::List => Vector::concat(operands),
            NodeKind::Column(_) | NodeKind::Hidden { .. } => unreachable!("columns are looked up"),
        }
    }
}

impl FunctionCall {
    pub(super) fn inputs<'a>(&'a self, values: &'a [Vector], height: usize) -> Inputs<'a> {
        Inputs {
            values,
            pair_names: &self.pair_names,
            height,
        }
    }

    fn run(&self, inputs: &Inputs) -> Result<Vector> {
        match &self.function.role {
            Role::Maths(function) => operators::map_numbers(&inputs.values[0], function),
            Role::Each(run) | Role::Summary(run) | Role::Ordered(run) => run(inputs),
            Role::Learnt { learn, apply } => match &self.learnt {
                Some(learnt) => apply(inputs, learnt),
                None => apply(inputs, &learn(inputs)?),
            },
        }
    }
}
