//! Leaving out rows of a scanned table.

use crate::context::Context;
use crate::error::{Located, Result};
use crate::expr::scanned::{Learner, Learnt, learning};
use crate::expr::{Node, Verdicts};
use crate::scan::{ColumnSet, Step};
use crate::table::{Rows, Table, Vector, verbs};
use serde::{Deserialize, Serialize};

/// What a row needs, to be kept.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Demand {
    AllTrue,
    NoneMissing,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Filter {
    /// They have learnt.
    nodes: Vec<Node>,
    demand: Demand,
}

/// It takes a pass only if a node must learn.
pub fn filter(
    table: &Table,
    nodes: &[Node],
    demand: Demand,
    context: &Context,
) -> Result<Learnt<Table>> {
    let learn = |node: &Node, learner: &mut Learner| {
        let learnt = node.learn_per_row_by(learner)?;
        if let Some(learnt) = &learnt {
            let specimen = learner.specimen(learnt)?;
            demand
                .judge(&specimen, &mut Verdicts::new(1))
                .at(&node.span)?;
        }
        Ok(learnt)
    };
    let rows = Rows::all(table);
    learning(&rows, Node::column_set(nodes), context, |learner| {
        let nodes = learner.all(nodes, learn)?;
        Ok(nodes.map(|nodes| table.then(Filter { nodes, demand }, table)))
    })
}

impl Demand {
    fn judge(self, values: &Vector, verdicts: &mut Verdicts) -> Result<()> {
        match self {
            Self::AllTrue => verdicts.require(values),
            Self::NoneMissing => {
                let are_present = values.values().iter().map(|value| Some(!value.is_nan()));
                verdicts.require(&Vector::bools(are_present))
            }
        }
    }
}

impl Step for Filter {
    fn needs(&self, wanted: &ColumnSet) -> ColumnSet {
        Node::column_set(&self.nodes).with(wanted)
    }

    fn apply(&self, rows: Rows, wanted: &ColumnSet, _: &Context) -> Result<Rows> {
        let mut verdicts = Verdicts::new(rows.len());
        for node in &self.nodes {
            self.demand.judge(&node.per_row(&rows)?, &mut verdicts)?;
        }
        let batch = rows.to_table()?;
        let columns = batch.names().zip(0..).filter(|(name, _)| wanted.has(name));
        let narrow = batch.select(columns)?;
        if (0..rows.len()).all(|row| verdicts.holds_in(row)) {
            return Ok(Rows::all(&narrow));
        }
        let kept = verbs::filter(&narrow, |row| verdicts.holds_in(row))?;
        Ok(Rows::all(&kept))
    }
}
