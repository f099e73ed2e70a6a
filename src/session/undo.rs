//! The tables that `undo` steps back to, within a budget of steps and of memory.

use crate::error::Result;
use crate::table::Table;
use foldhash::HashSet;
use std::sync::Arc;

/// More than anyone steps back through by hand.
const MAX_STEPS: usize = 50;
/// What earlier tables may hold besides the current one's columns: every step on a table of a few
/// megabytes, and little of a laptop's memory.
const MAX_MEGABYTES: usize = 256;
const MAX_BYTES: usize = MAX_MEGABYTES * 1_000_000;

#[derive(Clone, Default)]
pub struct EarlierTables {
    /// The latest last.
    steps: Vec<Arc<Step>>,
    has_let_go: bool,
}

struct Step {
    table: Option<Table>,
    /// The address and the bytes of each block of memory that the table holds.
    buffers: Vec<(usize, usize)>,
    bytes: usize,
}

impl EarlierTables {
    /// Adds the table that `current` replaces, which is kept whatever its size.
    pub(super) fn push(&mut self, table: Option<Table>, current: &Table) {
        let buffers = table.as_ref().map(Table::buffers).unwrap_or_default();
        let bytes = buffers.iter().map(|(_, bytes)| bytes).sum();
        self.steps.push(Arc::new(Step {
            table,
            buffers,
            bytes,
        }));
        let kept = self.steps_within_budget(current).clamp(1, MAX_STEPS);
        let excess = self.steps.len() - kept;
        self.has_let_go |= excess > 0;
        self.steps.drain(..excess);
    }

    /// How many of the latest steps fit, with shared memory counted once.
    fn steps_within_budget(&self, current: &Table) -> usize {
        if self.steps.iter().map(|step| step.bytes).sum::<usize>() <= MAX_BYTES {
            return self.steps.len();
        }
        let in_use = current.buffers().into_iter();
        let mut counted: HashSet<usize> = in_use.map(|(address, _)| address).collect();
        let mut total = 0;
        for (newer, step) in self.steps.iter().rev().enumerate() {
            for &(address, bytes) in &step.buffers {
                if counted.insert(address) {
                    total += bytes;
                }
            }
            if total > MAX_BYTES {
                return newer;
            }
        }
        self.steps.len()
    }

    /// What was current before the latest step.
    pub fn pop(&mut self) -> Result<Option<Table>> {
        if let Some(step) = self.steps.pop() {
            return Ok(step.table.clone());
        }
        if let Some(reason) = self.end_note() {
            refuse!("there is nothing more to undo: {reason}";
                "load the table again; to keep one that you may want back, assign it to a name");
        }
        refuse!("there is nothing to undo"; "undo steps back from load, use and the table verbs")
    }

    /// Why no step is left, if there once were more.
    pub fn end_note(&self) -> Option<String> {
        (self.steps.is_empty() && self.has_let_go).then(|| {
            format!(
                "older steps were let go, since undo keeps at most {MAX_STEPS} steps and \
                 {MAX_MEGABYTES} MB"
            )
        })
    }
}
