//! Choosing and renaming columns.

use super::columns::ColumnSet;
use super::step::Step;
use crate::context::Context;
use crate::error::Result;
use crate::table::{Rows, Table};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

/// Each column's new name and its old one.
#[derive(Serialize, Deserialize)]
pub(super) struct Select(Vec<(String, String)>);

impl Table {
    /// As [`Table::select`], but a scanned table stays one.
    pub fn selected<S: AsRef<str>>(
        &self,
        columns: impl IntoIterator<Item = (S, usize)>,
    ) -> Result<Table> {
        if !self.is_scanned() {
            return self.select(columns);
        }
        let old_names: Vec<&str> = self.names().collect();
        let columns: Vec<(S, usize)> = columns.into_iter().collect();
        let names = |(new, at): &(S, usize)| (new.as_ref().to_owned(), old_names[*at].to_owned());
        let step = Select(columns.iter().map(names).collect());
        Ok(self.then(step, &self.without_scan().select(columns)?))
    }
}

impl Select {
    fn pairs_for<'a>(&'a self, wanted: &'a ColumnSet) -> impl Iterator<Item = (&'a str, &'a str)> {
        let pairs = self.0.iter().map(|(new, old)| (&new[..], &old[..]));
        pairs.filter(|(new, _)| wanted.has(new))
    }
}

impl Step for Select {
    const KEEPS_ROWS: bool = true;

    fn needs(&self, wanted: &ColumnSet) -> ColumnSet {
        self.pairs_for(wanted).map(|(_, old)| old).collect()
    }

    fn apply(&self, rows: Rows, wanted: &ColumnSet, _: &Context) -> Result<Rows> {
        let batch = rows.to_table()?;
        let positions: HashMap<&str, usize> = batch.names().zip(0..).collect();
        let columns = self
            .pairs_for(wanted)
            .map(|(new, old)| (new, positions[old]));
        Ok(Rows::all(&batch.select(columns)?))
    }
}

impl Rows {
    /// A table of just these rows of a batch, which are in their order.
    pub fn to_table(&self) -> Result<Table> {
        match self.len() == self.table.height() {
            true => Ok(self.table.clone()),
            false => self.table.take(self.ids().map(|id| id as u32).collect()),
        }
    }
}
