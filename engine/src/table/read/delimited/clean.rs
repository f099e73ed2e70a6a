//! Parses lines with polars, if it reads them as the tokeniser would. It pads short rows, makes rows
//! of empty lines, drops leading zeros, and knows neither lone carriage returns nor odd quotes.

use crate::numeric::kernels::vectorised;
use crate::table::read::cell::RawColumn;
use crate::table::read::record::RULES;
use memchr::{memchr, memchr_iter, memmem};
// This is the step of polars' reader that parses a run of lines. The whole reader would count them
// again, which adds a fifth, and takes lines that start with `x^` for zlib.
use polars::io::csv::read::_csv_read_internal::{NullValuesCompiled, read_chunk};
use polars::prelude::{Column, CsvParseOptions, DataFrame, DataType, Schema};

pub struct CleanReader<'a> {
    separator: u8,
    /// The header's line, if its coming again would not be a row.
    header: Option<&'a str>,
    schema: Schema,
    missing_marks: NullValuesCompiled,
}

impl<'a> CleanReader<'a> {
    pub fn new(separator: u8, header: Option<&'a str>, columns: &[RawColumn]) -> Self {
        let mut schema = Schema::default();
        let mut missing_marks = Vec::new();
        for (index, column) in columns.iter().enumerate() {
            let (dtype, missing_mark) = match column {
                RawColumn::Numbers { .. } => (DataType::Float64, "NA"),
                RawColumn::Cells(_) => (DataType::String, ""),
            };
            schema.insert(index.to_string().into(), dtype);
            missing_marks.push(missing_mark.into());
        }
        Self {
            separator,
            header,
            schema,
            missing_marks: NullValuesCompiled::Columns(missing_marks),
        }
    }

    /// The lines end in a line feed. `None` unless they are plainly clean.
    pub fn parse(&self, lines: &[u8]) -> Option<DataFrame> {
        if !self.looks_plain(lines) {
            return None;
        }
        let line_count = memchr_iter(b'\n', lines).count();
        let dialect = CsvParseOptions::default().with_separator(self.separator);
        let all_columns: Vec<usize> = (0..self.schema.len()).collect();
        // Comparing every cell with the mark takes longer than looking for it once.
        let missing_marks = memchr(b'N', lines).map(|_| &self.missing_marks);
        let ignores_errors = false;
        let frame = read_chunk(
            lines,
            &dialect,
            &self.schema,
            ignores_errors,
            &all_columns,
            0,
            line_count,
            missing_marks,
            usize::MAX,
            lines.len(),
            Some(0),
        );
        let is_whole = |frame: &DataFrame| {
            // A short row, an empty line or a note leaves a gap in the last column.
            let may_have_short_row = frame.columns().last().is_some_and(has_gap);
            frame.height() == line_count
                && (!may_have_short_row || has_only_full_rows(lines, frame, self.separator))
                && keeps_leading_zeros(lines, frame)
        };
        frame.ok().filter(is_whole)
    }

    fn looks_plain(&self, lines: &[u8]) -> bool {
        let holds = |text: &str| memmem::find(lines, text.as_bytes()).is_some();
        let has_lone_return = memchr_iter(b'\r', lines).any(|at| lines[at + 1] != b'\n');
        let may_have_rule = RULES.into_iter().any(holds);
        str::from_utf8(lines).is_ok()
            && !has_lone_return
            && !may_have_rule
            && !self.header.is_some_and(holds)
            && quoted_separators(lines, self.separator).is_some()
    }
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
    if !may_have_code(lines) {
        return true;
    }
    let texts = frame.columns().iter().filter_map(|it| it.str().ok());
    let cells = texts.flat_map(|column| column.iter().flatten());
    let kept: usize = cells.map(|cell| count_codes(cell.as_bytes())).sum();
    kept == count_codes(lines)
}

/// A quick look, since most lines have none.
fn may_have_code(lines: &[u8]) -> bool {
    let from = |start: usize| lines.get(start..).unwrap_or_default();
    let fours = lines.iter().zip(from(1)).zip(from(2)).zip(from(3));
    let mut found = lines.first_chunk().is_some_and(|&it| is_code(b'\n', it));
    vectorised(
        #[inline(always)]
        move || {
            // With no early exit, the loop is vectorised.
            for (((&before, &first), &second), &third) in fours {
                found |= is_code(before, [first, second, third]);
            }
            found
        },
    )
}

fn count_codes(bytes: &[u8]) -> usize {
    let befores = std::iter::once(&b'\n').chain(bytes);
    let starts = befores.zip(bytes.array_windows());
    starts
        .filter(|&(&before, &start)| is_code(before, start))
        .count()
}

/// Whether a number starts here with a zero, and has three digits.
#[inline(always)]
fn is_code(before: u8, [first, second, third]: [u8; 3]) -> bool {
    let starts_number = !before.is_ascii_digit() & (before != b'.');
    starts_number & (first == b'0') & second.is_ascii_digit() & third.is_ascii_digit()
}
