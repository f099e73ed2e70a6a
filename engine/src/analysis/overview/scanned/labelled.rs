//! What a view of a scanned table is given, and what it gives.

use crate::context::Context;
use crate::error::Result;
use crate::expr::Node;
use crate::expr::scanned::{Learner, learning};
use crate::model::Value;
use crate::report::Report;
use crate::table::{Rows, Vector};

/// An expression that is bound to the table, after its label.
pub type Labelled = (String, Node);

/// How an expression learns from the table.
pub(super) type Learn = fn(&Node, &mut Learner) -> Result<Option<Node>>;

pub struct Noted {
    pub value: Value,
    /// They say which quantiles went into it that are approximate.
    pub notes: Vec<String>,
}

impl Noted {
    /// The value, shown with the notes under it.
    pub fn into_value(self) -> Value {
        let (report, source) = match &self.value {
            _ if self.notes.is_empty() => return self.value,
            Value::Shown(shown) => (shown.report.clone(), shown.source.clone()),
            Value::Table(table) => (Report::default().data(table), None),
            _ => unreachable!("a view is a table"),
        };
        let report = report.notes(self.notes);
        match source {
            Some(source) => self.value.shown_with_source(report, source),
            None => self.value.shown_as(report),
        }
    }
}

/// Has each list of expressions learn in its own way, in passes that they share. With them comes
/// any note.
pub(super) fn learn_together<const N: usize>(
    lists: [(&[Labelled], Learn); N],
    rows: &Rows,
    context: &Context,
) -> Result<([Vec<Labelled>; N], Vec<String>)> {
    let all = lists.iter().flat_map(|(list, _)| *list);
    let columns = Node::column_set(all.map(|(_, node)| node));
    let learnt = learning(rows, columns, context, |learner| {
        learner.all(&lists, |(list, learn), learner| {
            learner.all(*list, |(label, node), learner| {
                Ok(learn(node, learner)?.map(|node| (label.clone(), node)))
            })
        })
    })?;
    let mut lists = learnt.value.into_iter();
    let lists = std::array::from_fn(|_| lists.next().unwrap_or_default());
    Ok((lists, Vec::from_iter(learnt.note)))
}

/// The values in each of some rows that are in memory, of expressions that have learnt.
pub(super) fn columns_of(exprs: &[Labelled], rows: &Rows) -> Result<Vec<(String, Vector)>> {
    let column = |(label, node): &Labelled| Ok((label.clone(), node.per_row(rows)?));
    exprs.iter().map(column).collect()
}

pub(super) fn nodes_of(exprs: &[Labelled]) -> impl Iterator<Item = &Node> {
    exprs.iter().map(|(_, node)| node)
}
