//! Files as people save them. The stages: bytes, unpacking, the format, where the table is, raw
//! columns, types.

mod arrow;
mod cell;
mod delimited;
mod foreign;
mod format;
mod input;
mod json;
mod labels;
mod layout;
mod naming;
mod options;
mod parts;
mod record;
mod source;
mod spss;
mod stata;
mod stored;
mod typing;
mod unpack;
mod workbook;

pub use super::files::{Bytes, read_file};
pub use super::text::{as_seen, needs_guard};
pub use delimited::decode;
pub use format::Format;
pub use input::Input;
pub use options::{Options, RowCount, Separator, TimeParts, Typed};
pub use parts::{Listing, parse_parts};
pub use source::{Checksum, STANDARD_STREAM, fetch, is_url, read_standard_input};
pub use typing::doubt_about;
pub use unpack::{Unpacked, unpack};

use super::frame::Table;
use crate::context::Context;
use crate::error::Result;

pub struct Loaded {
    pub table: Table,
    /// What was decided, for the receipt.
    pub notes: Vec<String>,
}

pub fn parse(unpacked: &Unpacked, options: &Options, context: &Context) -> Result<Loaded> {
    let read: fn(&Input, &Options, &mut Vec<String>, &Context) -> Result<Table> =
        match unpacked.format {
            Format::Text => delimited::read,
            Format::Workbook => workbook::read,
            Format::Json => json::read,
            Format::Parquet => arrow::parquet::read,
            Format::Arrow => arrow::ipc::read,
            Format::Stata => stata::read,
            Format::Spss => spss::read,
        };
    let mut notes = unpacked.notes.clone();
    let table = read(&unpacked.input, options, &mut notes, context)?;
    Ok(Loaded { table, notes })
}
