//! The first records of a file, from which its dialect and its header are worked out.

use super::records::{Position, Record, Records, Separator};
use crate::error::Result;
use crate::table::dates::read_date;
use crate::table::numbers::{is_missing_mark, is_number};

/// Enough for the rows to outnumber the lines of a long title.
const SAMPLE_RECORDS: usize = 120;
/// A column's type is judged from at most this many rows at the sample's end, far from any title.
const ROWS_FOR_TYPES: usize = 24;

pub struct Sample<'a> {
    pub separator: Separator,
    /// Without blank and ruled lines.
    pub records: Vec<Record<'a>>,
    /// The usual number of cells.
    pub width: usize,
}

/// Whether the cell is a number or a date.
pub fn is_value(cell: &str) -> bool {
    is_number(cell) || read_date(cell).is_some()
}

impl<'a> Sample<'a> {
    pub fn take(text: &'a str, separator: Separator, start: Position) -> Result<Self> {
        let mut records = Vec::new();
        let non_blank = Records::new(text, separator, start)
            .filter(|record| !record.as_ref().is_ok_and(Record::is_blank));
        for record in non_blank.take(SAMPLE_RECORDS) {
            match record {
                Ok(record) if record.is_rule() => {}
                Ok(record) => records.push(record),
                Err(error) if records.is_empty() => return Err(error),
                // After other records, one that fails is reported when the body is read.
                Err(_) => break,
            }
        }
        Ok(Self {
            separator,
            width: usual_width(&records),
            records,
        })
    }

    /// The records of the usual width.
    pub fn fitting(&self) -> impl Iterator<Item = &Record<'a>> {
        self.records.iter().filter(|record| record.fits(self.width))
    }

    /// The columns that hold mostly numbers or dates.
    pub fn value_columns(&self) -> Vec<usize> {
        let rows: Vec<&Record> = self.fitting().collect();
        // The first quarter, and the first record at least, may be title and header.
        let doubtful = (rows.len() / 4).max(1);
        let first = doubtful.max(rows.len().saturating_sub(ROWS_FOR_TYPES));
        let later_rows = rows.get(first..).unwrap_or_default();
        (0..self.width)
            .filter(|&column| is_mostly_values(later_rows, column))
            .collect()
    }
}

/// The commonest number of cells; among equals, that of the earliest record with more than one.
fn usual_width(records: &[Record]) -> usize {
    let widths = || records.iter().map(|record| record.cells.len());
    let count = |width: usize| widths().filter(|other| *other == width).count();
    widths()
        .rev()
        .max_by_key(|&width| (count(width), width > 1))
        .unwrap_or(0)
}

fn is_mostly_values(rows: &[&Record], column: usize) -> bool {
    let (values, others): (Vec<&str>, Vec<&str>) = rows
        .iter()
        .map(|row| row.cell(column))
        .filter(|cell| !is_missing_mark(cell))
        .partition(|cell| is_value(cell));
    values.len() > others.len()
}
