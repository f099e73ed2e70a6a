//! Each row goes to the fold of its label or its cluster.

use super::batch::rows_have_changed;
use crate::error::Result;
use crate::formula::Variable;
use crate::resample::deal::Portion;
use crate::scan::{ColumnSet, Key};
use crate::table::Rows;
use crate::table::groups::Groups;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Labels {
    /// It has learnt.
    pub variable: Variable,
    pub groups: HashMap<Key, u32>,
}

impl Labels {
    pub fn columns(&self) -> ColumnSet {
        Variable::column_set([&self.variable])
    }

    pub fn portions(&self, batch: &Rows) -> Result<Vec<Portion>> {
        let labels = [self.variable.node().per_row(batch)?];
        let alike = Groups::by_appearance(&labels, batch.len())?;
        let group_of = |&row: &u32| self.groups.get(&Key::of(&labels[0], row as usize));
        let groups: Option<Vec<&u32>> = alike.first_rows.iter().map(group_of).collect();
        let groups = groups.ok_or_else(|| rows_have_changed(batch))?;
        let whole = |at: usize| Portion::whole(batch, at, *groups[alike.of_row[at] as usize]);
        Ok((0..batch.len()).map(whole).collect())
    }
}
