//! A few characters that show how a column's values are spread.

use crate::numeric::stats;
use crate::table::{Kind, Vector};
use crate::words::{counted, grouped};

/// A histogram of numbers, or the levels of categories. Dates have only their range.
pub fn outline(column: &Vector) -> String {
    match column.kind {
        Kind::Number => small_histogram(column.nearest_values(), None),
        Kind::Date => String::new(),
        _ => levels(column, column.tally()),
    }
}

/// Each value stands there `frequencies` times.
pub fn small_histogram(values: &[f64], frequencies: Option<&[f64]>) -> String {
    /// A character each, in what room the statistics leave.
    const BINS: usize = 8;
    const BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let finite: Vec<f64> = values.iter().copied().filter(|it| it.is_finite()).collect();
    let (low, high) = stats::range(&finite);
    let counts = stats::histogram_of_counted(values, frequencies, low, high, BINS);
    let (_, largest) = stats::range(&counts);
    let tallest = (BARS.len() - 1) as f64;
    counts
        .iter()
        .map(|count| BARS[(tallest * count / largest).ceil() as usize])
        .collect()
}

/// Every level with its count, or only the commonest if they would not fit a line. The tally is
/// as [`Vector::tally`] gives it.
pub fn levels(column: &Vector, mut tally: Vec<(f64, usize)>) -> String {
    /// About as many as fit a line.
    const MOST_IN_FULL: usize = 5;
    /// Fewer, to leave room for the number of levels.
    const COMMONEST: usize = 3;
    if tally.len() <= MOST_IN_FULL {
        return with_counts(column, &tally);
    }
    tally.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let commonest = with_counts(column, &tally[..COMMONEST]);
    format!("{}: {commonest}, …", counted(tally.len(), "level"))
}

/// "No (360), Yes (40)".
fn with_counts(column: &Vector, tally: &[(f64, usize)]) -> String {
    /// In characters: half a line, so that free text does not flood the report.
    const LONGEST_LEVEL: usize = 40;
    let mut parts = Vec::new();
    for &(value, count) in tally {
        let level = column.spell(value).unwrap_or_default();
        let level: String = level.chars().take(LONGEST_LEVEL).collect();
        parts.push(format!("{level} ({})", grouped(count)));
    }
    parts.join(", ")
}
