//! Variables, the current table and the last model; the interpreter; and how commands get their arguments.

mod access;
mod call;
mod evaluate;
mod execute;
mod history;
mod prose;

pub use access::field_names;
pub use call::{Call, as_model, flattened};
pub use execute::read_script;
pub use history::History;
pub use prose::{Passage, passages};

use crate::error::Result;
use crate::expr::signature::Signature;
use crate::model::{Model, Value};
use crate::numeric::random::{DEFAULT_SEED, Random};
use crate::render::Digits;
use crate::table::Table;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

/// What a statement that is only this command does with its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Show,
    /// Its table becomes the current one.
    Use,
    /// Shown, and left out of the history.
    Aside,
}

pub struct Command {
    pub signature: Signature,
    pub effect: Effect,
    pub run: fn(&mut Call) -> Result<Value>,
}

/// Commands under a heading.
pub type Section = (&'static str, &'static [Command]);

/// Where a session's results go. The session itself prints nothing.
pub trait Output: Send + Sync {
    /// Several values at once come from `print`.
    fn show(&self, values: &[Value], digits: Digits) -> Result<()>;
    fn receipt(&self, lines: &[String]);
}

/// All that a failed statement must leave as it was.
#[derive(Clone)]
pub struct State {
    pub variables: BTreeMap<String, Value>,
    pub table: Option<Table>,
    /// The tables that `undo` steps back to.
    pub earlier_tables: Vec<Option<Table>>,
    pub last_model: Option<Arc<dyn Model>>,
    pub random: Random,
    pub seed: u64,
    pub digits: Digits,
    /// The name and SHA-256 of each file loaded, if they are being kept.
    pub checksums: Option<Vec<(String, String)>>,
}

#[derive(Clone)]
pub struct Session {
    pub families: &'static [Section],
    pub state: State,
    pub output: Arc<dyn Output>,
    /// Where relative paths start.
    pub folder: PathBuf,
    pub history: History,
    /// Loops' and `tune`'s variables, innermost last.
    locals: Vec<(String, Value)>,
    /// Inside `repeat` and `tune`, where a receipt each time round would bury the result.
    is_quiet: bool,
    scripts_open: usize,
}

impl Session {
    pub fn new(families: &'static [Section], output: Arc<dyn Output>) -> Self {
        let state = State {
            variables: BTreeMap::new(),
            table: None,
            earlier_tables: Vec::new(),
            last_model: None,
            random: Random::new(DEFAULT_SEED),
            seed: DEFAULT_SEED,
            digits: Digits::default(),
            checksums: None,
        };
        Self {
            families,
            state,
            output,
            folder: PathBuf::new(),
            history: History::default(),
            locals: Vec::new(),
            is_quiet: false,
            scripts_open: 0,
        }
    }

    pub fn commands(&self) -> impl Iterator<Item = &'static Command> + use<> {
        self.families.iter().flat_map(|(_, commands)| *commands)
    }

    pub fn command(&self, name: &str) -> Option<&'static Command> {
        self.commands()
            .find(|command| command.signature.name == name)
    }

    /// Every command, function and transform.
    pub fn signatures(&self) -> impl Iterator<Item = &'static Signature> + use<> {
        let functions = crate::expr::functions::all()
            .map(|function| &function.signature)
            .chain([&crate::expr::functions::QUOTE]);
        let transforms = crate::formula::transforms::TERM_FUNCTIONS
            .iter()
            .map(|entry| &entry.signature);
        self.commands()
            .map(|command| &command.signature)
            .chain(functions)
            .chain(transforms)
    }

    pub fn receipt(&self, lines: &[String]) {
        if !self.is_quiet && !lines.is_empty() {
            self.output.receipt(lines);
        }
    }

    fn make_current(&mut self, table: Table) {
        const UNDO_DEPTH: usize = 50;
        let earlier = &mut self.state.earlier_tables;
        earlier.push(self.state.table.replace(table));
        earlier.drain(..earlier.len().saturating_sub(UNDO_DEPTH));
    }

    /// Runs `work` with these variables in front of all other names, and without receipts.
    pub fn with_locals<T>(
        &mut self,
        locals: Vec<(String, Value)>,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let (depth, was_quiet) = (
            self.locals.len(),
            std::mem::replace(&mut self.is_quiet, true),
        );
        self.locals.extend(locals);
        let result = work(self);
        self.locals.truncate(depth);
        self.is_quiet = was_quiet;
        result
    }

    /// Runs `work` with another current table.
    pub fn with_table<T>(
        &mut self,
        table: Option<&Table>,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let current = std::mem::replace(&mut self.state.table, table.cloned());
        let result = work(self);
        self.state.table = current;
        result
    }
}
