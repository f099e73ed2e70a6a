//! A script as passages of prose and statements, and what goes into its prose.

mod dollars;
mod draft;
mod header;
mod images;
mod maths;
mod passage;
mod quotations;
mod values;

pub use passage::{Passage, passages};
pub(super) use quotations::Quotation;
