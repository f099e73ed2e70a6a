//! Files as people save them. The stages: bytes, text, dialect and header, raw columns, types,
//! tidying.

mod cell;
mod delimited;
mod input;
mod layout;
mod options;
mod record;
mod source;
mod typing;

pub use super::files::{Bytes, read_file};
pub use super::text::{as_seen, needs_guard};
pub use delimited::decode;
pub use input::Input;
pub use options::{Options, Separator, TimeParts, Typed};
pub use typing::doubt_about;
pub use source::{fetch, is_url};

use super::frame::Table;
use super::parquet;
use crate::context::Context;
use crate::error::Result;
pub use source::Format;

pub struct Loaded {
    pub table: Table,
    /// What was decided, for the receipt.
    pub notes: Vec<String>,
}

pub fn parse(bytes: &Bytes, options: &Options, context: &Context) -> Result<Loaded> {
    let mut notes = Vec::new();
    let table = match Format::of(bytes) {
        Format::Parquet => parquet::read(bytes, &mut notes, context)?,
        Format::Workbook => todo!(),
        Format::Gzip => refuse!("the file is compressed with gzip";
            "unpack it, or pipe it in: zcat FILE | rgs --data -"),
        Format::Text if options.sheet.is_some() => {
            refuse!("the file is not a workbook, so it has no sheets"; "leave out sheet=")
        }
        Format::Text => delimited::read(&Input::Memory(bytes.clone()), options, &mut notes, context)?,
    };
    Ok(Loaded { table, notes })
}
