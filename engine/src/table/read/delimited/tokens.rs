//! Splits text into records. csv-core finds where a cell ends; it forgives any use of quotes, so
//! those are checked here.

use super::lines;
use crate::error::{Error, Result};
use crate::table::numbers::is_number;
use crate::table::read::cell::Cell;
use crate::table::read::options::{Options, Separator};
use crate::table::read::record::Record;
use csv_core::{ReadFieldResult, Reader, ReaderBuilder};
use std::borrow::Cow;

/// No UTF-8 text holds this byte.
const NO_SEPARATOR: u8 = 0xFF;
/// csv-core copies each cell out, in pieces of this size. The copy is not used.
const SCRATCH_BYTES: usize = 256;

/// How a quote is written inside quotes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Escape {
    Doubled,
    /// As R's `write.table` and Spark write it.
    Backslashed,
}

impl Escape {
    fn spelling(self) -> &'static str {
        match self {
            Self::Doubled => "\"\"",
            Self::Backslashed => "\\\"",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    pub separator: Separator,
    pub escape: Escape,
}

impl Dialect {
    /// With the escape that leaves fewer of the text's quotes unexplained.
    pub fn of(text: &str, separator: Separator, options: &Options) -> Self {
        let [doubled, backslashed] =
            [Escape::Doubled, Escape::Backslashed].map(|escape| Self { separator, escape });
        let stray_quotes = |dialect| Records::new(text, 1, dialect, options).count_stray_quotes();
        if text.contains(Escape::Backslashed.spelling())
            && stray_quotes(backslashed) < stray_quotes(doubled)
        {
            return backslashed;
        }
        doubled
    }
}

/// The text to be split. csv-core knows one separator, so between blanks a tab becomes a blank.
pub fn tabs_as_blanks(text: &str, separator: Separator) -> Cow<'_, str> {
    if separator == Separator::Blanks && text.contains('\t') {
        return text.replace('\t', " ").into();
    }
    text.into()
}

/// An error is the last item.
pub struct Records<'a> {
    rest: &'a str,
    line: usize,
    dialect: Dialect,
    options: &'a Options,
    separator: u8,
    quoted_reader: Reader,
    plain_reader: Reader,
    scratch: [u8; SCRATCH_BYTES],
    /// The cells that hold a quote although they are not in quotes.
    stray_quotes: usize,
    /// Of the last record, as room for the next.
    width: usize,
}

impl<'a> Records<'a> {
    /// The text has been through [`tabs_as_blanks`], and starts on this line.
    pub fn new(text: &'a str, line: usize, dialect: Dialect, options: &'a Options) -> Self {
        let separator = match dialect.separator {
            Separator::Byte(byte) => byte,
            Separator::Blanks => b' ',
            Separator::Nothing => NO_SEPARATOR,
        };
        let backslash = (dialect.escape == Escape::Backslashed).then_some(b'\\');
        let mut builder = ReaderBuilder::new();
        builder.delimiter(separator).escape(backslash);
        Self {
            rest: text,
            line,
            dialect,
            options,
            separator,
            quoted_reader: builder.build(),
            plain_reader: builder.quoting(false).build(),
            scratch: [0; SCRATCH_BYTES],
            stray_quotes: 0,
            width: 0,
        }
    }

    fn count_stray_quotes(mut self) -> usize {
        if self.any(|record| record.is_err()) {
            return usize::MAX;
        }
        self.stray_quotes
    }

