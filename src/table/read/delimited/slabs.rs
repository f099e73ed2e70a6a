//! Cuts text into slabs for polars, and tells whether polars reads a slab as rgs would.

use super::records::{Position, Records, Separator};
use memchr::{memchr, memchr_iter, memmem};
use polars::prelude::{Column, DataFrame};

/// polars gets the text in slabs of this size, which bounds its buffers and lets Ctrl-C in.
const SLAB_BYTES: usize = 4 << 20;

pub fn split(mut text: &str) -> Vec<&str> {
    let mut slabs = Vec::new();
    while !text.is_empty() {
        let (slab, rest) = text.split_at(slab_length(text.as_bytes()));
        slabs.push(slab);
        text = rest;
    }
    slabs
}

/// A little over [`SLAB_BYTES`], up to a line end outside quotes.
fn slab_length(bytes: &[u8]) -> usize {
    let mut end = end_of_line(bytes, SLAB_BYTES.min(bytes.len()));
    let mut quotes = memchr_iter(b'"', &bytes[..end]).count();
    while quotes % 2 == 1 && end < bytes.len() {
        let next = end_of_line(bytes, end);
        quotes += memchr_iter(b'"', &bytes[end..next]).count();
        end = next;
    }
    end
}

fn end_of_line(bytes: &[u8], from: usize) -> usize {
    memchr(b'\n', &bytes[from..]).map_or(bytes.len(), |offset| from + offset + 1)
}

/// polars panics on a last cell that is only an opening quote.
pub fn ends_in_opening_quote(text: &str, separator: u8) -> bool {
    match text.as_bytes() {
        [b'"'] => true,
        [.., before, b'"'] => [separator, b'\n'].contains(before),
        _ => false,
    }
}

/// Whether `frame` is what rgs would make of `slab`. polars pads short rows, makes rows of empty
/// lines, and knows neither lone carriage returns nor padded quotes.
pub fn is_clean(slab: &str, frame: &DataFrame, separator: u8) -> bool {
    let bytes = slab.as_bytes();
    let has_quotes = memchr(b'"', bytes).is_some();
    if has_odd_start(slab, separator)
        || has_lone_carriage_return(bytes)
        || (has_quotes && has_padded_quote(bytes, separator))
        || may_have_rule(bytes)
    {
        return false;
    }
    // A short row or an empty line leaves a gap in the last column.
    if !frame.columns().last().is_some_and(has_gap) {
        return true;
    }
    if has_quotes {
        has_only_full_records(slab, frame.width(), separator)
    } else {
        has_only_full_lines(slab, frame, separator)
    }
}

fn has_odd_start(slab: &str, separator: u8) -> bool {
    let first = slab.as_bytes()[0];
    (first.is_ascii_control() && first != separator) || slab.starts_with('\u{feff}')
}

fn has_lone_carriage_return(bytes: &[u8]) -> bool {
    memchr_iter(b'\r', bytes).any(|at| bytes.get(at + 1) != Some(&b'\n'))
}

fn has_padded_quote(bytes: &[u8], separator: u8) -> bool {
    memmem::find_iter(bytes, b" \"")
        .any(|at| at == 0 || [separator, b' ', b'\n'].contains(&bytes[at - 1]))
}

fn may_have_rule(bytes: &[u8]) -> bool {
    memmem::find(bytes, b"---").is_some()
}

fn has_gap(column: &Column) -> bool {
    column.has_nulls()
        || column
            .str()
            .is_ok_and(|cells| cells.iter().flatten().any(|cell| cell.trim().is_empty()))
}

fn has_only_full_records(slab: &str, width: usize, separator: u8) -> bool {
    Records::new(slab, Separator::Byte(separator), Position::START)
        .all(|record| record.is_ok_and(|record| record.cells.len() == width && !record.is_blank()))
}

/// Without quotes, it is enough to count the separators.
fn has_only_full_lines(slab: &str, frame: &DataFrame, separator: u8) -> bool {
    let is_blank = |line: &str| {
        line.bytes()
            .all(|byte| byte == separator || byte.is_ascii_whitespace())
    };
    let separators = memchr_iter(separator, slab.as_bytes()).count();
    separators == frame.height() * (frame.width() - 1) && !slab.lines().any(is_blank)
}
