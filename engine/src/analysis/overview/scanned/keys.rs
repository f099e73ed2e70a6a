//! The groups of scanned rows, and their sizes.

use super::labelled::{Labelled, Noted, columns_of, learn_together, nodes_of};
use crate::context::Context;
use crate::error::Result;
use crate::expr::scanned::Learner;
use crate::expr::{Grouping, Node};
use crate::numeric::columns::Picks;
use crate::scan::{ColumnSet, Keyed, Statistic};
use crate::table::groups::Groups;
use crate::table::{Rows, Table, Vector};
use serde::{Deserialize, Serialize};

/// They have learnt. Without any, the rows are one group. As a statistic, they count each group.
#[derive(Clone, Serialize, Deserialize)]
pub struct Keys(pub Vec<Labelled>);

/// The groups of one batch.
pub struct Split {
    /// Each key's value in each row.
    pub keys: Vec<Vector>,
    pub groups: Groups,
}

impl Keys {
    pub fn learn(key: &Node, learner: &mut Learner) -> Result<Option<Node>> {
        let learnt = key.learn_per_row_by(learner)?;
        if learnt.as_ref().is_some_and(|it| !it.uses_rows()) {
            let error = error!("{} is a single value, so it tells no rows apart", key.span.text();
                "give a column, or a variable that holds its name");
            return Err(error.at(&key.span));
        }
        Ok(learnt)
    }

    pub fn split(&self, rows: &Rows) -> Result<Split> {
        let columns = columns_of(&self.0, rows)?.into_iter();
        let keys: Vec<Vector> = columns.map(|(_, values)| values).collect();
        let groups = Groups::by_appearance(&keys, rows.len())?;
        Ok(Split { keys, groups })
    }

    /// The groups in the order that a loaded table's have. Each has one row: the place of its entry.
    pub fn grouping<T>(&self, entries: &Keyed<T>) -> Result<Grouping> {
        let labels = self.0.iter().map(|(label, _)| label.clone());
        let values = (0..self.0.len()).map(|index| entries.key(index));
        Grouping::new(labels.zip(values).collect(), entries.len())
    }
}

impl Split {
    /// A group's part of a vector that has a value for each row.
    pub fn part(&self, column: &Vector, group: usize) -> Vector {
        match self.groups.count() {
            1 => column.clone(),
            _ => column.pick(&Picks::List(self.groups.rows_of(group))),
        }
    }

    /// `states` has one for each group.
    pub fn keyed<T>(&self, states: impl IntoIterator<Item = T>) -> Keyed<T> {
        Keyed::new(&self.keys, &self.groups, states)
    }

    pub fn sizes(&self) -> Keyed<usize> {
        self.keyed(self.groups.iter().map(<[u32]>::len))
    }
}

impl Statistic for Keys {
    type State = Keyed<usize>;

    const LABEL: &'static str = "counting";

    fn columns(&self) -> ColumnSet {
        Node::column_set(nodes_of(&self.0))
    }

    fn of(&self, rows: &Rows, _: &Context) -> Result<Keyed<usize>> {
        Ok(self.split(rows)?.sizes())
    }
}

/// The number of rows in each group, after the group's keys.
pub fn count(table: &Table, keys: &[Labelled], context: &Context) -> Result<Noted> {
    let rows = Rows::all(table);
    let ([keys], notes) = learn_together([(keys, Keys::learn)], &rows, context)?;
    let keys = Keys(keys);
    let sizes = rows.pass(&keys, context)?;
    let grouping = keys.grouping(&sizes)?;
    let counts = grouping
        .groups
        .key(&Vector::counts(sizes.states().copied()));
    let mut columns = grouping.keys;
    columns.push(("n".into(), counts));
    let value = Table::with_unique_names(columns)?.into();
    Ok(Noted { value, notes })
}
