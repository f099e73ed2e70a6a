//! What statements change.

use super::loaded::LoadedTables;
use super::named::Named;
use super::sheet::Sheet;
use super::undo::EarlierTables;
use crate::model::{Fit, Value};
use crate::numeric::random::{DEFAULT_SEED, Random};
use crate::render::Digits;
use crate::syntax::Definition;
use crate::table::Table;
use std::collections::BTreeMap;
use std::sync::Arc;

/// All that a failed statement must leave as it was.
#[derive(Clone)]
pub struct State {
    pub variables: Named<Value>,
    pub functions: Named<Arc<Definition>>,
    /// The variables that were set from outside or by `default`, and not assigned to since.
    /// Those of `--set` come with their values as typed.
    pub parameters: BTreeMap<String, Option<String>>,
    pub table: Option<Table>,
    pub earlier_tables: EarlierTables,
    pub loaded: LoadedTables,
    pub last_model: Option<Arc<Fit>>,
    pub random: Random,
    pub seed: u64,
    pub digits: Digits,
    pub exercises: Sheet,
    /// The name and SHA-256 of each file loaded, if they are being kept.
    pub checksums: Option<Vec<(String, String)>>,
}

impl Default for State {
    fn default() -> Self {
        Self {
            variables: Named::default(),
            functions: Named::default(),
            parameters: BTreeMap::new(),
            table: None,
            earlier_tables: EarlierTables::default(),
            loaded: LoadedTables::default(),
            last_model: None,
            random: Random::new(DEFAULT_SEED),
            seed: DEFAULT_SEED,
            digits: Digits::default(),
            exercises: Sheet::default(),
            checksums: None,
        }
    }
}

impl State {
    pub(super) fn make_current(&mut self, table: Table) {
        self.earlier_tables.push(self.table.take(), &table);
        self.table = Some(table);
        self.loaded.has_told_apart = false;
    }
}
