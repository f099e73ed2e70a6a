//! A cell as a file gives it, before its column has a type.

use crate::table::dates::{self, Duration, read_date, read_duration};
use crate::table::numbers::{is_missing_mark, is_number};
use crate::words::exact;
use std::borrow::Cow;

/// Delimited text has only text. Workbooks and JSON store types, which are kept.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell<'a> {
    /// Trimmed and unquoted. An empty cell is empty text.
    Text(Cow<'a, str>),
    Number(f64),
    Whole(i64),
    /// As it is shown: 10 for 10%.
    Percentage(f64),
    Truth(bool),
    /// Days since 1970.
    Date(f64),
    /// Likewise, with the time of day as the fraction.
    DateTime(f64),
    /// A length of time or a time of day, in days.
    Duration(f64),
    /// Filled, but with no value: an error, or a formula that was never calculated.
    Missing,
}

impl Cell<'_> {
    pub const EMPTY: Cell<'static> = Cell::Text(Cow::Borrowed(""));

    pub fn is_empty(&self) -> bool {
        self.as_text() == Some("")
    }

    /// `None` for a cell of a stored type.
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// Whether it is empty, or one of the usual marks for a missing number.
    pub fn is_missing(&self) -> bool {
        *self == Self::Missing || self.as_text().is_some_and(is_missing_mark)
    }

    /// Whether it is a number, a date, a time or a truth value.
    pub fn is_value(&self) -> bool {
        match self {
            Self::Text(text) => {
                is_number(text)
                    || read_date(text).is_some()
                    || matches!(read_duration(text), Some(Duration::Certain(_)))
                    || self.truth().is_some()
            }
            Self::Missing => false,
            _ => true,
        }
    }

    pub fn truth(&self) -> Option<bool> {
        match self {
            Self::Truth(truth) => Some(*truth),
            Self::Text(text) if text.eq_ignore_ascii_case("true") => Some(true),
            Self::Text(text) if text.eq_ignore_ascii_case("false") => Some(false),
            _ => None,
        }
    }

    /// For a name, a message, or a column that turns out to be text.
    pub fn spelling(&self) -> Cow<'_, str> {
        match self {
            Self::Text(text) => Cow::Borrowed(text),
            Self::Number(value) => exact(*value).into(),
            Self::Duration(days) => dates::format_duration(*days).into(),
            Self::Whole(value) => value.to_string().into(),
            Self::Percentage(value) => format!("{}%", exact(*value)).into(),
            Self::Truth(truth) => truth.to_string().into(),
            Self::Date(days) => dates::format(*days).into(),
            Self::DateTime(days) => dates::format_with_time(*days).into(),
            Self::Missing => "NA".into(),
        }
    }

    /// The same cell with no text to borrow; `None` if it is text.
    fn stored(&self) -> Option<Cell<'static>> {
        Some(match *self {
            Self::Text(_) => return None,
            Self::Number(value) => Cell::Number(value),
            Self::Whole(value) => Cell::Whole(value),
            Self::Percentage(value) => Cell::Percentage(value),
            Self::Truth(truth) => Cell::Truth(truth),
            Self::Date(days) => Cell::Date(days),
            Self::DateTime(days) => Cell::DateTime(days),
            Self::Duration(days) => Cell::Duration(days),
            Self::Missing => Cell::Missing,
        })
    }
}

/// A column's cells, with their text end to end.
#[derive(Clone, Default)]
pub struct Cells {
    text: String,
    ends: Vec<usize>,
    /// By row, as far as the last cell of a stored type, so that delimited text pays nothing.
    stored: Vec<Option<Cell<'static>>>,
}

impl Cells {
    pub fn push(&mut self, cell: &Cell) {
        if let Some(stored) = cell.stored() {
            self.stored.resize(self.ends.len(), None);
            self.stored.push(Some(stored));
        }
        self.push_text(cell.as_text().unwrap_or_default());
    }

    pub fn push_text(&mut self, text: &str) {
        self.text.push_str(text);
        self.ends.push(self.text.len());
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, row: usize) -> Cell<'_> {
        if let Some(Some(stored)) = self.stored.get(row) {
            return stored.clone();
        }
        let start = if row == 0 { 0 } else { self.ends[row - 1] };
        Cell::Text(self.text[start..self.ends[row]].into())
    }

    pub fn iter(&self) -> impl Iterator<Item = Cell<'_>> + Clone {
        (0..self.len()).map(|row| self.get(row))
    }

    pub fn truncate(&mut self, rows: usize) {
        self.ends.truncate(rows);
        self.stored.truncate(rows);
    }
}

/// A column as it was read, before it has a type.
pub enum RawColumn {
    /// Plain numbers with decimal points, and NaN for the marks of missing ones. Reading them at
    /// once spares a large file its text.
    Numbers {
        values: Vec<f64>,
        /// Whether the first rows are written with neither a decimal point nor an exponent.
        starts_whole: bool,
    },
    Cells(Cells),
}

impl RawColumn {
    pub fn truncate(&mut self, rows: usize) {
        match self {
            Self::Numbers { values, .. } => values.truncate(rows),
            Self::Cells(cells) => cells.truncate(rows),
        }
    }
}
