//! The first records of a file, from which its dialect and its header are worked out.

use crate::error::Result;
use crate::table::read::cell::Cell;
use crate::table::read::record::Record;

/// A column's type is judged from at most this many rows at the preview's end, far from any title.
const ROWS_FOR_TYPES: usize = 24;
/// Names, questions, units and identifiers.
const MOST_HEADER_LINES: usize = 4;

pub struct Preview<'a> {
    /// Without blank and ruled lines.
    pub records: Vec<Record<'a>>,
    /// The usual number of cells.
    pub width: usize,
}

impl<'a> Preview<'a> {
    /// Enough for the rows to outnumber the lines of a long title.
    pub const MOST_RECORDS: usize = 200;

    pub fn take(all: impl Iterator<Item = Result<Record<'a>>>) -> Result<Self> {
        let mut records = Vec::new();
        let filled = all.filter(|record| !record.as_ref().is_ok_and(Record::is_blank));
        for record in filled.take(Self::MOST_RECORDS) {
            match record {
                Ok(record) => records.push(record),
                Err(error) if records.is_empty() => return Err(error),
                // After other records, one that fails is reported when the body is read.
                Err(_) => break,
            }
        }
        Ok(Self::of(records))
    }

    pub(super) fn of(records: Vec<Record<'a>>) -> Self {
        Self {
            width: usual_width(&records),
            records,
        }
    }

    /// The records of the usual width.
    pub fn fitting(&self) -> impl Iterator<Item = &Record<'a>> {
        self.records.iter().filter(|record| record.fits(self.width))
    }

    /// The last records that are surely neither title, header nor note.
    pub(super) fn later_rows(&self) -> Vec<&Record<'a>> {
        let is_lone_text = |row: &Record| row.filled().count() == 1 && !row.has_value();
        let mut rows: Vec<&Record> = self.fitting().collect();
        let first_values = rows.iter().position(|row| row.has_value());
        let header_lines = first_values.filter(|lines| *lines <= MOST_HEADER_LINES);
        let doubtful = header_lines.unwrap_or(0).max(rows.len() / 4).max(1);
        rows.drain(..doubtful.min(rows.len()));
        if self.width > 1 && rows.iter().any(|row| !is_lone_text(row)) {
            rows.retain(|row| !is_lone_text(row));
        }
        rows.split_off(rows.len().saturating_sub(ROWS_FOR_TYPES))
    }
}

/// The commonest number of cells in the records that hold values, or else in all; among equals,
/// that of the earliest record with more than one.
fn usual_width(records: &[Record]) -> usize {
    let mut rows: Vec<&Record> = records.iter().filter(|row| row.has_value()).collect();
    if rows.len() < 2 {
        rows = records.iter().collect();
    }
    let count = |width: usize| rows.iter().filter(|row| row.cells.len() == width).count();
    let widths = records.iter().map(|record| record.cells.len());
    let usual = widths.rev().max_by_key(|&width| (count(width), width > 1));
    usual.unwrap_or(0)
}

/// Whether most of the column's cells, missing ones aside, pass the test.
pub(super) fn is_mostly(rows: &[&Record], column: usize, test: impl Fn(&Cell) -> bool) -> bool {
    let cells = rows.iter().map(|row| row.cell(column));
    let present = cells.filter(|cell| !cell.is_missing());
    let passes = present.clone().filter(|cell| test(cell)).count();
    2 * passes > present.count()
}
