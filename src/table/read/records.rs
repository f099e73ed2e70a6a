//! Splits text into records, for sniffing a sample and for naming the line at fault. polars reads
//! the bulk.

use crate::error::{Error, Result};
use crate::words::counted;
use std::borrow::Cow;

/// Fewer dashes are a mark for a missing value.
const SHORTEST_RULE: usize = 3;
/// Room for the cells of most records without growing.
const USUAL_CELLS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    Byte(u8),
    /// Runs of blanks and tabs.
    Blanks,
    /// A single column.
    Nothing,
}

/// The start of a line in the text.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub byte: usize,
    /// From 1.
    pub line: usize,
}

impl Position {
    pub const START: Self = Self { byte: 0, line: 1 };
}

#[derive(Clone, Debug)]
pub struct Record<'a> {
    /// Trimmed and unquoted.
    pub cells: Vec<Cow<'a, str>>,
    /// As it stands in the file, with its line end.
    pub text: &'a str,
    pub start: Position,
}

impl Record<'_> {
    pub fn line(&self) -> usize {
        self.start.line
    }

    /// Where the next record starts.
    pub fn end(&self) -> Position {
        Position {
            byte: self.start.byte + self.text.len(),
            line: self.start.line + self.text.matches('\n').count().max(1),
        }
    }

    /// The number of cells that are not empty.
    pub fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    /// The width without empty cells at the end.
    pub fn extent(&self) -> usize {
        self.cells
            .iter()
            .rposition(|cell| !cell.is_empty())
            .map_or(0, |last| last + 1)
    }

    pub fn is_blank(&self) -> bool {
        self.extent() == 0
    }

    /// A ruled line, as under a Markdown or psql header, or a Markdown fence.
    pub fn is_rule(&self) -> bool {
        let is_fence = self.cells.len() == 1 && self.cell(0).starts_with("```");
        let is_ruled_or_empty = |cell: &Cow<str>| cell.is_empty() || is_ruled(cell);
        is_fence || (!self.is_blank() && self.cells.iter().all(is_ruled_or_empty))
    }

    /// Empty past the record's end.
    pub fn cell(&self, index: usize) -> &str {
        self.cells.get(index).map_or("", |cell| cell)
    }

    /// Whether it has this many cells, and any more are empty.
    pub fn fits(&self, width: usize) -> bool {
        self.cells.len() >= width && self.extent() <= width
    }

    pub fn wrong_width(&self, width: usize) -> Error {
        let hint = if self.cells.len() > width {
            "put quotes around a cell that holds the separator, or remove the extra cell"
        } else {
            "complete the row, or remove it; notes under the table need an empty line above them"
        };
        let cells = counted(self.cells.len(), "cell");
        error!("line {} has {cells} where the table has {width}", self.line(); "{hint}")
    }
}

fn is_ruled(cell: &str) -> bool {
    cell.len() >= SHORTEST_RULE && cell.bytes().all(|byte| b"-=+:".contains(&byte))
}

/// The records from some position on. An error is the last item.
pub struct Records<'a> {
    text: &'a str,
    separator: Separator,
    byte: usize,
    line: usize,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, separator: Separator, start: Position) -> Self {
        Self {
            text,
            separator,
            byte: start.byte,
            line: start.line,
        }
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.byte).copied()
    }

    fn is_at_end_of_cell(&self) -> bool {
        match (self.peek(), self.separator) {
            (None | Some(b'\n' | b'\r'), _) => true,
            (Some(byte), Separator::Byte(separator)) => byte == separator,
            (Some(byte), Separator::Blanks) => byte == b' ' || byte == b'\t',
            (Some(_), Separator::Nothing) => false,
        }
    }

    fn skip(&mut self, byte: u8) {
        if self.peek() == Some(byte) {
            self.byte += 1;
        }
    }

    fn skip_padding(&mut self) {
        while let Some(byte @ (b' ' | b'\t')) = self.peek()
            && self.separator != Separator::Byte(byte)
        {
            self.byte += 1;
        }
    }

    fn record(&mut self) -> Result<Record<'a>> {
        let start = Position {
            byte: self.byte,
            line: self.line,
        };
        let mut cells = Vec::with_capacity(USUAL_CELLS);
        loop {
            self.skip_padding();
            cells.push(self.cell()?);
            self.skip_padding();
            if matches!(self.peek(), None | Some(b'\n' | b'\r')) {
                break;
            }
            // Blanks that separate have gone as padding.
            if self.separator != Separator::Blanks {
                self.byte += 1;
            }
        }
        self.skip(b'\r');
        self.skip(b'\n');
        self.line += 1;
        let text = &self.text[start.byte..self.byte];
        Ok(Record { cells, text, start })
    }

    fn cell(&mut self) -> Result<Cow<'a, str>> {
        if self.peek() == Some(b'"')
            && let Some(cell) = self.quoted_cell()?
        {
            return Ok(cell);
        }
        let start = self.byte;
        while !self.is_at_end_of_cell() {
            self.byte += 1;
        }
        Ok(self.text[start..self.byte].trim().into())
    }

    /// `None`, and no move, if more follows the closing quote: the quotes are then mere text.
    fn quoted_cell(&mut self) -> Result<Option<Cow<'a, str>>> {
        let open = self.byte;
        let close = self.closing_quote(open)?;
        self.byte = close + 1;
        self.skip_padding();
        let is_ended_by_blanks = self.separator == Separator::Blanks && self.byte > close + 1;
        if !is_ended_by_blanks && !self.is_at_end_of_cell() {
            self.byte = open;
            return Ok(None);
        }
        let inner = &self.text[open + 1..close];
        self.line += inner.matches('\n').count();
        let inner = inner.trim();
        Ok(Some(if inner.contains('"') {
            inner.replace("\"\"", "\"").into()
        } else {
            inner.into()
        }))
    }

    /// The first quote after `open` that is not doubled.
    fn closing_quote(&self, open: usize) -> Result<usize> {
        let mut from = open + 1;
        while let Some(offset) = self.text[from..].find('"') {
            let quote = from + offset;
            if !self.text[quote + 1..].starts_with('"') {
                return Ok(quote);
            }
            from = quote + 2;
        }
        refuse!("a quote on line {} is never closed", self.line; "close it, or double it: \"\"")
    }
}

impl<'a> Iterator for Records<'a> {
    type Item = Result<Record<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.peek()?;
        let record = self.record();
        if record.is_err() {
            self.byte = self.text.len();
        }
        Some(record)
    }
}

pub fn needs_quotes(cell: &str) -> bool {
    cell.bytes()
        .any(|byte| matches!(byte, b',' | b'"' | b'\n' | b'\r'))
}

/// Appends one record of standard CSV.
pub fn push_record<S: AsRef<str>>(out: &mut String, cells: impl IntoIterator<Item = S>) {
    for (index, cell) in cells.into_iter().enumerate() {
        let cell = cell.as_ref();
        if index > 0 {
            out.push(',');
        }
        if needs_quotes(cell) {
            out.extend(["\"", &cell.replace('"', "\"\""), "\""]);
        } else {
            out.push_str(cell);
        }
    }
    out.push('\n');
}
