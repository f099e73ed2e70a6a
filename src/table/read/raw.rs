//! Columns as they come from polars, before they have a kind.

use crate::error::Result;
use polars::prelude::{Column, DataType};
use std::ops::Range;

/// Whole numbers from about 2⁵³ up to 40 digits may be identifiers that lost digits.
const POSSIBLE_IDENTIFIERS: Range<f64> = 9e15..1e40;

/// What polars is asked to make of a column.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ReadAs {
    Numbers,
    Text,
}

impl ReadAs {
    pub fn dtype(self) -> DataType {
        match self {
            Self::Numbers => DataType::Float64,
            Self::Text => DataType::String,
        }
    }
}

/// Whether polars, asked for numbers, reads the cell as rgs would.
pub fn is_plain_number(cell: &str) -> bool {
    cell.is_empty() || cell == "NA" || cell.parse::<f64>().is_ok()
}

/// A column's cells, trimmed, end to end.
#[derive(Default)]
pub struct Cells {
    text: String,
    ends: Vec<usize>,
}

impl Cells {
    fn push(&mut self, cell: &str) {
        self.text.push_str(cell.trim());
        self.ends.push(self.text.len());
    }

    pub fn get(&self, row: usize) -> &str {
        let start = if row == 0 { 0 } else { self.ends[row - 1] };
        &self.text[start..self.ends[row]]
    }

    /// The cells of the first `rows` rows.
    pub fn first(&self, rows: usize) -> impl Iterator<Item = &str> {
        (0..rows).map(|row| self.get(row))
    }
}

pub enum RawColumn {
    Numbers(Vec<f64>),
    Text(Cells),
}

impl RawColumn {
    pub fn empty(read_as: ReadAs) -> Self {
        match read_as {
            ReadAs::Numbers => Self::Numbers(Vec::new()),
            ReadAs::Text => Self::Text(Cells::default()),
        }
    }

    pub fn cells(&self) -> Option<&Cells> {
        match self {
            Self::Numbers(_) => None,
            Self::Text(cells) => Some(cells),
        }
    }

    pub fn reserve(&mut self, rows: usize) {
        if let Self::Numbers(values) = self {
            values.reserve(rows);
        }
    }

    pub fn append(&mut self, column: &Column) -> Result<()> {
        match self {
            Self::Text(cells) => {
                for cell in column.str()?.iter() {
                    cells.push(cell.unwrap_or("NA"));
                }
            }
            Self::Numbers(values) => {
                for chunk in column.f64()?.downcast_iter() {
                    if chunk.validity().is_none() {
                        values.extend_from_slice(chunk.values());
                    } else {
                        values.extend(chunk.iter().map(|value| *value.unwrap_or(&f64::NAN)));
                    }
                }
            }
        }
        Ok(())
    }

    /// How the column must be read for no digit to be lost.
    pub fn lossless_reading(&self) -> ReadAs {
        let Self::Numbers(values) = self else {
            return ReadAs::Text;
        };
        // Without an early exit, the loop is vectorised.
        let mut has_identifier = false;
        for value in values {
            has_identifier |= POSSIBLE_IDENTIFIERS.contains(&value.abs());
        }
        if has_identifier {
            ReadAs::Text
        } else {
            ReadAs::Numbers
        }
    }
}
