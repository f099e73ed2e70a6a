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
use super::layout::{Body, Layout, Sample};
use super::options::{Options, RowCount, Separator};
use super::typing::Origin;
use crate::context::Context;
use crate::error::Result;
use crate::table::frame::Table;
use head::Head;
use plan::Plan;
use slabs::SlabReader;
use tokens::{Dialect, Escape, Records, prepared};

pub fn read(
    input: &Input,
    options: &Options,
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<Table> {
    let decoded = encoding::decoded(input, options.encoding, notes)?;
    let input = decoded.as_ref().unwrap_or(input);
    let head = Head::read(input, options)?;
    let separator = head.separator(options, notes);
    let text = prepared(head.unskipped(), separator);
    let dialect = Dialect::of(&text, separator, options);
    let sample = Sample::take(Records::new(&text, head.first_line, dialect, options))?;
    let layout = Layout::find(sample, head.first_line, options, notes)?;
    let rows = RowReader {
        input,
        start: head.start_of(layout.first_line),
        dialect,
        header_line: layout.repeatable_header().map(|it| head.line(it.line)),
        layout: &layout,
        options,
    };
    let body = rows.read_losslessly(context)?;
    body.into_table(Origin::Delimited(separator), notes, context)
}

pub fn separator_of(input: &Input, options: &Options) -> Result<Separator> {
    let mut notes = Vec::new();
    let decoded = encoding::decoded(input, options.encoding, &mut notes)?;
    let head = Head::read(decoded.as_ref().unwrap_or(input), options)?;
    Ok(head.separator(options, &mut notes))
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
