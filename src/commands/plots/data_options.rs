//! The options of figures of data: what divides the rows, and a histogram's bins.

use crate::error::{Located, Result};
use crate::expr::numeric;
use crate::figures::{Binning, Keys, Series};
use crate::session::Call;
use crate::table::{Table, Vector};
use crate::words::grouped;

/// More would each be narrower than a pixel.
const MOST_BINS: usize = 1000;

/// `by=`, `facet=` and `freq=`, for data of this height.
pub fn keys(call: &mut Call, table: Option<&Table>, height: usize) -> Result<Keys> {
    let mut key = |name: &str| -> Result<Option<Series>> {
        let Some(expr) = call.given(name) else {
            return Ok(None);
        };
        let (label, values) = match table.filter(|table| table.height() == height) {
            Some(table) => call.column_from(expr, table)?,
            None => call.series_from(expr, table)?,
        };
        let values = values.stretched(height).at(&expr.span)?;
        if name == "freq" {
            require_frequencies(&values).at(&expr.span)?;
        }
        Ok(Some((label, values)))
    };
    Ok(Keys {
        by: key("by")?,
        facet: key("facet")?,
        frequencies: key("freq")?,
    })
}

fn require_frequencies(values: &Vector) -> Result<()> {
    let is_wrong = |count: &f64| *count < 0.0 || count.is_infinite();
    if let Some(row) = numeric(values)?.iter().position(is_wrong) {
        refuse!("freq= is negative or infinite in row {}", row + 1;
            "it counts the observations that a row stands for");
    }
    Ok(())
}

pub fn binning(given: &Vector) -> Result<Binning> {
    let values = numeric(given)?;
    let (count, binning) = if values.len() == 1 {
        let count = given.as_count(1)?;
        (count, Binning::Count(count))
    } else if values.len() > 1
        && values
            .windows(2)
            .all(|it| it[0] < it[1] && (it[1] - it[0]).is_finite())
    {
        (values.len() - 1, Binning::Edges(values.to_vec()))
    } else {
        refuse!("the edges must be finite numbers that rise"; "write bins=20, or bins=[0, 10, 20, 50]");
    };
    if count > MOST_BINS {
        refuse!("that would be {} bins, and the limit is {}", grouped(count), grouped(MOST_BINS);
            "ask for fewer");
    }
    Ok(binning)
}
