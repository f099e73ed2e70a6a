//! Functions from another session. When a key's checks call a hand-in's function, it runs among the
//! hand-in's own names and with its access to files, and so sees none of the key's.

use super::state::State;
use crate::model::Value;
use crate::numeric::random::Random;
use crate::syntax::Definition;
use crate::table::confinement::Untrusted;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

pub struct Guest {
    state: State,
    /// Those that the host has taken from it.
    names: BTreeSet<String>,
    /// For each function that has given the host a result, whether all were models.
    gave_models: Mutex<BTreeMap<String, bool>>,
}

impl Guest {
    pub fn new(state: State, names: BTreeSet<String>) -> Self {
        Self {
            state,
            names,
            gave_models: Mutex::default(),
        }
    }

    pub(super) fn note_result(&self, function: &str, result: &Value) {
        if let Ok(mut functions) = self.gave_models.lock() {
            let is_model = matches!(result.plain(), Value::Model(_));
            *functions.entry(function.to_owned()).or_insert(true) &= is_model;
        }
    }

    /// At least one, and nothing else.
    pub fn gave_models(&self, function: &str) -> bool {
        let functions = self.gave_models.lock();
        functions.is_ok_and(|functions| functions.get(function) == Some(&true))
    }
}

/// An open call of a guest's function.
#[derive(Clone)]
pub(super) struct Visit {
    host: State,
    guest: Arc<Guest>,
    _untrusted: Arc<Untrusted>,
}

impl Visit {
    /// Swaps the guest's state in, if the function is one of its own. Until the visit ends there is
    /// no guest, so the calls inside it swap nothing.
    pub fn begin(
        definition: &Definition,
        guest: &mut Option<Arc<Guest>>,
        state: &mut State,
    ) -> Option<Self> {
        let guest = guest.take_if(|guest| guest.names.contains(&definition.name))?;
        // As for any function, the current table and the random stream are the caller's.
        let visiting = State {
            table: state.table.clone(),
            random: state.random.clone(),
            seed: state.seed,
            ..guest.state.clone()
        };
        Some(Self {
            host: std::mem::replace(state, visiting),
            guest,
            _untrusted: Arc::new(Untrusted::begin()),
        })
    }

    pub fn end(self, guest: &mut Option<Arc<Guest>>, state: &mut State) {
        *state = self.host;
        // The stream moves on, so that the next call draws anew, and to a place that owes nothing
        // to what the guest drew or seeded.
        state.random = Random::new(state.random.seed());
        *guest = Some(self.guest);
    }
}
