//! `by=`: a command's expressions, worked out within groups of rows.

mod fixed;
mod hoisted;
mod probe;
mod within;

pub use probe::Probe;
pub use within::{BY, Derived, Within};
