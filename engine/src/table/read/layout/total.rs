//! Recognises rows that total or average the others.

use super::vocabulary::{is_statistic, is_total, mentions_total};
use crate::numeric::stats::range;
use crate::table::numbers::{DecimalMark, read_number};
use crate::table::read::cell::{Cell, RawColumn};
use crate::words::{listed, quoted};
use std::borrow::Cow;
use std::ops::Range;

/// In bytes. Longer text is a remark that happens to hold such a word.
const LONGEST_LABEL: usize = 39;
/// A total needs two rows to sum.
const FEWEST_PARTS: usize = 2;
/// More lines of statistics than this under a table are not looked for.
const MOST_SUMMARIES: usize = 8;
/// The parts and the total may each have been rounded.
const RELATIVE_TOLERANCE: f64 = 2e-3;
/// For a total of zero, which a floating-point sum misses slightly.
const ABSOLUTE_TOLERANCE: f64 = 1e-9;
/// A rounded mean is within this share of the column's range, and few rows are.
const MEAN_TOLERANCE: f64 = 5e-3;
/// Columns of rates or years are not summed, so one column in this many is enough.
const COLUMNS_PER_SUM: usize = 3;
/// Smaller counts may add up by chance.
const TELLING_SUM: f64 = 50.0;
/// But hardly in this many columns.
const TELLING_COLUMNS: usize = 2;

/// Drops a last row that is labelled as a total and is one, and names others that may be no data.
pub fn drop_total(columns: &mut [RawColumn], height: usize, notes: &mut Vec<String>) {
    if height <= FEWEST_PARTS {
        return;
    }
    let last = height - 1;
    // A first one is often the nation among its regions.
    if let Some(label) = label_in(columns, 0, mentions_total)
        && is_labelled_sum(columns, 0, 1..height, &label)
    {
        let label = quoted(&label);
        notes.push(format!(
            "kept the first row, {label}, although it sums the others"
        ));
    }
    if let Some(label) = label_in(columns, last, mentions_total)
        && is_labelled_sum(columns, last, 0..last, &label)
    {
        let label = quoted(&label);
        notes.push(format!(
            "dropped the last row, {label}, which sums the others"
        ));
        for column in columns {
            column.truncate(last);
        }
        return;
    }

    let is_summary = |label: &str| label.to_lowercase().contains("total") || is_statistic(label);
    let last_rows = (FEWEST_PARTS..height).rev().take(MOST_SUMMARIES);
    let labels: Vec<String> = last_rows
        .map_while(|row| label_in(columns, row, is_summary))
        .collect();
    if !labels.is_empty() {
        let rows = height - labels.len();
        let labels = listed(labels.iter().rev().map(|label| quoted(label)));
        notes.push(format!(
            "kept {labels} at the end as data (rows={rows} stops above)"
        ));
    } else if last > FEWEST_PARTS && all_agree(columns, last, 0..last, sum_finding) {
        notes.push(format!(
            "kept the last row, although it sums the others (rows={last} stops above)"
        ));
    }
}

/// Whether the few rows from `first` on start with the sums or the means of the rows above them.
pub fn summarise_rows_above(columns: &[RawColumn], first: usize, height: usize) -> bool {
    let agrees = |test| all_agree(columns, first, 0..first, test);
    (first + 1..=first + MOST_SUMMARIES).contains(&height)
        && (agrees(sum_finding) || agrees(mean_finding))
}

/// The label of a last row that may be a total of more rows than these.
pub fn possible_total(columns: &[RawColumn], height: usize) -> Option<String> {
    let last = height.checked_sub(1)?;
    let label = label_in(columns, last, mentions_total)?;
    let outweighs = |column| finding(column, last, 0..last, excess_finding) == Finding::Strong;
    (is_total(&label) || columns.iter().any(outweighs)).then_some(label)
}

/// Whether the few rows from `first` on may start with the sums of more rows than are above them.
pub fn may_sum_more_rows(columns: &[RawColumn], first: usize, height: usize) -> bool {
    let outweighs = |column| finding(column, first, 0..first, excess_finding) == Finding::Strong;
    (first + 1..=first + MOST_SUMMARIES).contains(&height) && columns.iter().any(outweighs)
}

/// A cell of the row that passes the test, and that no other row has.
fn label_in(columns: &[RawColumn], row: usize, test: fn(&str) -> bool) -> Option<String> {
    for column in columns {
        let RawColumn::Cells(cells) = column else {
            continue;
        };
        let cell = cells.get(row);
        if let Some(label) = cell.as_text()
            && label.len() <= LONGEST_LABEL
            && test(label)
            && cells.iter().filter(|other| *other == cell).count() == 1
        {
            return Some(label.to_owned());
        }
    }
    None
}

