//! New rows that lie outside the range that a model saw.

use crate::context::Context;
use crate::error::Result;
use crate::model::{Fit, InputRange};
use crate::syntax::name_as_typed;
use crate::table::{Kind, Rows, dates};
use crate::words::{counted, num};
use foldhash::HashMap;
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
    pub(super) fn find(fit: &Fit, rows: &Rows, context: &Context) -> Result<Vec<Self>> {
        let ranges = fit.input_ranges(context)?;
        let by_name: HashMap<&str, &InputRange> =
            ranges.iter().map(|seen| (&*seen.name, seen)).collect();
        let mut found = Vec::new();
        for column in fit.formula().predictor_columns() {
            let Some(seen) = column.column_name().and_then(|name| by_name.get(name)) else {
                continue;
            };
            let new = column.evaluate(rows)?;
            if !new.is_categorical() {
                found.extend(Self::beyond(seen, rows, new.values()));
            }
        }
        Ok(found)
    }

    /// `values` has one for each of `rows`.
    fn beyond(seen: &InputRange, rows: &Rows, values: &[f64]) -> Option<Self> {
        let pairs = rows.ids().zip(values);
        let mut outside = pairs.filter(|&(_, &value)| value < seen.low || value > seen.high);
        let (first_row, _) = outside.next()?;
        Some(Self {
            column: seen.name.clone(),
            count: 1 + outside.count(),
            first_row,
            seen: (seen.low, seen.high),
            is_date: seen.kind == Kind::Date,
        })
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
