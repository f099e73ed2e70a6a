//! A long text, read a block at a time as its first block was.

use super::blocks::{Blocks, CutRule, Lines};
use super::head::Head;
use super::lines;
use super::plan::Plan;
use super::rows::RowReader;
use super::tokens::{Dialect, Records, tabs_as_blanks};
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::syntax::name_as_typed;
use crate::table::dates::read_date;
use crate::table::frame::Table;
use crate::table::numbers::is_number;
use crate::table::read::cell::RawColumn;
use crate::table::read::input::Input;
use crate::table::read::layout::{Body, Layout, Preview};
use crate::table::read::options::{Options, RowCount};
use crate::table::read::stream::{Packing, Stream};
use crate::table::read::typing::{BadCell, Origin, Reading};
use crate::table::types::Type;
use crate::words::quoted;
use encoding_rs::Encoding;
use foldhash::HashMap;
use std::ops::{ControlFlow, Range};

/// The way from a file's bytes to blocks of UTF-8.
#[derive(Clone, Copy)]
pub struct Text {
    pub packing: Packing,
    /// `None` for UTF-8 that must be sound.
    pub encoding: Option<&'static Encoding>,
    pub rule: CutRule,
    pub block_bytes: usize,
}

impl Text {
    /// Most encodings write quotes and line breaks as ASCII does, and are decoded after the cut.
    pub fn blocks<'a>(
        &self,
        input: &'a Input,
        start: usize,
        context: &Context,
    ) -> Result<Blocks<'a>> {
        let encoding = self.encoding.filter(|it| !it.is_ascii_compatible());
        Blocks::starting_at(
            Stream::new(input, self.packing, encoding),
            start,
            self.rule,
            context,
        )
    }

    pub fn decoded(&self, mut bytes: Vec<u8>) -> Input {
        if let Some(encoding) = self.encoding.filter(|it| it.is_ascii_compatible()) {
            bytes = encoding
                .decode_with_bom_removal(&bytes)
                .0
                .into_owned()
                .into_bytes();
        }
        Input::Memory(bytes.into())
    }
}

/// A column without a name, which the first block showed to hold no data.
pub struct Dropped {
    pub index: usize,
    /// Its cells in that block.
    pub filled: usize,
}

pub struct Long {
    pub(super) text: Text,
    pub(super) head: Head,
    pub(super) dialect: Dialect,
    pub(super) plan: Plan,
    /// All of the file's.
    pub(super) columns: Vec<(String, Reading)>,
    pub(super) dropped: Vec<Dropped>,
    pub(super) options: Options,
}

/// A block with the place that is given to it. Only a message needs the true one.
struct Placed {
    lines: Input,
    start: usize,
    is_last: bool,
    first_line: usize,
    rows_before: usize,
}

impl Long {
    /// Hands on the rows between the first cuts from the two ends of `span` on, until that breaks. Each
    /// column comes with the type that the table has for it.
    pub fn read(
        &self,
        input: &Input,
        span: Range<usize>,
        columns: &[(&str, Type)],
        context: &Context,
        take: &mut dyn FnMut(Table) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let options = &self.options;
        let top = tabs_as_blanks(self.head.unskipped(), self.dialect.separator);
        let layout = self.layout(&top)?;
        let mut plan = self.plan.clone();
        let mut blocks = self.text.blocks(input, span.start, context)?;
        let mut rows = 0;
        while let Some(Lines {
            bytes,
            start,
            is_last,
        }) = blocks.next(self.text.block_bytes, span.end, context)?
        {
            let mut block = Placed {
                lines: self.text.decoded(bytes),
                start,
                is_last,
                first_line: 1,
                rows_before: rows.max(usize::from(span.start > 0)),
            };
            let mut read = |block: &Placed| self.batch(block, &layout, &mut plan, columns, context);
            let mut outcome = read(&block);
            // Only a message needs to know how much came before, and that takes a reading of the file.
            if start > 0
                && outcome
                    .as_ref()
                    .is_err_and(|it| it.kind == ErrorKind::Failure)
            {
                block.first_line = self.lines_before(input, start, context)? + 1;
                if span.start > 0 {
                    block.rows_before = self.rows_before(input, span.start, context)? + rows;
                }
                outcome = read(&block);
            }
            let batch = outcome?;
            rows += batch.height();
            if take(batch)?.is_break() || (options.rows == Some(RowCount::First(rows))) {
                break;
            }
        }
        Ok(())
    }

    /// It borrows from the text, so it is found anew.
    fn layout<'a>(&'a self, top: &'a str) -> Result<Layout<'a>> {
        let (line, options) = (self.head.first_line, &self.options);
        let preview = Preview::take(Records::new(top, line, self.dialect, options))?;
        Layout::find(preview, line, options, &mut Vec::new())
    }

    /// What the receipt says of notes under the table, in a text that can be cut.
    pub fn note_on_footer(&self, input: &Input, context: &Context) -> Result<Option<String>> {
        let start = input.len().saturating_sub(2 * self.text.rule.reach).max(1);
        let mut blocks = self.text.blocks(input, start, context)?;
        let Some(last) = blocks.next(input.len(), usize::MAX, context)? else {
            return Ok(None);
        };
        let mut block = Placed {
            lines: self.text.decoded(last.bytes),
            start: last.start,
            is_last: true,
            first_line: 1,
            rows_before: 1,
        };
        let top = tabs_as_blanks(self.head.unskipped(), self.dialect.separator);
        let layout = self.layout(&top)?;
        // A fault there is left to a pass, which reports the file's first.
        let note = |block: &Placed| {
            let body = self.body(block, &layout, &mut self.plan.clone(), context);
            body.ok()?.last_note().map(str::to_owned)
        };
        if note(&block).is_none() {
            return Ok(None);
        }
        block.first_line = self.lines_before(input, block.start, context)? + 1;
        Ok(note(&block))
    }

