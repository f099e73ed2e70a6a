//! The first lines of a text, from which its dialect and its header are worked out.

use super::{lines, separator};
use crate::error::Result;
use crate::table::read::input::Input;
use crate::table::read::layout::Preview;
use crate::table::read::options::{Options, Separator};

/// Most files' first lines are within this much.
const FIRST_BYTES: usize = 1 << 16;
/// A preview's worth, even if every other line is blank.
const LINES: usize = 2 * Preview::MOST_RECORDS;
/// Enough to tell text from other bytes.
const CHARACTERS_INSPECTED: usize = 1000;
/// Text has hardly any control characters, and random bytes have one in eight.
const MAX_CONTROL_PERCENT: usize = 5;
const MARKUP_OPENINGS: [&str; 4] = ["<!DOCTYPE", "<!doctype", "<html", "<?xml"];

pub struct Head {
    text: String,
    /// The length of the byte-order mark, which is not in `text`.
    offset: usize,
    /// The first that is not skipped.
    pub first_line: usize,
}

impl Head {
    /// `None` if it is not UTF-8.
    pub fn read(input: &Input, options: &Options) -> Result<Option<Self>> {
        let bytes = first_lines(input, LINES.saturating_add(options.skip.unwrap_or(0)))?;
        let Ok(marked) = str::from_utf8(&bytes) else {
            return Ok(None);
        };
        let text = marked.trim_start_matches('\u{feff}');
        require_plain_text(text)?;
        let declarations = usize::from(separator::declared(text).is_some());
        let skipped = options.skip.unwrap_or(declarations);
        let head = Self {
            text: text.to_owned(),
            offset: marked.len() - text.len(),
            first_line: skipped.saturating_add(1),
        };
        if skipped > 0 && head.unskipped().is_empty() {
            refuse!("the file has nothing below line {skipped}"; "skip fewer");
        }
        Ok(Some(head))
    }

    pub fn separator(&self, options: &Options, notes: &mut Vec<String>) -> Separator {
        let settled = options.separator.or(separator::declared(&self.text));
        settled.unwrap_or_else(|| separator::sniff(self.unskipped(), options, notes))
    }

    pub fn unskipped(&self) -> &str {
        &self.text[lines::start(&self.text, self.first_line)..]
    }

    /// In the input.
    pub fn start_of(&self, line: usize) -> usize {
        self.offset + lines::start(&self.text, line)
    }

    /// Without its line break.
    pub fn line(&self, line: usize) -> &str {
        let range = lines::start(&self.text, line)..lines::start(&self.text, line + 1);
        self.text[range].trim_end()
    }
}

/// Whole lines: this many that are not empty, if the input has them.
fn first_lines(input: &Input, count: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while bytes.len() < input.len() {
        let length = bytes.len();
        input.copy(length..length + length.max(FIRST_BYTES), &mut bytes)?;
        let is_filled = |&end: &usize| bytes.get(end).is_some_and(|next| !b"\r\n".contains(next));
        let end = lines::ends(&bytes).filter(is_filled).nth(count);
        if let Some(end) = end {
            bytes.truncate(end);
            break;
        }
    }
    Ok(bytes)
}

fn require_plain_text(text: &str) -> Result<()> {
    let start = text.chars().take(CHARACTERS_INSPECTED);
    let length = start.clone().count();
    let controls = start.filter(|c| c.is_control() && !c.is_whitespace());
    if 100 * controls.count() > MAX_CONTROL_PERCENT * length {
        refuse!("the file is not text, nor in any other format that rgs knows";
            "if it is UTF-16 with no byte-order mark, add encoding=\"utf-16le\"");
    }
    let opens = |opening: &&str| text.trim_start().starts_with(opening);
    if MARKUP_OPENINGS.iter().any(opens) {
        refuse!("the file holds HTML or XML, not a table";
            "export the data as CSV, xlsx or Parquet");
    }
    Ok(())
}
