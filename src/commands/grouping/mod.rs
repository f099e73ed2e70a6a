//! `by=`: a command's expressions, worked out within groups of rows.

mod hoisted;
mod probe;
mod within;

pub use within::{BY, Derived, Within};
