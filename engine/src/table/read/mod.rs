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
mod sizes;
mod source;
mod spss;
mod stata;
mod stored;
mod stream;
mod typing;
mod unpack;
mod workbook;

pub use super::files::{Bytes, open_file, read_file};
pub use super::text::{as_seen, needs_guard};
pub(super) use arrow::batches::{Footer, Sample, Sorting};
pub(super) use delimited::Opening;
pub use delimited::decode;
pub use format::Format;
pub use input::Input;
pub use options::{Options, RowCount, Separator, TimeParts, Typed};
pub use parse::{Loaded, parse};
pub use parts::{Listing, parse_parts};
pub(super) use parts::{Outline, Part as FileTable};
pub use sizes::Sizes;
pub(super) use source::open_lazily;
pub use source::{
    Checksum, STANDARD_STREAM, fetch, is_url, read_standard_input, withhold_standard_input,
};
pub(super) use stored::with_declared_missing;
pub(super) use stream::{Packing, Sniffed, sniff};
pub use typing::doubt_about;
pub use unpack::{Unpacked, unpack};
