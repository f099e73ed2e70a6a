//! Functions from another session. When a key's checks call a hand-in's function, it runs among the
//! hand-in's own names and with its access to files, and so sees none of the key's.

use super::state::State;
use crate::syntax::Definition;
use crate::table::confinement::Untrusted;
use std::collections::BTreeSet;
use std::sync::Arc;

pub struct Guest {
    pub state: State,
    /// Those that the host has taken from it.
    pub names: BTreeSet<String>,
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
        let visiting = std::mem::replace(state, self.host);
        state.random = visiting.random;
        *guest = Some(self.guest);
    }
}
