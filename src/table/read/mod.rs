//! Files as people save them. The stages: bytes, text, dialect and header, raw columns, types,
//! tidying.

mod body;
mod delimited;
mod dialect;
mod doubt;
mod encoding;
mod header;
mod options;
mod raw;
mod records;
mod rewrite;
mod sample;
mod slabs;
mod source;
mod tidy;
mod total;
mod typing;
mod workbook;

pub use super::files::{Bytes, read_file};
pub use super::text::{as_seen, needs_guard};
pub use doubt::doubt_about;
pub use encoding::decode;
pub use options::Options;
pub use records::Separator;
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
        Format::Workbook => {
            let text = workbook::to_csv(bytes, options.sheet.as_deref(), &mut notes, context)?;
            let options = Options {
                separator: Some(Separator::Byte(b',')),
                ..options.clone()
            };
            delimited::read(&text, &options, &mut notes, context)?
        }
        Format::Gzip => refuse!("the file is compressed with gzip";
            "unpack it, or pipe it in: zcat FILE | rgs --data -"),
        Format::Text if options.sheet.is_some() => {
            refuse!("the file is not a workbook, so it has no sheets"; "leave out sheet=")
        }
        Format::Text => {
            let text = decode(bytes, options.encoding, &mut notes);
            delimited::read(&text, options, &mut notes, context)?
        }
    };
    Ok(Loaded { table, notes })
}
