//! Explains why a column that looks like numbers or dates is text.

mod dates;
mod numbers;

pub use numbers::are_codes;

use crate::error::Error;
use crate::table::numbers::is_missing_mark;
use crate::table::vector::Vector;
use crate::words::{counted, listed, quoted};

/// Enough to see what is wrong, in a message of one line.
const ODD_LEVELS_SHOWN: usize = 5;

/// A text that occurs in the column.
#[derive(Clone, Copy)]
struct Level<'a> {
    text: &'a str,
    count: usize,
}

/// Why a text column is probably not meant as text, and what settles it.
pub fn doubt_about(name: &str, column: &Vector) -> Option<Error> {
    let texts = column.levels()?;
    let mut levels = Vec::new();
    for (code, count) in column.tally() {
        let text = &texts[code as usize];
        if !is_missing_mark(text) {
            levels.push(Level { text, count });
        }
    }
    let suspect = Suspect {
        name,
        column,
        levels: &levels,
    };
    let doubt = suspect.as_numbers().or_else(|| suspect.as_dates());
    doubt.or_else(|| suspect.as_times())
}

struct Suspect<'a> {
    name: &'a str,
    column: &'a Vector,
    levels: &'a [Level<'a>],
}

impl<'a> Suspect<'a> {
    fn texts(&self) -> impl Iterator<Item = &'a str> + Clone {
        self.levels.iter().map(|level| level.text)
    }

    /// The levels that fail the test; `None` unless most cells pass it.
    fn exceptions(&self, test: impl Fn(&str) -> bool) -> Option<Vec<Level<'a>>> {
        let total = cell_count(self.levels);
        let mut odd = Vec::new();
        let mut odd_cells = 0;
        for level in self.levels.iter().filter(|level| !test(level.text)) {
            odd.push(*level);
            odd_cells += level.count;
            if 2 * odd_cells >= total {
                return None;
            }
        }
        (total > 0).then_some(odd)
    }

    /// `"none" and "tbd" (3 cells, first in row 7)`.
    fn describe(&self, odd: &[Level]) -> String {
        let shown = &odd[..odd.len().min(ODD_LEVELS_SHOWN)];
        let texts = self.column.levels().unwrap_or_default();
        let is_shown = |code: f64| shown.iter().any(|level| level.text == texts[code as usize]);
        let mut codes = self.column.values().iter();
        let first_row = codes.position(|&code| !code.is_nan() && is_shown(code));
        format!(
            "{} ({}, first in row {})",
            listed(shown.iter().map(|level| quoted(level.text))),
            counted(cell_count(odd), "cell"),
            first_row.unwrap_or(0) + 1
        )
    }
}

/// The value of `na=` that makes them missing, or the first few.
fn as_missing_marks(odd: &[Level]) -> String {
    let shown = odd.iter().take(ODD_LEVELS_SHOWN);
    let marks: Vec<String> = shown.map(|level| quoted(level.text)).collect();
    match &marks[..] {
        [only] => only.clone(),
        _ => format!("[{}]", marks.join(", ")),
    }
}

fn cell_count(levels: &[Level]) -> usize {
    levels.iter().map(|level| level.count).sum()
}
