//! The first rows of a scanned table.

use super::columns::ColumnSet;
use super::statistic::Statistic;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::merge::Merge;
use crate::table::{Rows, Table, verbs};
use serde::{Deserialize, Serialize};

/// It reads on until it has `least` rows, and keeps no more than `most`.
#[derive(Serialize, Deserialize)]
pub struct Head {
    pub columns: ColumnSet,
    pub least: usize,
    pub most: usize,
}

#[derive(Serialize, Deserialize)]
pub struct FirstRows {
    table: Table,
    most: usize,
}

impl Head {
    /// Its columns are in the order of the rows' table.
    pub fn read(&self, rows: &Rows, context: &Context) -> Result<Table> {
        let first = rows.pass(self, context)?.table;
        let position = |name: &str| first.names().position(|other| other == name);
        let wanted = self.columns.resolved_in(&rows.table);
        let names = rows.table.names().filter(|name| wanted.has(name));
        let selected = first.select(names.filter_map(|name| Some((name, position(name)?))))?;
        Ok(selected.derived_from(&rows.table))
    }
}

impl Statistic for Head {
    type State = FirstRows;

    fn columns(&self) -> ColumnSet {
        self.columns.clone()
    }

    fn of(&self, rows: &Rows, _: &Context) -> Result<FirstRows> {
        let ids = rows.ids().take(self.most).map(|id| id as u32);
        Ok(FirstRows {
            table: rows.table.take(ids.collect())?,
            most: self.most,
        })
    }

    fn is_enough(&self, state: &FirstRows) -> bool {
        state.table.height() >= self.least
    }
}

impl Merge for FirstRows {
    fn merge(&mut self, later: Self, _: &Context) -> Result<()> {
        let room = self.most - self.table.height();
        let more = verbs::filter(&later.table, |row| row < room)?;
        self.table = verbs::stack(&[self.table.clone(), more])?;
        Ok(())
    }
}
