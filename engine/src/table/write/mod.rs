//! Writes tables as CSV, Parquet and xlsx, and any file atomically.

mod batches;
mod delimited;
mod parquet;
mod round_trip;
mod workbook;

pub use super::files::locate;
pub use super::replace::atomically;
pub use batches::{Feed, Saved, Streamed, print_batches, save_batches};
pub use round_trip::changes_on_loading;
pub use workbook::workbook_note;

use super::frame::Table;
use crate::context::Context;
use crate::error::Result;
use std::io::Write;

pub type Writer = fn(&Table, &mut dyn Write, &Context) -> Result<()>;

pub fn writer_for(extension: &str) -> Option<Writer> {
    match extension {
        "csv" => Some(|table, out, context| delimited::write(table, b',', out, context)),
        "tsv" => Some(|table, out, context| delimited::write(table, b'\t', out, context)),
        "parquet" => Some(parquet::write),
        "xlsx" => Some(workbook::write),
        _ => None,
    }
}
