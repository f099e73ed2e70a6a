//! New rows that lie outside the range that a model saw.

use crate::error::Result;
use crate::model::Model;
use crate::numeric::stats::range;
use crate::syntax::name_as_typed;
use crate::table::{Kind, Rows, dates};
use crate::words::{counted, num};
use std::fmt;

pub struct Extrapolation {
    pub column: String,
    /// How many rows lie outside.
    pub count: usize,
    /// The table's row, from 0, of the first of them.
    pub first_row: usize,
    /// The least and greatest in the training rows.
    pub seen: (f64, f64),
    pub is_date: bool,
}

impl Extrapolation {
    /// One for each numeric predictor that leaves its range in `rows`.
    pub(super) fn find(model: &dyn Model, rows: &Rows) -> Result<Vec<Self>> {
        let mut found = Vec::new();
        for column in model.formula().predictor_columns() {
            let seen = column.evaluate(&model.training().rows)?;
            let new = column.evaluate(rows)?;
            if seen.is_categorical() || new.is_categorical() {
                continue;
            }
            let (low, high) = range(seen.values());
            let mut outside = rows
                .ids()
                .zip(new.values())
                .filter(|&(_, &value)| value < low || value > high);
            if let Some((first_row, _)) = outside.next() {
                found.push(Self {
                    column: column.column_name().unwrap_or_default().to_owned(),
                    count: 1 + outside.count(),
                    first_row,
                    seen: (low, high),
                    is_date: seen.kind == Kind::Date,
                });
            }
        }
        Ok(found)
    }
}

/// "TV in row 2 (seen: 0.7 to 296.4)".
impl fmt::Display for Extrapolation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let column = name_as_typed(&self.column);
        let place = if self.count == 1 {
            format!("row {}", self.first_row + 1)
        } else {
            counted(self.count, "row")
        };
        let spell = if self.is_date { dates::format } else { num };
        let (low, high) = self.seen;
        write!(
            f,
            "{column} in {place} (seen: {} to {})",
            spell(low),
            spell(high)
        )
    }
}
