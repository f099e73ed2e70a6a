//! Cells as text, the same in every format.

use super::digits::Digits;
use super::text::one_line;
use crate::report::{Cell, Grid};
use crate::words::{p_value, significant, trimmed};

/// A datum is taken to have no more digits than this; any beyond are rounding error.
const DATUM_DIGITS: usize = 12;
/// Money keeps its cents, however many digits come before them.
const DECIMALS_ALWAYS_SHOWN: usize = 2;
/// From here on, fixed decimals would only add to ten whole digits or more.
const TOO_LARGE_FOR_DECIMALS: f64 = 1e9;

/// How a cell is placed in its column.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placing {
    Text,
    /// By its decimal point.
    Number,
    Centred,
}

#[derive(Clone)]
pub struct Column {
    pub header: String,
    pub cells: Vec<String>,
    /// One for each cell.
    pub placings: Vec<Placing>,
}

impl Placing {
    fn of(cell: &Cell) -> Self {
        match cell {
            Cell::Blank | Cell::Text(_) => Self::Text,
            Cell::Interval(..) | Cell::Remark(_) => Self::Centred,
            _ => Self::Number,
        }
    }
}

impl Column {
    fn of(grid: &Grid, index: usize, digits: Digits) -> Self {
        let rows = grid.rows.iter();
        let cells = rows.map(|row| row.get(index).unwrap_or(&Cell::Blank));
        let decimals = shared_decimals(cells.clone(), digits);
        let texts = cells.clone().map(|cell| spell(cell, digits, decimals));
        Self {
            header: one_line(&grid.headers[index]),
            cells: texts.collect(),
            placings: cells.map(Placing::of).collect(),
        }
    }

    pub fn is_numeric(&self) -> bool {
        self.placings.contains(&Placing::Number)
    }

    pub fn is_centred(&self) -> bool {
        self.placings.contains(&Placing::Centred)
    }

    pub fn numeric_rows(&self) -> Vec<usize> {
        let rows = 0..self.cells.len();
        rows.filter(|&row| self.placings[row] == Placing::Number)
            .collect()
    }

    /// Pads the numbers with `space`, so that their decimal points line up when set flush right, or
    /// centred in a column that is.
    pub fn align_points(&mut self, space: &str) {
        let rows = self.numeric_rows();
        let tails = rows.iter().map(|&row| tail_length(&self.cells[row]));
        let longest = tails.max().unwrap_or(0);
        for &row in &rows {
            let padding = longest - tail_length(&self.cells[row]);
            self.cells[row] += &space.repeat(padding);
        }
        if !self.is_centred() {
            return;
        }
        let lengths = rows.iter().map(|&row| self.cells[row].chars().count());
        let longest = lengths.max().unwrap_or(0);
        for &row in &rows {
            let padding = longest - self.cells[row].chars().count();
            self.cells[row].insert_str(0, &space.repeat(padding));
        }
    }
}

/// The characters that follow a number's whole part.
fn tail_length(number: &str) -> usize {
    let last_digit = number.rfind(|character: char| character.is_ascii_alphanumeric());
    let digits_end = last_digit.map_or(number.len(), |at| at + 1);
    let whole_end = number.find(['.', 'e']).unwrap_or(digits_end);
    number[whole_end..].chars().count()
}

pub fn columns(grid: &Grid, digits: Digits) -> Vec<Column> {
    (0..grid.headers.len())
        .map(|index| Column::of(grid, index, digits))
        .collect()
}

/// As [`columns`], with minus signs in place of hyphens, for a document.
pub fn typeset_columns(grid: &Grid, digits: Digits) -> Vec<Column> {
    let mut columns = columns(grid, digits);
    for (row, cells) in grid.rows.iter().enumerate() {
        for (column, cell) in columns.iter_mut().zip(cells) {
            if !matches!(cell, Cell::Text(_) | Cell::Remark(_)) {
                column.cells[row] = column.cells[row].replace('-', "−");
            }
        }
    }
    columns
}

pub fn has_header(columns: &[Column]) -> bool {
    columns.iter().any(|column| !column.header.is_empty())
}

pub fn row_count(columns: &[Column]) -> usize {
    columns.first().map_or(0, |column| column.cells.len())
}

/// The decimals that show every datum of a column in full, if they are few.
fn shared_decimals<'a>(cells: impl Iterator<Item = &'a Cell>, digits: Digits) -> Option<usize> {
    let most_digits = digits.alone().max(Digits::USUAL_ALONE);
    let mut shared = 0;
    for cell in cells {
        let Cell::Datum(value) = *cell else {
            continue;
        };
        let in_full = trimmed(value, DATUM_DIGITS);
        let (_, fraction) = in_full.split_once('.').unwrap_or_default();
        let is_long =
            fraction.len() > DECIMALS_ALWAYS_SHOWN && in_full != trimmed(value, most_digits);
        if is_long || in_full.contains('e') {
            return None;
        }
        shared = shared.max(fraction.len());
    }
    Some(shared)
}

fn spell(cell: &Cell, digits: Digits, shared_decimals: Option<usize>) -> String {
    match cell {
        Cell::Blank => String::new(),
        Cell::Text(text) | Cell::Remark(text) => one_line(text),
        Cell::Interval(lower, upper) => {
            let cell = |end: f64| match Cell::decimals_to_resolve(*lower, *upper) {
                Some(decimals) => Cell::Fixed(end, decimals),
                None => Cell::Number(end),
            };
            let [lower, upper] = [*lower, *upper].map(|end| spell(&cell(end), digits, None));
            format!("[{lower}, {upper}]")
        }
        Cell::P(p) => p_value(*p),
        Cell::Wrapped(before, inner, after) => {
            format!("{before}{}{after}", spell(inner, digits, None))
        }
        Cell::Fixed(value, decimals) if value.abs() < TOO_LARGE_FOR_DECIMALS => {
            let extra = digits.in_tables().saturating_sub(Digits::USUAL_IN_TABLES);
            fixed(*value, decimals + extra)
        }
        Cell::Datum(value) => match shared_decimals {
            Some(decimals) if value.is_finite() => fixed(*value, decimals),
            _ if value.fract() == 0.0 => trimmed(*value, digits.alone()),
            _ => significant(*value, digits.in_tables()),
        },
        Cell::Number(value) | Cell::Fixed(value, _) => significant(*value, digits.in_tables()),
    }
}

/// What rounds to zero has no sign.
fn fixed(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$}");
    let is_zero = text.bytes().all(|byte| b"-0.".contains(&byte));
    if is_zero { text.replace('-', "") } else { text }
}

/// Facts as a grid of label-and-value pairs, read downwards.
pub fn facts_grid(facts: &[(String, Cell)], pairs_per_row: usize) -> Grid {
    let height = facts.len().div_ceil(pairs_per_row);
    let mut rows = vec![Vec::new(); height];
    for (index, (label, value)) in facts.iter().enumerate() {
        rows[index % height].extend([Cell::text(label), value.clone()]);
    }
    let width = rows.first().map_or(0, Vec::len);
    Grid::new(vec![""; width], rows)
}

/// Three, unless fewer leave no row ragged.
pub fn facts_per_row(count: usize) -> usize {
    match count {
        ..=3 => count.max(1),
        4 | 8 | 10 => 2,
        _ => 3,
    }
}
