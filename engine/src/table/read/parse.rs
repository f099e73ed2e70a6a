//! Hands a file to the reader of its format.

use super::errors::damaged;
use super::format::Format;
use super::options::Options;
use super::unpack::Unpacked;
use super::{arrow, delimited, json, spss, stata, stored, workbook};
use crate::context::Context;
use crate::error::Result;
use crate::table::frame::Table;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub struct Loaded {
    pub table: Table,
    /// What was decided, for the receipt.
    pub notes: Vec<String>,
}

pub fn parse(unpacked: &Unpacked, options: &Options, context: &Context) -> Result<Loaded> {
    let format = unpacked.format;
    let read = match format {
        Format::Text => delimited::read,
        Format::Workbook => workbook::read,
        Format::Json => json::read,
        Format::Parquet => arrow::parquet::read,
        Format::Arrow => arrow::ipc::read,
        Format::Stata => stata::read,
        Format::Spss => spss::read,
    };
    let mut notes = unpacked.notes.clone();
    let mut reading = || read(&unpacked.input, options, &mut notes, context);
    let mut table = match format {
        Format::Text | Format::Json => reading()?,
        // The libraries of the binary formats panic on some damaged files.
        _ => catch_unwind(AssertUnwindSafe(reading)).map_err(|_| damaged(format.name()))??,
    };
    if format.stores_column_types() {
        table = stored::apply_options(table, options, &mut notes)?;
    }
    Ok(Loaded { table, notes })
}
