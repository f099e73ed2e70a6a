//! The rows under a header, as raw columns.

use super::clean::CleanReader;
use super::head::Head;
use super::plan::Plan;
use super::slabs;
use super::tokens::{Dialect, Escape, Records, tabs_as_blanks};
use crate::context::Context;
use crate::error::Result;
use crate::table::read::input::Input;
use crate::table::read::layout::{Block, Body, Layout};
use crate::table::read::options::{Options, RowCount, Separator};

pub struct RowReader<'a> {
    input: &'a Input,
    pub start: usize,
    pub block: Block,
    dialect: Dialect,
    header_line: Option<&'a str>,
    layout: &'a Layout<'a>,
    options: &'a Options,
}

impl<'a> RowReader<'a> {
    /// For an input that is the whole file.
    pub fn under(
        head: &'a Head,
        layout: &'a Layout<'a>,
        dialect: Dialect,
        input: &'a Input,
        options: &'a Options,
    ) -> Self {
        Self {
            input,
            start: head.start_of(layout.first_line),
            block: Block::all(layout.first_line),
            dialect,
            header_line: layout.repeatable_header().map(|it| head.line(it.line)),
            layout,
            options,
        }
    }

    /// `None` if it is not UTF-8. The plan becomes the one that was followed.
    pub fn read(&self, plan: &mut Plan, context: &Context) -> Result<Option<Body<'a>>> {
        while let Some(body) = self.read_by(plan, context)? {
            let revised = plan.revised(&body.columns, &body.has_non_numbers, self.options);
            if revised == *plan {
                return Ok(Some(body));
            }
            // The first rows were misleading, so the rows are read again.
            *plan = revised;
        }
        Ok(None)
    }

    fn read_by(&self, plan: &Plan, context: &Context) -> Result<Option<Body<'a>>> {
        let mut body = Body::new(self.layout, plan.empty_columns(), self.block, self.options);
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
        let line = self.block.first_line + body.height;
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
