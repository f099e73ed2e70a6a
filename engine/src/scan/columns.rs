//! The columns that a pass must read.

use crate::table::Table;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ColumnSet(BTreeSet<String>);

impl ColumnSet {
    pub fn all_of(table: &Table) -> Self {
        table.names().collect()
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub fn with(mut self, others: &ColumnSet) -> Self {
        self.0.extend(others.0.iter().cloned());
        self
    }

    /// As the table spells them. Those that it lacks are left for whoever uses them to refuse.
    pub(super) fn resolved_in(&self, table: &Table) -> Self {
        self.names().filter_map(|it| table.resolve(it)).collect()
    }
}

impl<'a> FromIterator<&'a str> for ColumnSet {
    fn from_iter<I: IntoIterator<Item = &'a str>>(names: I) -> Self {
        Self(names.into_iter().map(str::to_owned).collect())
    }
}
