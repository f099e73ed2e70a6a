//! The files of a scanned table, read a batch at a time.

mod files;

pub use files::{Files, Flow, Part, Reader};
