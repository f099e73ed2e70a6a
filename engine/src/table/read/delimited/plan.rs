//! Which columns are read straight as numbers, so that their text is never held.

use crate::numeric::columns::count_where;
use crate::table::numbers::{DecimalMark, is_code_or_power, is_usual_missing_mark, read_number};
use crate::table::read::cell::{Cell, Cells, RawColumn};
use crate::table::read::layout::{Layout, plain_number};
use crate::table::read::options::{Options, Separator};
use crate::table::read::typing::{may_be_asked_as_text, needs_decimal_comma};
use std::ops::Range;

/// Whole numbers from about 2⁵³ up to 40 digits may be identifiers that lost digits.
const POSSIBLE_IDENTIFIERS: Range<f64> = 9e15..1e40;

#[derive(Clone, Copy, PartialEq, Eq)]
enum ReadAs {
    Numbers { starts_whole: bool },
    Cells,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Plan(Vec<ReadAs>);

impl Plan {
    /// From the first rows.
    pub fn new(layout: &Layout, separator: Separator, options: &Options) -> Self {
        let mut plan = vec![ReadAs::Cells; layout.width()];
        let keeps_every_mark = options.missing.as_ref().is_some_and(Vec::is_empty);
        if keeps_every_mark || is_point_in_doubt(layout, separator, options) {
            return Self(plan);
        }
        let asked_as_text = may_be_asked_as_text(&layout.column_names(), options);
        for (column, is_asked_as_text) in asked_as_text.into_iter().enumerate() {
            let cells = layout.first_rows.iter().map(|row| row.cell(column));
            if !is_asked_as_text {
                plan[column] = reading_of(cells.filter_map(Cell::as_text).collect());
            }
        }
        Self(plan)
    }

    pub fn empty_columns(&self) -> Vec<RawColumn> {
        let empty = |read_as: &ReadAs| match *read_as {
            ReadAs::Numbers { starts_whole } => RawColumn::Numbers {
                values: Vec::new(),
                starts_whole,
            },
            ReadAs::Cells => RawColumn::Cells(Cells::default()),
        };
        self.0.iter().map(empty).collect()
    }

    /// What the whole file shows that the plan should have been.
    pub fn revised(
        &self,
        columns: &[RawColumn],
        has_non_numbers: &[bool],
        options: &Options,
    ) -> Self {
        let mut plan = self.0.clone();
        for (index, column) in columns.iter().enumerate() {
            match column {
                RawColumn::Cells(cells) if needs_decimal_comma(cells, options) => {
                    return Self(vec![ReadAs::Cells; plan.len()]);
                }
                RawColumn::Numbers { values, .. }
                    if has_non_numbers[index] || has_identifier(values) =>
                {
                    plan[index] = ReadAs::Cells;
                }
                _ => {}
            }
        }
        Self(plan)
    }
}

fn reading_of(mut cells: Vec<&str>) -> ReadAs {
    if !cells.iter().all(|cell| plain_number(cell).is_some()) {
        return ReadAs::Cells;
    }
    cells.retain(|cell| !is_usual_missing_mark(cell));
    if !cells.is_empty() && cells.iter().all(|cell| is_code_or_power(cell)) {
        return ReadAs::Cells;
    }
    ReadAs::Numbers {
        starts_whole: !cells.iter().any(|cell| cell.contains(['.', 'e', 'E'])),
    }
}

/// Among semicolons, or numbers with commas, 1.234 may be a thousand and more.
fn is_point_in_doubt(layout: &Layout, separator: Separator, options: &Options) -> bool {
    if let Some(mark) = options.decimal {
        return mark == DecimalMark::Comma;
    }
    let cells = layout.first_rows.iter().flat_map(|row| row.filled());
    let mut has_doubt = separator == Separator::Byte(b';');
    for text in cells.filter_map(Cell::as_text) {
        let Some(reading) = read_number(text) else {
            continue;
        };
        if reading.evidence() == Some(DecimalMark::Point) {
            return false;
        }
        has_doubt |= text.contains(',');
    }
    has_doubt
}

fn has_identifier(values: &[f64]) -> bool {
    count_where(values, |value| POSSIBLE_IDENTIFIERS.contains(&value.abs())) > 0
}
