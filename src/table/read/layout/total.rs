//! Recognises a last row that totals the others.

use super::body::Body;
use super::header::Layout;
use super::options::Options;
use super::raw::RawColumn;
use super::typing::Typing;
use crate::context::Context;
use crate::error::Result;
use crate::table::numbers::read_number;
use crate::words::quoted;

const TOTAL_WORDS: [&str; 10] = [
    "total", "totals", "sum", "all", "totale", "totaal", "summe", "gesamt", "somme", "suma",
];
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

/// The typing of the rows above the total; `None` if the last row is not one.
pub fn typing_without_total<'a>(
    body: &mut Body,
    layout: &Layout,
    options: &'a Options,
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<Option<Typing<'a>>> {
    let Some(label) = total_label(body).map(quoted) else {
        return Ok(None);
    };
    let typing = Typing::survey(body.rows - 1, body, layout, options, context)?;
    if last_row_sums_the_others(body, &typing) {
        notes.push(format!(
            "dropped the last row, {label}, which sums the others"
        ));
        return Ok(Some(typing));
    }
    if label.to_lowercase().contains("total") {
        notes.push(format!(
            "kept the last row, {label}, because it does not sum the others"
        ));
    }
    Ok(None)
}

/// A cell of the last row that says "total", and that no other row has.
fn total_label<'a>(body: &'a Body) -> Option<&'a str> {
    if body.rows < FEWEST_ROWS {
        return None;
    }
    let last = body.rows - 1;
    for cells in body.columns.iter().filter_map(RawColumn::cells) {
        let label = cells.get(last);
        if says_total(label) && cells.first(last).all(|cell| cell != label) {
            return Some(label);
        }
    }
    None
}

fn says_total(cell: &str) -> bool {
    let is_total_word = |word: &str| TOTAL_WORDS.iter().any(|t| word.eq_ignore_ascii_case(t));
    cell.len() <= LONGEST_LABEL && cell.split(|c: char| !c.is_alphabetic()).any(is_total_word)
}

fn last_row_sums_the_others(body: &Body, typing: &Typing) -> bool {
    let verdicts: Vec<bool> = (0..body.columns.len())
        .filter_map(|column| ends_in_its_sum(body, column, typing))
        .collect();
    let sums = verdicts.iter().filter(|is_sum| **is_sum).count();
    !verdicts.is_empty() && COLUMNS_PER_SUM * sums >= verdicts.len()
}

/// `None` unless the column holds numbers, and one in its last row.
fn ends_in_its_sum(body: &Body, column: usize, typing: &Typing) -> Option<bool> {
    let last = body.rows - 1;
    match &body.columns[column] {
        RawColumn::Numbers(values) => is_sum(values[last], &values[..last]),
        RawColumn::Text(cells) => {
            let mark = typing.decimal_mark_of(column)?;
            let total = read_number(cells.get(last))?.under(mark)?;
            is_sum(total, &typing.numbers(cells, mark))
        }
    }
}

fn is_sum(total: f64, parts: &[f64]) -> Option<bool> {
    if total.is_nan() {
        return None;
    }
    let sum: f64 = parts.iter().filter(|part| !part.is_nan()).sum();
    Some((sum - total).abs() <= RELATIVE_TOLERANCE * total.abs() + ABSOLUTE_TOLERANCE)
}
