//! The rows left out of a fit, and how that is told.

use super::variable::Variable;
use crate::context::Context;
use crate::error::Result;
use crate::scan::Merge;
use crate::syntax::name_as_typed;
use crate::table::Table;
use crate::words::{counted, grouped, listed};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Dropped {
    /// For missing values.
    pub count: usize,
    /// Columns or terms, each with its number of missing rows.
    pub causes: Vec<(String, usize)>,
    /// Complete rows with a weight or a frequency of zero.
    pub weightless: usize,
    /// Rows that are alone in an absorbed group.
    pub singletons: usize,
    /// The rows of absorbed groups in which every count is zero.
    pub all_zero: usize,
}

impl Dropped {
    /// Refuses a table that had no rows, or none without a missing value.
    pub fn require_some_of(&self, row_count: usize, table: &Table) -> Result<()> {
        if row_count == 0 {
            refuse!("{} has no rows", table.name;
                "load a table that has some, or `undo` a filter that kept none");
        }
        if self.count == row_count {
            refuse!("every row has a missing value, in {}", self.listed_causes();
                "leave out the emptiest column, or fill() it");
        }
        Ok(())
    }

    /// Puts the causes, which batches found in any order, in that of the variables.
    pub fn sort_causes_as(&mut self, variables: &[Variable]) {
        let names_of = |variable: &Variable| {
            let columns = variable.column_names().into_iter().map(name_as_typed);
            Vec::from_iter(columns.chain([variable.typed.clone()]))
        };
        let names: Vec<String> = variables.iter().flat_map(names_of).collect();
        let place = |(name, _): &(String, usize)| names.iter().position(|it| it == name);
        self.causes.sort_by_cached_key(place);
    }

    fn listed_causes(&self) -> String {
        let spell = |(name, count): &(String, usize)| format!("{name} ({})", grouped(*count));
        listed(self.causes.iter().map(spell))
    }

    pub fn total(&self) -> usize {
        self.count + self.weightless + self.singletons + self.all_zero
    }

    pub fn note(&self) -> Option<String> {
        self.note_naming("weight")
    }

    /// `zero` is what the weightless rows have none of.
    pub fn note_naming(&self, zero: &str) -> Option<String> {
        let mut parts = Vec::new();
        if self.count > 0 {
            let rows = counted(self.count, "row");
            let causes = self.listed_causes();
            parts.push(format!("{rows} with missing values in {causes}"));
        }
        if self.weightless > 0 {
            let rows = counted(self.weightless, "row");
            parts.push(format!("{rows} with a {zero} of zero"));
        }
        if self.singletons > 0 {
            let rows = counted(self.singletons, "singleton");
            parts.push(format!("{rows} (alone in an absorbed group)"));
        }
        if self.all_zero > 0 {
            let rows = counted(self.all_zero, "row");
            parts.push(format!("{rows} of absorbed groups whose counts are all 0"));
        }
        (!parts.is_empty()).then(|| format!("Left out {}.", parts.join(", and ")))
    }
}

/// A scanned table takes no absorbed effects, so it has none of their rows to merge.
impl Merge for Dropped {
    fn merge(&mut self, later: Self, _: &Context) -> Result<()> {
        self.count += later.count;
        self.weightless += later.weightless;
        for (name, count) in later.causes {
            match self.causes.iter_mut().find(|(known, _)| *known == name) {
                Some((_, total)) => *total += count,
                None => self.causes.push((name, count)),
            }
        }
        Ok(())
    }
}
