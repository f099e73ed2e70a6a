//! Cuts a long text into blocks, between two records.
//!
//! A line break is inside a cell only if a quote before it opens the cell and one after it closes
//! it, with none but escaped quotes between. Where either is lacking, the text can be cut. That
//! depends only on the bytes near the place, so two readers find the same cuts without meeting.

use super::lines;
use crate::context::Context;
use crate::error::Result;
use crate::table::read::options::Separator;
use crate::table::read::stream::Stream;
use memchr::{memchr, memrchr};

/// A block that finds no end within this much would fill the memory.
const LONGEST_SEARCH: usize = 256 << 20;
/// Read beyond what is needed, so that a search does not read once for each line.
const SPARE_BYTES: usize = 1 << 12;

#[derive(Clone, Copy)]
pub struct CutRule {
    pub separator: Separator,
    /// Whether a quote can open a cell.
    pub has_quotes: bool,
    /// How far a cell's quotes are looked for. A longer cell that is cut is refused as never closed.
    pub reach: usize,
}

impl CutRule {
    fn allows_cut(&self, before: &[u8], after: &[u8]) -> bool {
        !(self.has_quotes && self.may_end_open(before) && self.may_close(after))
    }

    fn may_end_open(&self, mut text: &[u8]) -> bool {
        while let Some(last) = memrchr(b'"', text) {
            let quotes = text[..=last]
                .iter()
                .rev()
                .take_while(|it| **it == b'"')
                .count();
            text = &text[..=last];
            text = &text[..text.len() - quotes];
            if text.ends_with(b"\\") || text.ends_with("\u{feff}".as_bytes()) {
                return true;
            }
            if quotes % 2 == 1 {
                return self.meets_edge(text.iter().rev());
            }
        }
        false
    }

    fn may_close(&self, mut text: &[u8]) -> bool {
        while let Some(first) = memchr(b'"', text) {
            if text[..first].ends_with(b"\\") {
                return true;
            }
            let quotes = text[first..].iter().take_while(|it| **it == b'"').count();
            text = &text[first + quotes..];
            if quotes % 2 == 1 {
                return self.meets_edge(text.iter());
            }
        }
        false
    }

    /// Whether nothing but padding comes before the edge of a cell.
    fn meets_edge<'a>(&self, bytes: impl Iterator<Item = &'a u8>) -> bool {
        for &byte in bytes {
            match byte {
                b'\n' | b'\r' => return true,
                _ if self.separator == Separator::Byte(byte) => return true,
                b' ' | b'\t' if self.separator == Separator::Blanks => return true,
                b' ' | b'\t' => {}
                _ => return false,
            }
        }
        true
    }
}

pub struct Lines {
    pub bytes: Vec<u8>,
    /// In the stream.
    pub start: usize,
    pub is_last: bool,
}

pub struct Blocks<'a> {
    stream: Stream<'a>,
    rule: CutRule,
    buffer: Vec<u8>,
    /// Where the buffer starts in the stream.
    offset: usize,
    is_exhausted: bool,
    /// Where the next block starts.
    position: usize,
}

impl<'a> Blocks<'a> {
    /// They start at the first cut from `start` on.
    pub fn starting_at(
        mut stream: Stream<'a>,
        start: usize,
        rule: CutRule,
        context: &Context,
    ) -> Result<Self> {
        let mut blocks = Self {
            offset: stream.skip_to(start.saturating_sub(rule.reach)),
            stream,
            rule,
            buffer: Vec::new(),
            is_exhausted: false,
            position: 0,
        };
        if start > 0 {
            blocks.position = blocks.cut_from(start, context)?;
        }
        Ok(blocks)
    }

    /// A block of at least `bytes`, unless the first cut from `end` on comes sooner. `None` at that cut.
    pub fn next(&mut self, bytes: usize, end: usize, context: &Context) -> Result<Option<Lines>> {
        let start = self.position;
        if start >= end || (self.is_exhausted && start >= self.end()) {
            return Ok(None);
        }
        let passed = start.saturating_sub(self.offset + self.rule.reach);
        self.buffer.drain(..passed);
        self.offset += passed;
        self.position = self.cut_from(end.min(start + bytes), context)?;
        Ok(Some(Lines {
            bytes: self.buffer[start - self.offset..self.position - self.offset].to_vec(),
            start,
            is_last: self.position == self.end(),
        }))
    }

    /// Of the buffer, in the stream.
    fn end(&self) -> usize {
        self.offset + self.buffer.len()
    }

    /// Whether the stream goes on past this position. The buffer then does.
    fn goes_past(&mut self, position: usize) -> Result<bool> {
        while !self.is_exhausted && self.end() <= position {
            let bytes = position - self.end() + SPARE_BYTES;
            self.is_exhausted = !self.stream.append(bytes, &mut self.buffer)?;
        }
        Ok(self.end() > position)
    }

    /// The first cut at or after `least`, or else the end. None is within reach of the end, so that
    /// notes under the table stay together with its last rows.
    fn cut_from(&mut self, least: usize, context: &Context) -> Result<usize> {
        let reach = self.rule.reach;
        let mut from = least;
        while self.goes_past(from + reach)? {
            context.checkpoint()?;
            if from - least > LONGEST_SEARCH {
                refuse!("no end of a row is found in {} MB", LONGEST_SEARCH >> 20;
                    "if its quotes are part of the text, add quotes=false");
            }
            let at = from - self.offset;
            // It holds the byte after `from`, so that a carriage return is not parted from its line feed.
            let ahead = &self.buffer[at - 1..at + reach];
            let distance = lines::ends(ahead).next().unwrap_or(ahead.len()) - 1;
            if distance > 0 {
                from += distance;
                continue;
            }
            let before = &self.buffer[at.saturating_sub(reach)..at];
            if self.rule.allows_cut(before, &self.buffer[at..at + reach]) {
                return Ok(from);
            }
            from += 1;
        }
        Ok(self.end())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The text is cut at its `|`.
    fn allows(text: &str) -> bool {
        let rule = CutRule {
            separator: Separator::Byte(b','),
            has_quotes: true,
            reach: 100,
        };
        let (before, after) = text.split_once('|').unwrap();
        rule.allows_cut(before.as_bytes(), after.as_bytes())
    }

    #[test]
    fn a_line_break_in_quotes_is_no_cut() {
        assert!(!allows("1,\"a\n|b\",2\n"));
        assert!(!allows("1, \"\"\"a\"\",\n|\"\"b\"\"\" ,2\n"));
        assert!(!allows("1,\"\\\"a\n|b\\\"c\",2\n"));
    }

    #[test]
    fn one_between_quoted_cells_or_inch_marks_is() {
        assert!(allows("1,2\n|3,4\n"));
        assert!(allows("\"a\",\"\"\n|\"b\",\"\"\n"));
        assert!(allows("\"a,\"\n|\"b,\"\n"));
        assert!(allows("5\",1\n|6\",2\n"));
    }
}
