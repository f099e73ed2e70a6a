//! What statements change.

use crate::model::{Fit, Value};
use crate::numeric::random::{DEFAULT_SEED, Random};
use crate::render::Digits;
use crate::table::Table;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Earlier tables hold on to their columns, so only this many are kept.
const UNDO_DEPTH: usize = 50;

/// All that a failed statement must leave as it was.
#[derive(Clone)]
pub struct State {
    pub variables: BTreeMap<String, Value>,
    /// The variables that were set from outside, and have not been assigned to since.
    pub parameters: BTreeSet<String>,
    pub table: Option<Table>,
    /// The tables that `undo` steps back to.
    pub earlier_tables: Vec<Option<Table>>,
    pub last_model: Option<Arc<Fit>>,
    pub random: Random,
    pub seed: u64,
    pub digits: Digits,
    /// The name and SHA-256 of each file loaded, if they are being kept.
    pub checksums: Option<Vec<(String, String)>>,
}

impl Default for State {
    fn default() -> Self {
        Self {
            variables: BTreeMap::new(),
            parameters: BTreeSet::new(),
            table: None,
            earlier_tables: Vec::new(),
            last_model: None,
            random: Random::new(DEFAULT_SEED),
            seed: DEFAULT_SEED,
            digits: Digits::default(),
            checksums: None,
        }
    }
}

impl State {
    pub(super) fn make_current(&mut self, table: Table) {
        let previous = self.table.replace(table);
        self.earlier_tables.push(previous);
        let excess = self.earlier_tables.len().saturating_sub(UNDO_DEPTH);
        self.earlier_tables.drain(..excess);
    }
}
