//! A line of a file or a row of a sheet, as cells.

use super::cell::Cell;

#[derive(Clone, Debug)]
pub struct Record<'a> {
    pub cells: Vec<Cell<'a>>,
    /// From 1. A sheet's row number.
    pub line: usize,
    /// Later than `line` only if a quoted cell holds a line break.
    pub last_line: usize,
}
