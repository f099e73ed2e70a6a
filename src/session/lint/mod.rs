//! Finds a script's faults without running it. The session holds stand-ins for what the script would
//! make, so that the declarations, errors and hints are those of a run.

mod calls;
mod linter;
mod lone_words;
mod sourcing;
mod stand_ins;
mod statements;

pub use linter::Linter;
