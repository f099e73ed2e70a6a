//! Files as people save them. The stages: bytes, unpacking, the format, where the table is, raw
//! columns, types.

mod arrow;
mod cell;
mod delimited;
mod errors;
mod foreign;
mod format;
mod input;
mod json;
mod labels;
mod layout;
mod naming;
mod options;
mod parse;
mod parts;
mod record;
mod remarks;
mod source;
mod spss;
mod stata;
mod stored;
mod typing;
mod unpack;
mod workbook;

pub use super::files::{Bytes, open_file, read_file};
pub use super::text::{as_seen, needs_guard};
pub use delimited::decode;
pub use format::Format;
pub use input::Input;
pub use options::{Options, RowCount, Separator, TimeParts, Typed};
pub use parse::{Loaded, parse};
pub use parts::{Listing, parse_parts};
pub use source::{
    Checksum, STANDARD_STREAM, fetch, is_url, read_standard_input, withhold_standard_input,
};
pub use typing::doubt_about;
pub use unpack::{Unpacked, unpack};
