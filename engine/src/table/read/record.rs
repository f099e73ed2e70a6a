//! A line of a file or a row of a sheet, as cells.

use super::cell::Cell;
use crate::error::Error;
use crate::words::{counted, quoted};

/// A ruled line holds one of these. Fewer dashes are a mark for a missing value.
pub const RULES: [&str; 4] = ["---", "===", "___", "```"];
/// Enough for a receipt to show which line is meant.
const CELLS_QUOTED: usize = 8;

#[derive(Clone, Debug)]
pub struct Record<'a> {
    pub cells: Vec<Cell<'a>>,
    /// From 1. A sheet's row number.
    pub line: usize,
    /// Later than `line` only if a quoted cell holds a line break.
    pub last_line: usize,
}

impl<'a> Record<'a> {
    /// Empty past the record's end.
    pub fn cell(&self, column: usize) -> &Cell<'a> {
        self.cells.get(column).unwrap_or(&Cell::EMPTY)
    }

    /// The cells that are not empty.
    pub fn filled(&self) -> impl Iterator<Item = &Cell<'a>> + Clone {
        self.cells.iter().filter(|cell| !cell.is_empty())
    }

    /// The width without empty cells at the end.
    pub fn extent(&self) -> usize {
        let last_filled = self.cells.iter().rposition(|cell| !cell.is_empty());
        last_filled.map_or(0, |last| last + 1)
    }

    /// Whether it has this many cells, and any more are empty.
    pub fn fits(&self, width: usize) -> bool {
        self.cells.len() >= width && self.extent() <= width
    }

    pub fn has_value(&self) -> bool {
        self.filled().any(Cell::is_value)
    }

    /// Empty, or ruled as under a Markdown or psql header, or a Markdown fence.
    pub fn is_blank(&self) -> bool {
        self.filled()
            .all(|cell| cell.as_text().is_some_and(is_ruled))
    }

    /// Whether it is on the line after `other`.
    pub fn follows(&self, other: &Record) -> bool {
        self.line == other.last_line + 1
    }

    /// Its start, for a message.
    pub fn excerpt(&self) -> String {
        let cells: Vec<_> = self
            .filled()
            .take(CELLS_QUOTED)
            .map(Cell::spelling)
            .collect();
        quoted(&cells.join(" "))
    }

    pub fn wrong_width(&self, width: usize) -> Error {
        let hint = if self.cells.len() > width {
            "put quotes around a cell that holds the separator, or remove the extra cell"
        } else {
            "complete the row, or remove it; notes under the table need an empty line above them"
        };
        let cells = counted(self.cells.len(), "cell");
        error!("line {} has {cells} where the table has {width}", self.line; "{hint}")
    }
}

fn is_ruled(cell: &str) -> bool {
    let is_rule = cell.bytes().all(|byte| b"-=_+:`".contains(&byte)) || cell.starts_with("```");
    is_rule && RULES.iter().any(|rule| cell.contains(rule))
}
