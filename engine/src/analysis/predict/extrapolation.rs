//! New rows that lie outside the range that a model saw.

use crate::context::Context;
use crate::error::Result;
use crate::expr::Node;
use crate::model::{Fit, InputRange};
use crate::scan::Merge;
use crate::syntax::name_as_typed;
use crate::table::{Kind, Rows, dates};
use crate::words::{counted, num};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use std::fmt;

/// What the training rows held in a numeric predictor.
#[derive(Serialize, Deserialize)]
pub(super) struct SeenRange {
    column: Node,
    /// The least and the greatest.
    ends: (f64, f64),
    is_date: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Extrapolation {
    column: String,
    /// How many rows lie outside.
    count: usize,
    /// The table's row, from 0, of the first of them. A batch does not know it.
    first_row: Option<usize>,
    seen: (f64, f64),
    is_date: bool,
}

impl SeenRange {
    pub fn all_of(fit: &Fit, context: &Context) -> Result<Vec<Self>> {
        let ranges = fit.input_ranges(context)?;
        let by_name: HashMap<&str, &InputRange> =
            ranges.iter().map(|seen| (&*seen.name, seen)).collect();
        let range_of = |column: &Node| {
            let seen = by_name.get(column.column_name()?)?;
            Some(Self {
                column: column.clone(),
                ends: (seen.low, seen.high),
                is_date: seen.kind == Kind::Date,
            })
        };
        let columns = fit.formula().predictor_columns();
        Ok(columns.into_iter().filter_map(range_of).collect())
    }

    /// `None` if all the rows lie within it.
    pub fn left_by(&self, rows: &Rows) -> Result<Option<Extrapolation>> {
        let new = self.column.evaluate(rows)?;
        if new.is_categorical() {
            return Ok(None);
        }
        let (low, high) = self.ends;
        let pairs = rows.ids().zip(new.values());
        let mut outside = pairs.filter(|&(_, &value)| value < low || value > high);
        let Some((first_row, _)) = outside.next() else {
            return Ok(None);
        };
        Ok(Some(Extrapolation {
            column: self.column.column_name().unwrap_or_default().to_owned(),
            count: 1 + outside.count(),
            first_row: rows.table.numbering().is_none().then_some(first_row),
            seen: self.ends,
            is_date: self.is_date,
        }))
    }
}

impl Merge for Extrapolation {
    fn merge(&mut self, later: Self, _: &Context) -> Result<()> {
        self.count += later.count;
        Ok(())
    }
}

/// "TV in row 2 (seen: 0.7 to 296.4)".
impl fmt::Display for Extrapolation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let column = name_as_typed(&self.column);
        let place = match self.first_row {
            Some(row) if self.count == 1 => format!("row {}", row + 1),
            _ => counted(self.count, "row"),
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
