//! Delimited text. polars reads the rows for as long as they are plainly clean, and the tokeniser
//! the rest.

mod clean;
mod encoding;
mod lines;
mod plan;
mod separator;
mod slabs;
mod tokens;

pub use encoding::decode;

use super::input::Input;
use super::layout::{Body, Layout, Sample};
use super::options::{Options, RowCount, Separator};
use super::typing::Origin;
use crate::context::Context;
use crate::error::Result;
use crate::table::frame::Table;
use plan::Plan;
use slabs::SlabReader;
use tokens::{Dialect, Escape, Records, prepared};

/// The dialect and the header are worked out from this much, or more if it has too few lines.
const HEAD_BYTES: usize = 1 << 16;
/// A sample's worth, even if every other line is empty.
const HEAD_LINES: usize = 2 * Sample::MOST_RECORDS;
/// Enough to tell text from other bytes.
const CHARACTERS_INSPECTED: usize = 1000;
/// Text has hardly any control characters, and random bytes have one in eight.
const MAX_CONTROL_PERCENT: usize = 5;
const MARKUP_OPENINGS: [&str; 4] = ["<!DOCTYPE", "<!doctype", "<html", "<?xml"];

pub fn read(
    input: &Input,
    options: &Options,
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<Table> {
    if options.encoding.is_none() && encoding::is_utf8(input)? {
        return read_utf8(input, options, notes, context);
    }
    let text = decode(&input.bytes()?, options.encoding, notes).into_owned();
    let decoded = Input::Memory(text.into_bytes().into());
    read_utf8(&decoded, options, notes, context)
}

fn read_utf8(
    input: &Input,
    options: &Options,
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<Table> {
    let head = head(input, HEAD_LINES.saturating_add(options.skip.unwrap_or(0)))?;
    let text = head.trim_start_matches('\u{feff}');
    require_plain_text(text)?;

    let declared = separator::declared(text);
    let skipped = options.skip.unwrap_or(usize::from(declared.is_some()));
    let first_line = skipped.saturating_add(1);
    let unskipped = &text[lines::start(text, first_line)..];
    if unskipped.is_empty() && skipped > 0 {
        refuse!("the file has no more than {skipped} lines"; "skip fewer");
    }
    let separator = match options.separator.or(declared) {
        Some(separator) => separator,
        None => separator::sniff(unskipped, options, notes),
    };
    let unskipped = prepared(unskipped, separator);
    let dialect = Dialect::of(&unskipped, separator, options);
    let sample = Sample::take(Records::new(&unskipped, first_line, dialect, options))?;
    let layout = Layout::find(sample, first_line, options, notes)?;

    let header_line = layout.repeatable_header().map(|header| {
        let from_header = &text[lines::start(text, header.line)..];
        from_header[..lines::start(from_header, 2)].trim_end()
    });
    let rows = RowReader {
        input,
        start: head.len() - text.len() + lines::start(text, layout.first_line),
        dialect,
        header_line,
        layout: &layout,
        options,
    };
    let body = rows.read_losslessly(context)?;
    body.into_table(Origin::Delimited(separator), notes, context)
}

/// Whole lines from the start: at least this many, if the input has them.
fn head(input: &Input, line_count: usize) -> Result<String> {
    let mut bytes = Vec::new();
    while bytes.len() < input.len() {
        let length = bytes.len();
        input.copy(length..length + length.max(HEAD_BYTES), &mut bytes)?;
        let end = lines::ends(&bytes).nth(line_count);
        if let Some(end) = end {
            bytes.truncate(end);
            break;
        }
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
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

/// Reads what is under the header.
struct RowReader<'a> {
    input: &'a Input,
    start: usize,
    dialect: Dialect,
    header_line: Option<&'a str>,
    layout: &'a Layout<'a>,
    options: &'a Options,
}

impl<'a> RowReader<'a> {
    /// Reads again if the first rows turn out to have misled the plan.
    fn read_losslessly(&self, context: &Context) -> Result<Body<'a>> {
        let mut plan = Plan::new(self.layout, self.dialect.separator, self.options);
        loop {
            let body = self.read(&plan, context)?;
            let revised = plan.revised(&body.columns, &body.outgrown, self.options);
            if revised == plan {
                return Ok(body);
            }
            plan = revised;
        }
    }

    fn read(&self, plan: &Plan, context: &Context) -> Result<Body<'a>> {
        let mut body = Body::new(self.layout, plan.empty_columns(), self.options);
        let mut start = self.start;
        if let Some(separator) = self.separator_for_polars() {
            let header = self.header_line;
            let mut slabs = SlabReader::new(self.input, start, separator, header, &body.columns);
            slabs.read(&mut body.columns, context)?;
            body.height = slabs.rows;
            start = slabs.end;
        }

        let rest = self.input.slice(start..self.input.len())?;
        let rest = String::from_utf8_lossy(&rest);
        let rest = prepared(&rest, self.dialect.separator);
        let dialect = Dialect::of(&rest, self.dialect.separator, self.options);
        let line = self.layout.first_line + body.height;
        body.add(Records::new(&rest, line, dialect, self.options), context)?;
        Ok(body)
    }

    /// `None` if it is clear already that polars cannot read the rows.
    fn separator_for_polars(&self) -> Option<u8> {
        let is_plain = self.dialect.escape == Escape::Doubled
            && self.options.quotes != Some(false)
            && !matches!(self.options.rows, Some(RowCount::First(_)));
        match self.dialect.separator {
            Separator::Byte(byte) if is_plain => Some(byte),
            _ => None,
        }
    }
}
