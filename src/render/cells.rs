//! Cells as text, the same in every format.

use super::{Digits, one_line};
use crate::report::{Cell, Grid};
use crate::words::{p_value, significant, trimmed};

pub struct Column {
    pub header: String,
    pub cells: Vec<String>,
    /// Whether each cell is a number.
    pub numeric: Vec<bool>,
}

impl Column {
    pub fn is_numeric(&self) -> bool {
        self.numeric.contains(&true)
    }

    /// Pads the numbers on the right with `space`, so that their decimal points line up when set flush right.
    pub fn align_points(&mut self, space: &str) {
        let tail = |text: &str| {
            let last_digit = || {
                text.rfind(|c: char| c.is_ascii_alphanumeric())
                    .map(|at| at + 1)
            };
            text[text
                .find(['.', 'e'])
                .or_else(last_digit)
                .unwrap_or(text.len())..]
                .chars()
                .count()
        };
        let numbers = || {
            self.cells
                .iter()
                .zip(&self.numeric)
                .filter(|(_, numeric)| **numeric)
        };
        let longest = numbers().map(|(text, _)| tail(text)).max().unwrap_or(0);
        for (text, _) in self
            .cells
            .iter_mut()
            .zip(&self.numeric)
            .filter(|(_, numeric)| **numeric)
        {
            *text += &space.repeat(longest - tail(text));
        }
    }
}

pub fn columns(grid: &Grid, digits: Digits) -> Vec<Column> {
    let column = |(index, header): (usize, &String)| {
        let cells = || {
            grid.rows
                .iter()
                .map(move |row| row.get(index).unwrap_or(&Cell::Blank))
        };
        let decimals = shared_decimals(cells(), digits);
        Column {
            header: one_line(header),
            cells: cells().map(|cell| spell(cell, digits, decimals)).collect(),
            numeric: cells()
                .map(|cell| !matches!(cell, Cell::Blank | Cell::Text(_)))
                .collect(),
        }
    };
    grid.headers.iter().enumerate().map(column).collect()
}

/// The decimals that show every datum of a column in full, if they are few.
fn shared_decimals<'a>(cells: impl Iterator<Item = &'a Cell>, digits: Digits) -> Option<usize> {
    let mut decimals = 0;
    for value in cells.filter_map(|cell| {
        if let Cell::Datum(value) = cell {
            Some(value)
        } else {
            None
        }
    }) {
        let text = trimmed(*value, 12);
        let own = text
            .split_once('.')
            .map_or(0, |(_, fraction)| fraction.len());
        if text.contains('e')
            || (own > 0 && text != trimmed(*value, digits.alone().max(7)) && own > 2)
        {
            return None;
        }
        decimals = decimals.max(own);
    }
    Some(decimals)
}

fn spell(cell: &Cell, digits: Digits, shared_decimals: Option<usize>) -> String {
    let fixed = |value: f64, decimals: usize| {
        let text = format!("{value:.decimals$}");
        if text.bytes().all(|byte| b"-0.".contains(&byte)) {
            text.replace('-', "")
        } else {
            text
        }
    };
    match (cell, shared_decimals) {
        (Cell::Blank, _) => String::new(),
        (Cell::Text(text), _) => one_line(text),
        (Cell::P(p), _) => p_value(*p),
        (Cell::Wrapped(before, inner, after), _) => {
            format!("{before}{}{after}", spell(inner, digits, None))
        }
        (Cell::Fixed(value, decimals), _) if value.abs() < 1e9 => fixed(
            *value,
            (decimals + digits.in_tables())
                .saturating_sub(4)
                .max(*decimals),
        ),
        (Cell::Datum(value), Some(decimals)) if value.is_finite() => fixed(*value, decimals),
        (Cell::Datum(value), _) if value.fract() == 0.0 => trimmed(*value, digits.alone()),
        (Cell::Number(value) | Cell::Fixed(value, _) | Cell::Datum(value), _) => {
            significant(*value, digits.in_tables())
        }
    }
}

/// Facts as a grid of `across` label-and-value pairs to a row, read downwards.
pub fn facts_grid(facts: &[(String, Cell)], across: usize) -> Grid {
    let height = facts.len().div_ceil(across);
    let pair = |(label, cell): &(String, Cell)| [Cell::text(label), cell.clone()];
    let rows = (0..height).map(|row| facts[row..].iter().step_by(height).flat_map(pair).collect());
    Grid::new(vec![""; 2 * facts.len().div_ceil(height.max(1))], rows)
}

/// How many pairs to a row suit this many facts.
pub fn facts_across(count: usize) -> usize {
    match count {
        ..=3 => count.max(1),
        4 | 8 | 10 => 2,
        _ => 3,
    }
}
