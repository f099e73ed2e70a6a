//! Recognises a row that totals the others.

use super::vocabulary::{is_statistic, is_total, mentions_total};
use crate::table::numbers::{DecimalMark, read_number};
use crate::table::read::cell::{Cell, Cells, RawColumn};
use crate::words::quoted;

/// In bytes. Longer text is a remark that happens to hold such a word.
const LONGEST_LABEL: usize = 39;
/// A total needs two rows to sum.
const FEWEST_ROWS: usize = 3;
/// The parts and the total may each have been rounded.
const RELATIVE_TOLERANCE: f64 = 2e-3;
/// For a total of zero, which a floating-point sum misses slightly.
const ABSOLUTE_TOLERANCE: f64 = 1e-9;
/// Columns of rates or years are not summed, so one column in this many is enough.
const COLUMNS_PER_SUM: usize = 3;
/// Smaller counts may add up by chance.
const TELLING_SUM: f64 = 50.0;
/// But hardly in this many columns.
const TELLING_SMALL_SUMS: usize = 3;

/// Only a last row is dropped, since a first one is often the nation among its regions.
pub fn drop_total(columns: &mut [RawColumn], height: usize, notes: &mut Vec<String>) {
    if height < FEWEST_ROWS {
        return;
    }
    if let Some(label) = label_in(columns, 0, mentions_total)
        && sums_the_others(columns, 0, &label)
    {
        notes.push(format!(
            "kept the first row, {}, although it sums the others",
            quoted(&label)
        ));
    }
    let last = height - 1;
    if let Some(label) = label_in(columns, last, is_statistic).filter(|label| label.len() > 2) {
        let label = quoted(&label);
        notes.push(format!(
            "kept the last row, {label}; if it is no data, add rows={last}"
        ));
    }
    let Some(label) = label_in(columns, last, mentions_total) else {
        return;
    };
    if sums_the_others(columns, last, &label) {
        notes.push(format!(
            "dropped the last row, {}, which sums the others",
            quoted(&label)
        ));
        for column in columns {
            match column {
                RawColumn::Numbers { values, .. } => values.truncate(last),
                RawColumn::Cells(cells) => cells.truncate(last),
            }
        }
    } else if label.to_lowercase().contains("total") {
        notes.push(format!(
            "kept the last row, {}, because it does not sum the others",
            quoted(&label)
        ));
    }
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

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    /// The row has no number here, or the others have fewer than two to add.
    Nothing,
    NoSum,
    SmallSum,
    Sum,
}

fn sums_the_others(columns: &[RawColumn], row: usize, label: &str) -> bool {
    let findings: Vec<Evidence> = columns.iter().map(|column| evidence(column, row)).collect();
    let at_least = |level| findings.iter().filter(|it| **it >= level).count();
    let judged = at_least(Evidence::NoSum);
    let sums = at_least(Evidence::SmallSum);
    // A label such as All Saints needs more than chance would give.
    let is_telling = is_total(label) || at_least(Evidence::Sum) > 0 || sums >= TELLING_SMALL_SUMS;
    sums > 0 && COLUMNS_PER_SUM * sums >= judged && is_telling
}

/// The decimal mark is not known yet, and a total adds up under the right one.
fn evidence(column: &RawColumn, row: usize) -> Evidence {
    match column {
        RawColumn::Numbers { values, .. } => evidence_of(values, row),
        RawColumn::Cells(cells) if !cells.get(row).is_value() => Evidence::Nothing,
        RawColumn::Cells(cells) => {
            let under = |mark| evidence_of(&numbers(cells, mark), row);
            under(DecimalMark::Point).max(under(DecimalMark::Comma))
        }
    }
}

fn numbers(cells: &Cells, mark: DecimalMark) -> Vec<f64> {
    let number = |cell: Cell| match cell {
        Cell::Text(text) => read_number(&text)?.under(mark),
        Cell::Number(value) | Cell::Percentage(value) | Cell::Duration(value) => Some(value),
        Cell::Whole(value) => Some(value as f64),
        _ => None,
    };
    cells
        .iter()
        .map(|cell| number(cell).unwrap_or(f64::NAN))
        .collect()
}

fn evidence_of(values: &[f64], row: usize) -> Evidence {
    let total = values[row];
    let others = values[..row].iter().chain(&values[row + 1..]);
    let parts = others.filter(|part| part.abs() > 0.0);
    if total.is_nan() || parts.clone().count() < FEWEST_ROWS - 1 {
        return Evidence::Nothing;
    }
    let miss = (parts.sum::<f64>() - total).abs();
    if miss > RELATIVE_TOLERANCE * total.abs() + ABSOLUTE_TOLERANCE {
        Evidence::NoSum
    } else if total.fract() == 0.0 && total.abs() < TELLING_SUM {
        Evidence::SmallSum
    } else {
        Evidence::Sum
    }
}
