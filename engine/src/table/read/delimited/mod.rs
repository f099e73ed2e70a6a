//! Delimited text. polars reads the rows for as long as they are plainly clean, and the tokeniser
//! the rest.

mod clean;
mod encoding;
mod head;
mod lines;
mod plan;
mod separator;
mod slabs;
mod tokens;

pub use encoding::decode;

use super::input::Input;
use super::layout::{Body, Layout, Preview};
use super::options::{Options, RowCount, Separator};
use super::typing::Origin;
use crate::context::Context;
use crate::error::Result;
use crate::table::frame::Table;
use clean::CleanReader;
use head::Head;
use plan::Plan;
use tokens::{Dialect, Escape, Records, tabs_as_blanks};

pub fn read(
    input: &Input,
    options: &Options,
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<Table> {
    // UTF-8 needs no decoding, and so need not be in memory all at once. It is checked as it is read,
    // because a pass of its own would add a tenth to the time.
    let earlier_notes = notes.len();
    if options.encoding.is_none()
        && let Some(table) = read_utf8(input, options, notes, context)?
    {
        return Ok(table);
    }
    notes.truncate(earlier_notes);
    let text = decode(&input.bytes()?, options.encoding, notes).into_owned();
    let decoded = Input::Memory(text.into_bytes().into());
    let table = read_utf8(&decoded, options, notes, context)?;
    Ok(table.expect("decoded text is UTF-8"))
}

/// `None` if the input turns out not to be UTF-8.
fn read_utf8(
    input: &Input,
    options: &Options,
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<Option<Table>> {
    let Some(head) = Head::read(input, options)? else {
        return Ok(None);
    };
    let separator = head.separator(options, notes);
    let text = tabs_as_blanks(head.unskipped(), separator);
    let dialect = Dialect::of(&text, separator, options);
    let preview = Preview::take(Records::new(&text, head.first_line, dialect, options))?;
    let layout = Layout::find(preview, head.first_line, options, notes)?;
    let rows = RowReader {
        input,
        start: head.start_of(layout.first_line),
        dialect,
        header_line: layout.repeatable_header().map(|it| head.line(it.line)),
        layout: &layout,
        options,
    };
    let mut plan = Plan::new(&layout, separator, options);
    while let Some(body) = rows.read(&plan, context)? {
        let revised = plan.revised(&body.columns, &body.has_non_numbers, options);
        if revised == plan {
            let table = body.into_table(Origin::Delimited(separator), notes, context)?;
            return Ok(Some(table));
        }
        // The first rows were misleading, so the rows are read again.
        plan = revised;
    }
    Ok(None)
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
    /// `None` if it is not UTF-8.
    fn read(&self, plan: &Plan, context: &Context) -> Result<Option<Body<'a>>> {
        let mut body = Body::new(self.layout, plan.empty_columns(), self.options);
        let mut start = self.start;
        if let Some(separator) = self.separator_for_polars() {
            let reader = CleanReader::new(separator, self.header_line, &body.columns);
            let rows = slabs::read(self.input, start, &reader, &mut body.columns, context)?;
            body.height = rows.count;
            start = rows.end;
        }

        let rest = self.input.slice(start..self.input.len())?;
        let Ok(rest) = str::from_utf8(&rest) else {
            return Ok(None);
        };
        let rest = tabs_as_blanks(rest, self.dialect.separator);
        let dialect = Dialect::of(&rest, self.dialect.separator, self.options);
        let line = self.layout.first_line + body.height;
        body.add(Records::new(&rest, line, dialect, self.options), context)?;
        Ok(Some(body))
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
