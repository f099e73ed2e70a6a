//! Adding columns to a scanned table.

use crate::context::Context;
use crate::error::Result;
use crate::expr::Node;
use crate::expr::digest::Gist;
use crate::expr::scanned::{Learner, Learnt, learning, missing_like};
use crate::scan::{ColumnSet, Step};
use crate::table::{Rows, Table, Type, Vector};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(super) struct Derive {
    name: String,
    /// It has learnt.
    node: Node,
    /// One value of the column's type, with its levels if it is a category.
    specimen: Vector,
}

/// No definition may use an earlier one's column. They share the passes in which they learn, if any must.
pub fn derive(
    table: &Table,
    definitions: &[(&str, Node)],
    context: &Context,
) -> Result<Learnt<Table>> {
    let columns = Node::column_set(definitions.iter().map(|(_, node)| node));
    learning(&Rows::all(table), columns, context, |learner| {
        let learn = |(name, node): &(&str, Node), it: &mut Learner| Derive::learn(name, node, it);
        let Some(steps) = learner.all(definitions, learn)? else {
            return Ok(None);
        };
        let mut table = table.clone();
        for step in steps {
            let column = step.specimen.pick_or_missing(&[]);
            let schema = table.without_scan().with_column(&step.name, column)?;
            table = table.then(step, &schema);
        }
        Ok(Some(table))
    })
}

impl Derive {
    fn learn(name: &str, node: &Node, learner: &mut Learner) -> Result<Option<Self>> {
        let Some(node) = node.learn_per_row_by(learner)? else {
            return Ok(None);
        };
        let specimen = learner.specimen(&node)?;
        let specimen = match specimen.column_type() {
            Type::Text => Some(missing_like(&specimen)),
            Type::Category if !node.children.is_empty() => {
                with_all_levels(specimen, &node, learner)?
            }
            _ => Some(specimen),
        };
        Ok(specimen.map(|specimen| Self {
            name: name.to_owned(),
            node,
            specimen,
        }))
    }

    /// A batch by itself may show a narrower type, as when all its values are whole or missing.
    fn conformed(&self, values: Vector) -> Result<Vector> {
        let has_its_type = values.column_type() == self.specimen.column_type();
        if has_its_type && (values.column_type() == Type::Text || values.kind == self.specimen.kind)
        {
            return Ok(values);
        }
        Ok(Vector::unified(&[self.specimen.clone(), values])?.remove(1))
    }
}

/// A category that takes in a column of text, as `ifelse` can, gains a level for each text.
fn with_all_levels(specimen: Vector, node: &Node, learner: &mut Learner) -> Result<Option<Vector>> {
    let without_rows = node.per_row(&Rows::all(&learner.rows.table.without_scan()))?;
    if without_rows.kind == specimen.kind {
        return Ok(Some(specimen));
    }
    let Some(tally) = learner.digest(node, Gist::Tally)? else {
        return Ok(None);
    };
    let occurring = tally.stand_in().values;
    let texts = Vector::optional_texts((0..occurring.len()).map(|at| occurring.label(at)));
    Ok(Some(missing_like(&Vector::concat(&[without_rows, texts])?)))
}

impl Step for Derive {
    const KEEPS_ROWS: bool = true;

    fn needs(&self, wanted: &ColumnSet) -> ColumnSet {
        if !wanted.has(&self.name) {
            return wanted.clone();
        }
        let others: ColumnSet = wanted.names().filter(|name| *name != self.name).collect();
        others.with(&Node::column_set([&self.node]))
    }

    fn apply(&self, rows: Rows, wanted: &ColumnSet, _: &Context) -> Result<Rows> {
        if !wanted.has(&self.name) {
            return Ok(rows);
        }
        let values = self.conformed(self.node.per_row(&rows)?)?;
        Ok(Rows::all(
            &rows.to_table()?.with_column(&self.name, values)?,
        ))
    }
}
