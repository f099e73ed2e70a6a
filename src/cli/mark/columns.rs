//! What is asked of a table that is an answer. It reaches the checks whole, so a hand-in that changed
//! the data would change what they compare with.

use super::names::Names;
use crate::model::Value;
use crate::session::State;
use crate::table::{Table, Vector};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

/// Of the columns that the checks use.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Columns {
    /// Those that the solution makes.
    added: Names,
    /// Those that it leaves as they were, with their digests.
    intact: BTreeMap<String, u64>,
}

impl Columns {
    pub fn new(given: Option<&Table>, solved: &Table, checked: &Names) -> Self {
        let mut columns = Self::default();
        for (name, column) in solved.columns().filter(|it| checked.contains(it.0)) {
            let Some(original) = given.and_then(|table| table.column(name)) else {
                columns.added.insert(name.to_owned());
                continue;
            };
            if digest(&original) == digest(&column) {
                columns.intact.insert(name.to_owned(), digest(&column));
            }
        }
        columns
    }

    /// A hand-in's tables that may be its answer: the current one, and if columns are to be added,
    /// any with a name. All have those columns.
    pub fn candidates<'a>(&self, hand_in: &'a State) -> Vec<&'a Table> {
        let values = hand_in.variables.values();
        let named = values.filter_map(|value| match value.plain() {
            Value::Table(table) if !self.added.is_empty() => Some(table),
            _ => None,
        });
        let tables = hand_in.table.iter().chain(named);
        let has_all = |table: &&Table| self.added.iter().all(|name| table.has(name));
        tables.filter(has_all).collect()
    }

    /// Why there is no candidate.
    pub fn lack(&self) -> String {
        let names: Vec<String> = self.added.iter().map(|name| format!("`{name}`")).collect();
        match &names[..] {
            [] => "There is no current table.".into(),
            [name] => format!("No table has a column {name}; `derive` makes one."),
            _ => format!("No table has the columns {}.", names.join(", ")),
        }
    }

    /// A column that should be as it was given, and is not.
    pub fn changed_in(&self, table: &Table) -> Option<&str> {
        let mut intact = self.intact.iter();
        let changed =
            intact.find(|(name, it)| table.column(name).as_ref().map(digest) != Some(**it));
        changed.map(|(name, _)| name.as_str())
    }
}

/// The same for the same values in any order.
fn digest(column: &Vector) -> u64 {
    let of_value = |&value: &f64| {
        let mut hasher = DefaultHasher::new();
        match column.levels() {
            _ if value.is_nan() => {}
            Some(levels) => levels[value as usize].hash(&mut hasher),
            None => value.to_bits().hash(&mut hasher),
        }
        hasher.finish()
    };
    let digests = column.values().iter().map(of_value);
    digests.fold(0, u64::wrapping_add)
}
