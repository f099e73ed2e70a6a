//! The tables that `load` has read, each under the name of its data or its file.

use crate::table::Table;
use std::sync::Arc;

/// More than anyone refers back to by name.
const MAX_NAMES: usize = 100;
/// What the tables before the latest may hold between them: as much as `undo`'s.
pub const MAX_MEGABYTES: usize = 256;
const MAX_BYTES: usize = MAX_MEGABYTES * 1_000_000;

#[derive(Clone, Default)]
pub struct LoadedTables {
    /// The latest first.
    entries: Arc<Vec<Loaded>>,
    /// Whether the user has been told that the current table is no longer the loaded one.
    pub has_told_apart: bool,
}

#[derive(Clone)]
pub struct Loaded {
    pub name: String,
    /// `None` once it has been let go.
    pub table: Option<Table>,
    bytes: usize,
}

impl LoadedTables {
    /// Keeps it whatever its size, and earlier ones while they fit.
    pub fn add(&mut self, source: &str, table: &Table) {
        let file = source.rsplit(['/', '\\']).next().unwrap_or(source);
        let name = file.split('.').next().unwrap_or(file);
        let entries = Arc::make_mut(&mut self.entries);
        entries.retain(|it| it.name != name);
        entries.truncate(MAX_NAMES - 1);
        let mut total = 0;
        for earlier in entries.iter_mut().filter(|it| it.table.is_some()) {
            if total + earlier.bytes > MAX_BYTES {
                earlier.table = None;
            } else {
                total += earlier.bytes;
            }
        }
        let latest = Loaded {
            name: name.to_owned(),
            table: Some(table.clone()),
            bytes: table.buffers().iter().map(|(_, bytes)| bytes).sum(),
        };
        entries.insert(0, latest);
    }

    /// In any letter case, if none has this very name.
    pub fn find(&self, name: &str) -> Option<&Loaded> {
        let exact = self.entries.iter().find(|it| it.name == name);
        exact.or_else(|| {
            self.entries
                .iter()
                .find(|it| it.name.eq_ignore_ascii_case(name))
        })
    }

    pub fn table(&self, name: &str) -> Option<&Table> {
        self.find(name)?.table.as_ref()
    }

    pub fn tables(&self) -> impl Iterator<Item = (&str, &Table)> {
        let entries = self.entries.iter();
        entries.filter_map(|it| Some((it.name.as_str(), it.table.as_ref()?)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_table_is_let_go_by_the_next_load_and_a_small_one_is_not() {
        let mut loaded = LoadedTables::default();
        loaded.add("data/small.csv.gz", &Table::empty(1));
        loaded.add("large.csv", &Table::empty(2));
        Arc::make_mut(&mut loaded.entries)[0].bytes = MAX_BYTES + 1;
        loaded.add("next", &Table::empty(3));
        let names: Vec<&str> = loaded.tables().map(|(name, _)| name).collect();
        assert_eq!(names, ["next", "small"]);
        assert!(loaded.find("large").is_some());
    }
}
