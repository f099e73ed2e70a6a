//! Splits text into records, for sniffing a sample and for naming the line at fault. polars reads the bulk.

use crate::error::Result;
use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    Byte(u8),
    /// Runs of blanks and tabs.
    Blanks,
    /// A single column.
    Nothing,
}

#[derive(Clone, Debug, Default)]
pub struct Record<'a> {
    /// Trimmed and unquoted.
    pub cells: Vec<Cow<'a, str>>,
    /// From 1.
    pub line: usize,
    pub start: usize,
    pub end: usize,
}

impl Record<'_> {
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
        let ruled = |cell: &Cow<str>| {
            cell.is_empty() || (cell.len() >= 3 && cell.bytes().all(|byte| b"-=+:".contains(&byte)))
        };
        !self.is_blank() && self.cells.iter().all(ruled)
            || self.cells.len() == 1 && self.cell(0).starts_with("```")
    }

    pub fn cell(&self, index: usize) -> &str {
        self.cells.get(index).map_or("", |cell| cell)
    }

    pub fn fits(&self, width: usize) -> bool {
        self.cells.len() >= width && self.extent() <= width
    }
}

pub struct Records<'a> {
    text: &'a str,
    separator: Separator,
    position: usize,
    line: usize,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, separator: Separator, position: usize, line: usize) -> Self {
        Self {
            text,
            separator,
            position,
            line,
        }
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.position).copied()
    }

    fn ends_cell(&self, byte: u8) -> bool {
        match self.separator {
            _ if byte == b'\n' || byte == b'\r' => true,
            Separator::Byte(separator) => byte == separator,
            Separator::Blanks => byte == b' ' || byte == b'\t',
            Separator::Nothing => false,
        }
    }

    fn skip_padding(&mut self) {
        while self.peek().is_some_and(|byte| {
            matches!(byte, b' ' | b'\t') && self.separator != Separator::Byte(byte)
        }) {
            self.position += 1;
        }
    }

    fn cell(&mut self) -> Result<Cow<'a, str>> {
        let start = self.position;
        if self.peek() == Some(b'"') {
            let mut close = start + 1;
            loop {
                match self.text[close..].find('"') {
                    Some(offset) if self.text[close + offset + 1..].starts_with('"') => {
                        close += offset + 2
                    }
                    Some(offset) => break close += offset,
                    None => {
                        refuse!("a quote on line {} is never closed", self.line; "close it, or double it: \"\"")
                    }
                }
            }
            self.position = close + 1;
            self.skip_padding();
            let inner = &self.text[start + 1..close];
            let spaced = self.separator == Separator::Blanks && self.position > close + 1;
            if spaced || self.peek().is_none_or(|byte| self.ends_cell(byte)) {
                self.line += inner.matches('\n').count();
                let inner = inner.trim();
                return Ok(if inner.contains('"') {
                    inner.replace("\"\"", "\"").into()
                } else {
                    inner.into()
                });
            }
            // More follows the closing quote, so the quotes were part of the text.
            self.position = start;
        }
        while self.peek().is_some_and(|byte| !self.ends_cell(byte)) {
            self.position += 1;
        }
        Ok(self.text[start..self.position].trim().into())
    }
}

impl<'a> Iterator for Records<'a> {
    type Item = Result<Record<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.peek()?;
        let mut record = Record {
            cells: Vec::with_capacity(16),
            line: self.line,
            start: self.position,
            end: 0,
        };
        loop {
            self.skip_padding();
            match self.cell() {
                Ok(cell) => record.cells.push(cell),
                Err(error) => {
                    self.position = self.text.len();
                    return Some(Err(error));
                }
            }
            self.skip_padding();
            match self.peek() {
                None | Some(b'\n' | b'\r') => break,
                _ => self.position += usize::from(self.separator != Separator::Blanks),
            }
        }
        self.position += usize::from(self.peek() == Some(b'\r'));
        self.position += usize::from(self.peek() == Some(b'\n'));
        self.line += 1;
        record.end = self.position;
        Some(Ok(record))
    }
}

/// Appends one record of standard CSV.
pub fn push_record<S: AsRef<str>>(out: &mut String, cells: impl IntoIterator<Item = S>) {
    for (index, cell) in cells.into_iter().enumerate() {
        let cell = cell.as_ref();
        if index > 0 {
            out.push(',');
        }
        if cell
            .bytes()
            .any(|byte| matches!(byte, b',' | b'"' | b'\n' | b'\r'))
        {
            out.extend(["\"", &cell.replace('"', "\"\""), "\""]);
        } else {
            out.push_str(cell);
        }
    }
    out.push('\n');
}