    fn record(&mut self) -> Result<Record<'a>> {
        // Files that were joined have a byte-order mark each.
        self.rest = self.rest.trim_start_matches('\u{feff}');
        let start = self.rest;
        let line = self.line;
        let mut cells = Vec::with_capacity(self.width);
        loop {
            self.skip_padding();
            cells.push(Cell::Text(self.cell()?));
            self.skip_padding();
            if self.is_at_end_of_line() {
                break;
            }
            // Blanks that separate have gone as padding.
            if self.dialect.separator != Separator::Blanks {
                self.rest = &self.rest[1..];
            }
        }
        self.width = cells.len();
        let last_line = self.line;
        if last_line > line && self.may_be_rows(&start[..start.len() - self.rest.len()]) {
            return Err(self.one_row_or_several(line));
        }
        self.rest = self.rest.strip_prefix('\r').unwrap_or(self.rest);
        self.rest = self.rest.strip_prefix('\n').unwrap_or(self.rest);
        self.line += 1;
        Ok(Record {
            cells,
            line,
            last_line,
        })
    }

    fn is_at_end_of_line(&self) -> bool {
        matches!(self.rest.bytes().next(), None | Some(b'\n' | b'\r'))
    }

    fn skip_padding(&mut self) {
        while let Some(byte @ (b' ' | b'\t')) = self.rest.bytes().next()
            && self.dialect.separator != Separator::Byte(byte)
        {
            self.rest = &self.rest[1..];
        }
    }

    fn cell(&mut self) -> Result<Cow<'a, str>> {
        if self.is_at_end_of_line() {
            return Ok("".into());
        }
        if self.rest.starts_with('"')
            && self.options.quotes != Some(false)
            && let Some(cell) = self.quoted_cell()?
        {
            return Ok(cell);
        }
        let field = first_field(self.rest, &mut self.plain_reader, &mut self.scratch);
        self.rest = &self.rest[field.len()..];
        self.stray_quotes += usize::from(field.bytes().any(|byte| byte == b'"'));
        Ok(field.trim().into())
    }

    /// `None`, and no move, if more follows the closing quote: the quotes are then mere text.
    fn quoted_cell(&mut self) -> Result<Option<Cow<'a, str>>> {
        let field = first_field(self.rest, &mut self.quoted_reader, &mut self.scratch);
        let escaped = self.dialect.escape.spelling();
        let has_bare_quote = |text: &str| text.split(escaped).any(|part| part.contains('"'));
        let opened = field[1..].trim_end();
        if field.len() == self.rest.len() && !has_bare_quote(opened) {
            return Err(self.never_closed());
        }
        let Some(inner) = opened.strip_suffix('"') else {
            return Ok(None);
        };
        let has_quotes = inner.contains('"');
        if has_quotes && has_bare_quote(inner) {
            return Ok(None);
        }
        self.rest = &self.rest[field.len()..];
        self.line += lines::ends(inner.as_bytes()).count();
        let inner = inner.trim();
        Ok(Some(if has_quotes {
            inner.replace(escaped, "\"").into()
        } else {
            inner.into()
        }))
    }

    /// Two ditto marks look like one quoted cell, and swallow the rows between them; so may a quote
    /// and an inch mark, where tabs need no quotes. Each line then has a row's separators.
    fn may_be_rows(&self, record: &str) -> bool {
        let lines = record.split(['\n', '\r']).filter(|line| !line.is_empty());
        let separator = char::from(self.separator);
        let rows: Vec<Vec<&str>> = lines.map(|line| line.split(separator).collect()).collect();
        let [first, .., last] = &rows[..] else {
            return false;
        };
        let is_inches = |cell: &&str| cell.strip_suffix('"').is_some_and(is_number);
        let has_dittos = first.contains(&"\"") && last.contains(&"\"");
        self.options.quotes.is_none()
            && self.width > 1
            && rows.iter().all(|row| row.len() == self.width)
            && (has_dittos || (separator == '\t' && last.iter().any(is_inches)))
    }

    fn one_row_or_several(&self, line: usize) -> Error {
        let typed = &self.options.typed;
        error!("lines {line} to {} may be one row with line breaks in quotes, or a row each",
            self.line;
            "{}\n{}",
            typed.choice("if the quotes enclose a cell", &[("quotes", "true".into())]),
            typed.choice("if they are part of the text", &[("quotes", "false".into())]))
    }

    fn never_closed(&self) -> Error {
        let typed = &self.options.typed;
        error!("a quote on line {} is never closed", self.line;
            "the file may have been cut short, so copy or export it again; {}",
            typed.choice("if its quotes are part of the text", &[("quotes", "false".into())]))
    }
}

/// The text up to the first separator or line break that ends a cell.
fn first_field<'a>(text: &'a str, reader: &mut Reader, scratch: &mut [u8]) -> &'a str {
    reader.reset();
    let mut length = 0;
    loop {
        let (result, read, _) = reader.read_field(&text.as_bytes()[length..], scratch);
        length += read;
        match result {
            ReadFieldResult::OutputFull => {}
            ReadFieldResult::Field { .. } => return &text[..length - 1],
            ReadFieldResult::InputEmpty | ReadFieldResult::End => return text,
        }
    }
}

impl<'a> Iterator for Records<'a> {
    type Item = Result<Record<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.rest.is_empty() {
            return None;
        }
        let record = self.record();
        if record.is_err() {
            self.rest = "";
        }
        Some(record)
    }
}