/// What one column says of the idea that a row summarises others.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Finding {
    /// The row has no number here, or the others have too few.
    Nothing,
    Against,
    /// It agrees, as it might by chance.
    Weak,
    Strong,
}

/// From a row's number and the others' in its column.
type Test = fn(f64, &[f64]) -> Finding;

fn is_labelled_sum(columns: &[RawColumn], row: usize, parts: Range<usize>, label: &str) -> bool {
    let finding_in = |column| finding(column, row, parts.clone(), sum_finding);
    let findings: Vec<Finding> = columns.iter().map(finding_in).collect();
    let at_least = |level| findings.iter().filter(|it| **it >= level).count();
    let sums = at_least(Finding::Weak);
    // A label such as All Saints needs more than chance would give.
    let is_telling = is_total(label) || at_least(Finding::Strong) > 0 || sums > TELLING_COLUMNS;
    sums > 0 && COLUMNS_PER_SUM * sums >= at_least(Finding::Against) && is_telling
}

/// Without a label, every number of the row must agree.
fn all_agree(columns: &[RawColumn], row: usize, parts: Range<usize>, test: Test) -> bool {
    let mut weak = 0;
    let mut is_strong = false;
    for column in columns {
        match finding(column, row, parts.clone(), test) {
            Finding::Against => return false,
            Finding::Nothing => {}
            Finding::Weak => weak += 1,
            Finding::Strong => is_strong = true,
        }
    }
    is_strong || weak >= TELLING_COLUMNS
}

/// The decimal mark is not known yet, and a total adds up under the right one.
fn finding(column: &RawColumn, row: usize, parts: Range<usize>, test: Test) -> Finding {
    let under = |mark| {
        let own = numbers(column, row..row + 1, mark)[0];
        if own.is_nan() {
            return Finding::Nothing;
        }
        test(own, &numbers(column, parts.clone(), mark))
    };
    match column {
        RawColumn::Numbers { .. } => under(DecimalMark::Point),
        RawColumn::Cells(_) => under(DecimalMark::Point).max(under(DecimalMark::Comma)),
    }
}

fn numbers(column: &RawColumn, rows: Range<usize>, mark: DecimalMark) -> Cow<'_, [f64]> {
    let number = |cell: Cell| match cell {
        Cell::Text(text) => read_number(&text)?.under(mark),
        Cell::Number(value) | Cell::Percentage(value) | Cell::Duration(value) => Some(value),
        Cell::Whole(value) => Some(value as f64),
        _ => None,
    };
    match column {
        RawColumn::Numbers { values, .. } => values[rows].into(),
        RawColumn::Cells(cells) => rows
            .map(|row| number(cells.get(row)).unwrap_or(f64::NAN))
            .collect(),
    }
}

fn sum_finding(total: f64, others: &[f64]) -> Finding {
    let parts = || others.iter().filter(|part| part.abs() > 0.0);
    if parts().nth(FEWEST_PARTS - 1).is_none() {
        return Finding::Nothing;
    }
    let miss = (parts().sum::<f64>() - total).abs();
    if miss > RELATIVE_TOLERANCE * total.abs() + ABSOLUTE_TOLERANCE {
        Finding::Against
    } else if total.fract() == 0.0 && total.abs() < TELLING_SUM {
        Finding::Weak
    } else {
        Finding::Strong
    }
}

fn excess_finding(own: f64, others: &[f64]) -> Finding {
    let parts = || {
        others
            .iter()
            .map(|part| part.abs())
            .filter(|part| *part > 0.0)
    };
    if parts().nth(FEWEST_PARTS - 1).is_none() {
        Finding::Nothing
    } else if own.abs() >= (1.0 - RELATIVE_TOLERANCE) * parts().sum::<f64>() {
        Finding::Strong
    } else {
        Finding::Against
    }
}

fn mean_finding(own: f64, others: &[f64]) -> Finding {
    let present: Vec<f64> = others.iter().copied().filter(|it| !it.is_nan()).collect();
    let (lowest, highest) = range(&present);
    if present.len() < FEWEST_PARTS || lowest == highest {
        return Finding::Nothing;
    }
    let miss = (present.iter().sum::<f64>() / present.len() as f64 - own).abs();
    if miss > MEAN_TOLERANCE * (highest - lowest) {
        Finding::Against
    } else if miss <= ABSOLUTE_TOLERANCE * own.abs() && own.fract() != 0.0 {
        Finding::Strong
    } else {
        Finding::Weak
    }
}