    /// The number of rows before the first cut from `position` on.
    pub fn rows_before(&self, input: &Input, position: usize, context: &Context) -> Result<usize> {
        let mut rows = 0;
        self.read(input, 0..position, &[], context, &mut |batch| {
            rows += batch.height();
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(rows)
    }

    fn lines_before(&self, input: &Input, cut: usize, context: &Context) -> Result<usize> {
        let mut blocks = self.text.blocks(input, 0, context)?;
        let mut count = 0;
        while let Some(block) = blocks.next(self.text.block_bytes, cut, context)? {
            count += lines::ends(&block.bytes).count();
        }
        Ok(count)
    }

    fn body<'a>(
        &'a self,
        block: &'a Placed,
        layout: &'a Layout<'a>,
        plan: &mut Plan,
        context: &Context,
    ) -> Result<Body<'a>> {
        let options = &self.options;
        let mut rows = RowReader::under(&self.head, layout, self.dialect, &block.lines, options);
        rows.block.is_last = block.is_last;
        if block.start > 0 {
            rows.start = 0;
            rows.block.first_line = block.first_line;
            rows.block.rows_before = block.rows_before;
        }
        let body = rows.read(plan, context)?;
        body.ok_or_else(|| not_utf8(&block.lines, block.first_line, options))
    }

    fn batch(
        &self,
        block: &Placed,
        layout: &Layout,
        plan: &mut Plan,
        columns: &[(&str, Type)],
        context: &Context,
    ) -> Result<Table> {
        let options = &self.options;
        let mut body = self.body(block, layout, plan, context)?;
        body.require_no_total()?;
        self.require_nothing_dropped(&body, block)?;

        let raws = std::mem::take(&mut body.columns);
        let named = self.columns.iter().zip(raws);
        let mut unread: HashMap<&str, _> = named
            .map(|((name, reading), raw)| (name.as_str(), (reading, raw)))
            .collect();
        let origin = Origin::Delimited(self.dialect.separator);
        let mut batch = Vec::new();
        for &(name, expected) in columns {
            context.checkpoint()?;
            let (reading, raw) = unread
                .remove(name)
                .expect("the file has the table's columns");
            let values = reading.expecting(expected).apply(raw, origin, options);
            let refusal =
                |cell: BadCell| self.bad_cell(name, *reading, &cell, body.line_of(cell.row));
            batch.push((name, values.map_err(refusal)?));
        }
        Table::with_height(body.height, batch)
    }

    fn require_nothing_dropped(&self, body: &Body, block: &Placed) -> Result<()> {
        for Dropped { index, filled } in &self.dropped {
            let is_filled = |&row: &usize| match &body.columns[*index] {
                RawColumn::Numbers { values, .. } => !values[row].is_nan(),
                RawColumn::Cells(cells) => !cells.get(row).is_missing(),
            };
            let known = if block.start == 0 { *filled } else { 0 };
            if let Some(row) = (0..body.height).filter(is_filled).nth(known) {
                refuse!("line {} has a cell in column {}, which has no name and is empty at first",
                    body.line_of(row), index + 1;
                    "name that column in the header, or empty the cell");
            }
        }
        Ok(())
    }

    fn bad_cell(&self, name: &str, reading: Reading, cell: &BadCell, line: usize) -> Error {
        let options = &self.options;
        let mut choices = [
            options.missing_choice(&cell.text),
            options.text_choice("if the column is text", name),
        ];
        let is_date = read_date(&cell.text).is_some();
        let is_number = is_number(&cell.text);
        let unlike = match reading {
            Reading::Dates { .. } if is_date => {
                choices[0] = "if day and month are in doubt, add dates=dmy or dates=mdy".into();
                "which cannot be read as the dates above it are"
            }
            Reading::Numbers { .. } if is_number => {
                choices[0] =
                    "if the decimal mark is in doubt, add decimal=\".\" or decimal=\",\"".into();
                "which cannot be read as the numbers above it are"
            }
            Reading::Numbers { .. } => "where the first rows have numbers",
            Reading::Dates { .. } => "where the first rows have dates",
            Reading::Truths => "where the first rows have true or false",
            Reading::Durations => "where the first rows have times",
            _ if is_date => {
                choices.swap(0, 1);
                choices[1] = format!("date({}) then gives its dates", name_as_typed(name));
                "where the first rows are empty"
            }
            _ => "where the first rows are empty",
        };
        error!("line {line} has {} in {}, {unlike}", quoted(&cell.text), name_as_typed(name);
            "{}", choices.join("\n"))
    }
}

pub fn not_utf8(block: &Input, first_line: usize, options: &Options) -> Error {
    let bytes = block.bytes().unwrap_or_default();
    let sound = str::from_utf8(&bytes).map_or_else(|fault| fault.valid_up_to(), str::len);
    let line = first_line + lines::ends(&bytes[..sound]).count();
    let setting = ("encoding", "\"windows-1252\"".to_owned());
    error!("line {line} is not UTF-8, as the first lines are";
        "{}", options.typed.choice("name the file's encoding, as in", &[setting]))
}
