//! Variables, the current table and the last model; the interpreter; and how commands get their
//! arguments.

mod access;
mod bookmark;
mod call;
mod columns;
mod evaluate;
mod execute;
mod exercise;
mod frame;
mod functions;
mod group;
mod guest;
mod habits;
mod history;
mod lint;
mod loaded;
mod loaded_names;
mod models;
mod named;
mod open_draw;
mod open_group;
mod own_options;
mod parameters;
mod prose;
mod repeat;
mod repeatable;
mod replay;
mod scanned;
mod scope;
mod sheet;
mod state;
mod types;
mod undo;
mod unknown;
mod unread;

pub use access::field_names;
pub use execute::{read_piped_script, read_script};
pub use exercise::Verdict;
pub use guest::Guest;
pub use history::History;
pub use lint::Linter;
pub use models::{Subject, as_model};
pub use open_draw::Earlier;
pub use prose::{Passage, passages};
pub use repeatable::{Evaluation, Repeatable};
pub use sheet::{Posed, Progress};
pub use state::State;
pub use types::{
    Call, Check, Clusters, Command, Effect, Judging, Output, Run, Section, Session, Silence,
};
