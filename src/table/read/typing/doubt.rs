//! Explains why a column that looks like numbers or dates is text.

use crate::error::Error;
use crate::table::dates::read_date;
use crate::table::numbers::{is_missing_mark, is_number, read_number};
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
    doubt_about_numbers(name, column, &levels).or_else(|| doubt_about_dates(name, column, &levels))
}

fn doubt_about_numbers(name: &str, column: &Vector, levels: &[Level]) -> Option<Error> {
    let (numbers, odd): (Vec<Level>, Vec<Level>) =
        levels.iter().partition(|level| is_number(level.text));
    if cell_count(&numbers) <= cell_count(&odd) {
        return None;
    }
    let is_ambiguous =
        |level: &&Level| read_number(level.text).is_some_and(|reading| reading.is_ambiguous());
    Some(if let Some(first) = odd.first() {
        error!("{name} is mostly numbers, but is text because of {}", describe(&odd, column);
            "load with na={} or write number({name}) to make them missing, or C({name}) for \
             categories", quoted(first.text))
    } else if let Some(ambiguous) = numbers.iter().find(is_ambiguous) {
        let example = quoted(ambiguous.text);
        error!("{name} stays text: {example} could have a thousands mark or a decimal mark";
            "load with decimal=\".\" or decimal=\",\"")
    } else {
        error!("{name} is text that looks like numbers, as in {}", quoted(numbers[0].text);
            "its cells may mix units or decimal marks, or be long identifiers; write \
             number({name}), or C({name}) for categories")
    })
}

fn doubt_about_dates(name: &str, column: &Vector, levels: &[Level]) -> Option<Error> {
    let (dates, odd): (Vec<Level>, Vec<Level>) = levels
        .iter()
        .partition(|level| read_date(level.text).is_some());
    if cell_count(&dates) <= cell_count(&odd) {
        return None;
    }
    Some(if let Some(first) = odd.first() {
        error!("{name} is mostly dates, but is text because of {}", describe(&odd, column);
            "load with na={} or write date({name}) to make them missing", quoted(first.text))
    } else {
        error!("{name} stays text: its dates, such as {}, do not settle whether the day or the \
                month comes first", quoted(dates[0].text);
            "load with dates=dmy or dates=mdy")
    })
}

fn cell_count(levels: &[Level]) -> usize {
    levels.iter().map(|level| level.count).sum()
}

/// `"n.a." and "tbd" (3 cells, first in row 7)`.
fn describe(odd: &[Level], column: &Vector) -> String {
    let shown = &odd[..odd.len().min(ODD_LEVELS_SHOWN)];
    let texts = column.levels().unwrap_or_default();
    let is_shown = |code: f64| shown.iter().any(|level| level.text == texts[code as usize]);
    let mut codes = column.values().iter();
    let first_row = codes.position(|&code| !code.is_nan() && is_shown(code));
    format!(
        "{} ({}, first in row {})",
        listed(shown.iter().map(|level| quoted(level.text))),
        counted(cell_count(odd), "cell"),
        first_row.unwrap_or(0) + 1
    )
}
