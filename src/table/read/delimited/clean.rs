//! Tells whether polars reads some lines as the tokeniser would. It pads short rows, makes rows of
//! empty lines, drops leading zeros, and knows neither lone carriage returns nor odd quotes.

use memchr::{memchr, memchr_iter, memmem};
use polars::prelude::{Column, DataFrame};

/// Whether the lines may be given to polars. They end in a line feed.
pub fn looks_plain(lines: &[u8], separator: u8) -> bool {
    let has_lone_return = memchr_iter(b'\r', lines).any(|at| lines[at + 1] != b'\n');
    let may_have_rule = memmem::find(lines, b"---").is_some();
    !has_lone_return && !may_have_rule && quoted_separators(lines, separator).is_some()
}

/// Whether `frame` has a whole row for each of the lines, and lost none of their digits.
pub fn is_read_whole(lines: &[u8], frame: &DataFrame, separator: u8) -> bool {
    // A short row, an empty line or a note leaves a gap in the last column.
    let may_have_short_row = frame.columns().last().is_some_and(has_gap);
    (!may_have_short_row || has_only_full_rows(lines, frame, separator))
        && keeps_leading_zeros(lines, frame)
}

/// The number of separators in quotes; `None` unless each pair of quotes encloses a whole cell, on
/// one line.
fn quoted_separators(lines: &[u8], separator: u8) -> Option<usize> {
    // A doubled quote closes one pair and opens the next.
    let is_edge = |byte: u8| [separator, b'\n', b'\r', b'"'].contains(&byte);
    let mut quotes = memchr_iter(b'"', lines);
    let mut count = 0;
    while let Some(open) = quotes.next() {
        let close = quotes.next()?;
        let inner = &lines[open + 1..close];
        let is_whole_cell = (open == 0 || is_edge(lines[open - 1])) && is_edge(lines[close + 1]);
        if !is_whole_cell || memchr(b'\n', inner).is_some() {
            return None;
        }
        count += memchr_iter(separator, inner).count();
    }
    Some(count)
}

fn has_gap(column: &Column) -> bool {
    let is_blank = |cell: &str| cell.trim().is_empty();
    column.has_nulls()
        || column
            .str()
            .is_ok_and(|cells| cells.iter().flatten().any(is_blank))
}

/// polars refuses a row that is too long, so it is enough to count the separators.
fn has_only_full_rows(lines: &[u8], frame: &DataFrame, separator: u8) -> bool {
    let in_quotes = quoted_separators(lines, separator).unwrap_or_default();
    let separators = memchr_iter(separator, lines).count() - in_quotes;
    let mut each_line = lines.split_inclusive(|byte| *byte == b'\n');
    separators == frame.height() * (frame.width() - 1)
        && !each_line.any(|line| may_be_no_row(line, separator, frame.width()))
}

/// An empty line, or one with only a first cell, which may be a note.
fn may_be_no_row(line: &[u8], separator: u8, width: usize) -> bool {
    let is_filler = |byte: &u8| *byte == separator || *byte == b'"' || byte.is_ascii_whitespace();
    let ending = line.iter().rev().take_while(|byte| is_filler(byte));
    let empty_cells = ending.filter(|byte| **byte == separator).count();
    line.iter().all(is_filler) || (width > 1 && empty_cells + 1 >= width)
}

/// Whether all that looks like a code such as 007 is in the columns of text.
fn keeps_leading_zeros(lines: &[u8], frame: &DataFrame) -> bool {
    if !has_code(lines) {
        return true;
    }
    let texts = frame
        .columns()
        .iter()
        .filter_map(|column| column.str().ok());
    let cells = texts.flat_map(|column| column.iter().flatten());
    let kept: usize = cells.map(|cell| count_codes(cell.as_bytes())).sum();
    kept == count_codes(lines)
}

fn has_code(bytes: &[u8]) -> bool {
    // Without an early exit, the loop is vectorised.
    codes(bytes).fold(false, |found, is_code| found | is_code) || starts_with_code(bytes)
}

fn count_codes(bytes: &[u8]) -> usize {
    codes(bytes).filter(|is_code| *is_code).count() + usize::from(starts_with_code(bytes))
}

/// For each byte after the first, whether a code starts there.
fn codes(bytes: &[u8]) -> impl Iterator<Item = bool> {
    let fours = bytes.array_windows();
    fours.map(|&[before, first, second, third]| is_code(before, [first, second, third]))
}

fn starts_with_code(bytes: &[u8]) -> bool {
    let start = bytes.first_chunk();
    start.is_some_and(|start| is_code(b'\n', *start))
}

fn is_code(before: u8, [first, second, third]: [u8; 3]) -> bool {
    let starts_number = !before.is_ascii_digit() & (before != b'.');
    starts_number & (first == b'0') & second.is_ascii_digit() & third.is_ascii_digit()
}
