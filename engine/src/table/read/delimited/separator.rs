//! Finds the separator: the one under which a preview looks most like a table.

use super::tokens::{Dialect, Records, tabs_as_blanks};
use crate::table::read::cell::Cell;
use crate::table::read::layout::Preview;
use crate::table::read::options::{Options, Separator};
use crate::table::read::record::Record;

/// Among equal scores the earlier wins. Each has its name in the receipt, unless it goes without
/// saying.
const CANDIDATES: [(Separator, Option<&str>); 5] = [
    (Separator::Byte(b'\t'), Some("tabs")),
    (Separator::Byte(b';'), Some("semicolons")),
    (Separator::Byte(b','), None),
    (Separator::Byte(b'|'), Some("bars")),
    (Separator::Blanks, Some("blanks")),
];

/// Cells are judged in this many rows at the preview's end, far from any title.
const ROWS_JUDGED: usize = 20;

// A separator scores from 0 to 2: up to 1 for records of one width, and as much again for cells
// that are numbers or dates.

/// One column of text, which any separator beats that splits about half of the lines alike.
const SCORE_OF_WHOLE_LINES: f64 = 0.4;
/// One column of values under one name, which no separator beats: there, 1,5 is one number.
const SCORE_OF_ONE_VALUE_A_LINE: f64 = 2.5;
/// Lines above a first row of values are more likely a header that the separator fails to split.
const UNSPLIT_HEADER_FACTOR: f64 = 0.7;
/// Blanks also occur inside cells, so they lose to a separator that does as well.
const BLANKS_FACTOR: f64 = 0.8;
/// Tabs and semicolons seldom do, so they win against commas that do a little better.
const RARE_SEPARATOR_FACTOR: f64 = 1.15;
/// Only breaks ties, in favour of the table that starts sooner.
const PENALTY_PER_TITLE_LINE: f64 = 1e-3;
/// Under one name, lines of two words are one column, unless nearly all the words are values.
const VALUE_SHARE_TO_SPLIT_PAIRS: f64 = 0.9;

/// Excel writes and obeys a first line such as `sep=;`.
pub fn declared(text: &str) -> Option<Separator> {
    let declaration = text.trim_start_matches('"').strip_prefix("sep=")?;
    match declaration.as_bytes() {
        [byte, b'\r' | b'\n' | b'"', ..] if byte.is_ascii() => Some(Separator::Byte(*byte)),
        _ => None,
    }
}

pub fn sniff(text: &str, options: &Options, notes: &mut Vec<String>) -> Separator {
    let mut best = Separator::Nothing;
    let mut best_score = score(text, best, options);
    let mut best_name = None;
    for (separator, name) in CANDIDATES {
        if !occurs(separator, text) {
            continue;
        }
        let score = score(text, separator, options);
        if score > best_score {
            best = separator;
            best_score = score;
            best_name = name;
        }
    }
    if let Some(name) = best_name {
        notes.push(format!("separated by {name}"));
    }
    best
}

fn occurs(separator: Separator, text: &str) -> bool {
    match separator {
        Separator::Byte(byte) => text.as_bytes().contains(&byte),
        Separator::Blanks => text.contains([' ', '\t']),
        Separator::Nothing => false,
    }
}

fn score(text: &str, separator: Separator, options: &Options) -> f64 {
    let text = tabs_as_blanks(text, separator);
    let dialect = Dialect::of(&text, separator, options);
    let Ok(preview) = Preview::take(Records::new(&text, 1, dialect, options)) else {
        return 0.0;
    };
    match separator {
        Separator::Nothing => single_column_score(&preview.records),
        _ => table_score(&preview, separator),
    }
}

fn single_column_score(lines: &[Record]) -> f64 {
    let Some((header, rows)) = lines.split_first() else {
        return 0.0;
    };
    let name = header.cell(0);
    let is_one_name = !name.spelling().contains([',', ';', '\t', '|']) && !name.is_value();
    let mut cells = rows.iter().rev().take(ROWS_JUDGED).map(|row| row.cell(0));
    let holds_values = !rows.is_empty() && cells.all(|cell| cell.is_value() || cell.is_missing());
    if is_one_name && holds_values {
        SCORE_OF_ONE_VALUE_A_LINE
    } else {
        SCORE_OF_WHOLE_LINES
    }
}

fn table_score(preview: &Preview, separator: Separator) -> f64 {
    let Some(shape) = Shape::of(preview) else {
        return 0.0;
    };
    // One line that splits, under others that do not, is a cell of a single column.
    let is_one_cell = shape.lines_above > 0 && shape.rows == 1 && shape.value_share == 0.0;
    if preview.width == 1 || is_one_cell {
        return 0.0;
    }
    let mut score = shape.fitting_share * (1.0 + shape.value_share);
    if !shape.splits_header {
        score *= UNSPLIT_HEADER_FACTOR;
    }
    score -= PENALTY_PER_TITLE_LINE * shape.lines_above as f64;
    match separator {
        Separator::Blanks if is_prose(preview, &shape) => 0.0,
        Separator::Blanks => BLANKS_FACTOR * score * shape.fitting_share,
        Separator::Byte(b'\t' | b';') if shape.splits_header => RARE_SEPARATOR_FACTOR * score,
        _ => score,
    }
}

/// Any prose splits at blanks, so they must also yield values, or split every line alike.
fn is_prose(preview: &Preview, shape: &Shape) -> bool {
    let splits_alike = shape.lines_above == 0 && shape.fitting_share == 1.0;
    let is_pairs_under_one_name =
        shape.lines_above == 1 && preview.records[0].cells.len() == 1 && preview.width == 2;
    (shape.value_share == 0.0 && !splits_alike)
        || (is_pairs_under_one_name && shape.value_share < VALUE_SHARE_TO_SPLIT_PAIRS)
}

/// How much a preview is like a table. Its rows are the records of the usual width.
struct Shape {
    /// The number of records before the first row.
    lines_above: usize,
    rows: usize,
    /// The rows' share of the records, from the first row on.
    fitting_share: f64,
    /// The share of the filled cells that are numbers or dates.
    value_share: f64,
    /// Whether the header, if there is one, splits as the rows do.
    splits_header: bool,
}

impl Shape {
    fn of(preview: &Preview) -> Option<Self> {
        let Preview { records, width, .. } = preview;
        let lines_above = records.iter().position(|record| record.fits(*width))?;
        let rows: Vec<&Record> = preview.fitting().collect();
        let header_rows = usize::from(rows.len() > 1 && !rows[0].has_value());
        let judged_rows = rows[header_rows..].iter().rev().take(ROWS_JUDGED);
        let cells: Vec<&Cell> = judged_rows.flat_map(|row| row.filled()).collect();
        let values = cells.iter().filter(|cell| cell.is_value());
        let splits_header = lines_above == 0
            || records[lines_above - 1].cells.len() + 1 == *width
            || !rows[0].has_value();
        Some(Self {
            lines_above,
            rows: rows.len(),
            fitting_share: rows.len() as f64 / (records.len() - lines_above) as f64,
            value_share: values.count() as f64 / cells.len() as f64,
            splits_header,
        })
    }
}
