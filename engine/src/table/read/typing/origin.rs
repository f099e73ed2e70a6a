//! The kinds of file whose cells are typed.

use crate::table::read::options::Separator;

/// What the columns were read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Every cell is text.
    Delimited(Separator),
    /// A workbook or JSON, in which a cell that is text was stored as text.
    Typed,
}
