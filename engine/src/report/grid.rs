//! Rows of cells, each of which says how its number is to be rounded.

use crate::table::{Kind, Table, Vector};
use crate::words::exponent;

/// Against the size of its ends. Four digits show only one of such an interval's width.
const NARROW_INTERVAL: f64 = 0.01;
/// Beyond these, a ratio's digits are rounding error.
const MOST_DECIMALS: i32 = 12;
/// From here on a datum may be shown rounded, which a whole number never is.
const FIRST_ROUNDED_DATUM: u64 = 1_000_000_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Blank,
    Text(String),
    /// A statistic, shown to the session's significant digits.
    Number(f64),
    /// Shown to this many decimals.
    Fixed(f64, usize),
    /// A value from the data or a count, shown with no more digits than it has.
    Datum(f64),
    /// A p-value.
    P(f64),
    /// The two ends of an interval, centred under the number that it belongs to.
    Interval(f64, f64),
    /// A word in a column of numbers, which is centred among them.
    Remark(String),
    /// Another cell with text before and after it; its decimal point still lines up.
    Wrapped(&'static str, Box<Cell>, &'static str),
}

impl Cell {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub fn count(count: usize) -> Self {
        Self::Datum(count as f64)
    }

    /// With all its digits.
    pub fn whole(whole: i64) -> Self {
        if whole.unsigned_abs() < FIRST_ROUNDED_DATUM {
            Self::Datum(whole as f64)
        } else {
            // Wrapped, the digits line up as a number's do.
            Self::text(whole.to_string()).marked("")
        }
    }

    /// The decimals that show two digits of an interval's width, if it is so narrow that the usual
    /// ones would not, as for an odds ratio per dollar.
    pub fn decimals_to_resolve(lower: f64, upper: f64) -> Option<usize> {
        let width = upper - lower;
        let is_narrow = width > 0.0 && width < NARROW_INTERVAL * upper.abs();
        is_narrow.then(|| (1 - exponent(width, 2)).clamp(0, MOST_DECIMALS) as usize)
    }

    pub fn marked(self, mark: &'static str) -> Self {
        Self::Wrapped("", Box::new(self), mark)
    }

    /// Blank in place of a missing number.
    pub fn or_blank(self) -> Self {
        match self {
            Self::Number(value) | Self::Fixed(value, _) | Self::Datum(value) | Self::P(value)
                if value.is_nan() =>
            {
                Self::Blank
            }
            other => other,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Grid {
    /// All empty for a grid without a header.
    pub headers: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    /// A rule is drawn above this row.
    pub rule_above: Option<usize>,
}

impl Grid {
    pub fn new<S: Into<String>>(
        headers: impl IntoIterator<Item = S>,
        rows: impl IntoIterator<Item = Vec<Cell>>,
    ) -> Self {
        Self {
            headers: headers.into_iter().map(Into::into).collect(),
            rows: rows.into_iter().collect(),
            rule_above: None,
        }
    }

    /// These rows of a table.
    pub fn of_table(table: &Table, rows: impl IntoIterator<Item = usize>) -> Self {
        let columns: Vec<ShownColumn> = table
            .columns()
            .map(|(name, vector)| ShownColumn::new(table, name, vector))
            .collect();
        let cells = |row| columns.iter().map(|column| column.cell(row)).collect();
        Self::new(table.names(), rows.into_iter().map(cells))
    }
}

struct ShownColumn {
    vector: Vector,
    holds_p_values: bool,
}

impl ShownColumn {
    fn new(table: &Table, name: &str, vector: Vector) -> Self {
        // A table does not record what its columns mean, so a table of tests is known by its names.
        let holds_p_values = name == "p" && (table.has("term") || table.has("estimate"));
        Self {
            vector,
            holds_p_values,
        }
    }

    fn cell(&self, row: usize) -> Cell {
        if !matches!(self.vector.kind, Kind::Number) {
            return Cell::Text(self.vector.label(row).unwrap_or_else(|| "NA".into()));
        }
        let value = self.vector.values()[row];
        if self.holds_p_values && (0.0..=1.0).contains(&value) {
            Cell::P(value)
        } else if let Some(whole) = self.vector.whole(row) {
            Cell::whole(whole)
        } else {
            Cell::Datum(value)
        }
    }
}
