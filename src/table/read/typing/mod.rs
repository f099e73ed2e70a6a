//! Gives each column its type, from all its cells and from what the rest of the file shows.

mod doubt;

pub use doubt::doubt_about;

use super::cell::{Cells, RawColumn};
use super::options::{Options, Separator};
use crate::context::Context;
use crate::error::Result;
use crate::table::vector::Vector;

/// What the columns were read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Every cell is text.
    Delimited(Separator),
    /// A workbook or JSON, in which a cell that is text was stored as text.
    Typed,
}

/// The names are unique, and as the table will have them.
pub fn typed_columns(
    _names: &[String],
    _columns: Vec<RawColumn>,
    _origin: Origin,
    _options: &Options,
    _notes: &mut Vec<String>,
    _context: &Context,
) -> Result<Vec<Vector>> {
    todo!()
}

/// Whether the cells are all numbers, and some only with a decimal comma.
pub fn needs_decimal_comma(_cells: &Cells, _options: &Options) -> bool {
    todo!()
}

/// Whether `text=` names this column.
pub fn is_asked_as_text(_name: &str, _options: &Options) -> bool {
    todo!()
}
