//! Where the table is among a file's records.

use super::options::Options;
use super::record::Record;
use crate::context::Context;
use crate::error::Result;
use crate::table::frame::Table;

/// The table among a sheet's rows, which are in order and of one width. Empty rows may be left out.
pub fn read_sheet<'a>(
    _records: impl Iterator<Item = Record<'a>> + Clone,
    _options: &Options,
    _notes: &mut Vec<String>,
    _context: &Context,
) -> Result<Table> {
    todo!()
}
