//! Reads the rows with polars. A clean file is read in place and once; any other is first rewritten
//! as a clean one.

use super::header::Layout;
use super::options::Options;
use super::raw::{RawColumn, ReadAs, is_plain_number};
use super::records::Separator;
use super::{rewrite, slabs};
use crate::context::Context;
use crate::error::Result;
use crate::numeric::columns::in_parallel;
use crate::table::numbers::{DecimalMark, read_number};
use polars::prelude::{CsvParseOptions, CsvReadOptions, DataFrame, NullValues, Schema, SerReader};
use rayon::prelude::*;
use std::borrow::Cow;
use std::io::Cursor;
use std::sync::Arc;

/// Several slabs at once keep every core busy through the parts of each that polars does on one.
const SLABS_PER_THREAD: usize = 2;
/// Later slabs may hold a few more rows than the first, and a column that outgrows its room is
/// copied.
const ROW_ESTIMATE_MARGIN: f64 = 1.02;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Trust {
    /// Give up at the first sign that the text is not clean.
    OnTrial,
    /// The text is known to be clean, so a failure is an error.
    Clean,
}

pub struct Body<'a> {
    text: Cow<'a, str>,
    separator: u8,
    pub rows: usize,
    pub columns: Vec<RawColumn>,
}

impl<'a> Body<'a> {
    pub fn read(
        text: &'a str,
        layout: &Layout,
        options: &Options,
        notes: &mut Vec<String>,
        context: &Context,
    ) -> Result<Self> {
        let mut plan = plan_columns(layout, options);
        if let Some(body) = Self::read_in_place(text, layout, &plan, context)? {
            return Ok(body);
        }
        let csv = rewrite::to_standard_csv(text, layout, &mut plan, notes, context)?;
        let mut body = Self::unread(csv.into(), b',');
        body.parse(&plan, Trust::Clean, context)?;
        Ok(body)
    }

    /// `None` unless the text is clean.
    fn read_in_place(
        text: &'a str,
        layout: &Layout,
        plan: &[ReadAs],
        context: &Context,
    ) -> Result<Option<Self>> {
        let Separator::Byte(separator) = layout.separator else {
            return Ok(None);
        };
        let text = text[layout.start.byte..].trim_end_matches(['\r', '\n']);
        let first_row = layout.first_rows.first();
        let starts_with_gap = first_row.is_some_and(|row| row.start.byte != layout.start.byte);
        if starts_with_gap || slabs::ends_in_opening_quote(text, separator) {
            return Ok(None);
        }
        let mut body = Self::unread(text.into(), separator);
        let is_clean = body.parse(plan, Trust::OnTrial, context)?;
        Ok(is_clean.then_some(body))
    }

    fn unread(text: Cow<'a, str>, separator: u8) -> Self {
        Self {
            text,
            separator,
            rows: 0,
            columns: Vec::new(),
        }
    }

    /// Reads every column again as text, for when the decimal mark turns out to be a comma.
    pub fn read_as_text(&mut self, context: &Context) -> Result<()> {
        self.parse(
            &vec![ReadAs::Text; self.columns.len()],
            Trust::Clean,
            context,
        )?;
        Ok(())
    }

    /// Fills the columns, and tells whether the text was clean.
    fn parse(&mut self, plan: &[ReadAs], trust: Trust, context: &Context) -> Result<bool> {
        self.rows = 0;
        self.columns = plan.iter().copied().map(RawColumn::empty).collect();
        let reader = SlabReader::new(plan, self.separator, trust);
        let slabs = slabs::split(&self.text);
        let task = context.start("reading", slabs.len());
        for batch in slabs.chunks(SLABS_PER_THREAD * rayon::current_num_threads()) {
            let frames = in_parallel(batch, |slab| {
                task.step()?;
                reader.read(slab)
            })?;
            let Some(frames) = frames.into_iter().collect::<Option<Vec<_>>>() else {
                return Ok(false);
            };
            let rows = frames.iter().map(DataFrame::height).sum();
            if self.rows == 0 {
                let expected = expected_rows(rows, batch.len(), slabs.len());
                for column in &mut self.columns {
                    column.reserve(expected);
                }
            }
            append(&mut self.columns, &frames, slabs.len() > 1)?;
            self.rows += rows;
        }
        let lossless: Vec<ReadAs> = self
            .columns
            .iter()
            .map(RawColumn::lossless_reading)
            .collect();
        if lossless != plan {
            return self.parse(&lossless, trust, context);
        }
        Ok(true)
    }
}

/// The rows of all the slabs, judged from those of the first few.
fn expected_rows(rows_read: usize, slabs_read: usize, slabs: usize) -> usize {
    let rows_per_slab = rows_read as f64 / slabs_read as f64;
    let rows_to_come = ROW_ESTIMATE_MARGIN * rows_per_slab * (slabs - slabs_read) as f64;
    rows_read + rows_to_come as usize
}

/// Only a large file is worth waking other threads for.
fn append(columns: &mut [RawColumn], frames: &[DataFrame], is_large: bool) -> Result<()> {
    if is_large {
        return columns
            .par_iter_mut()
            .enumerate()
            .try_for_each(|(index, column)| append_column(column, frames, index));
    }
    for (index, column) in columns.iter_mut().enumerate() {
        append_column(column, frames, index)?;
    }
    Ok(())
}

fn append_column(column: &mut RawColumn, frames: &[DataFrame], index: usize) -> Result<()> {
    for frame in frames {
        column.append(&frame.columns()[index])?;
    }
    Ok(())
}

struct SlabReader {
    settings: CsvReadOptions,
    separator: u8,
    trust: Trust,
}

impl SlabReader {
    fn new(plan: &[ReadAs], separator: u8, trust: Trust) -> Self {
        let schema: Schema = plan
            .iter()
            .enumerate()
            .map(|(index, read_as)| (index.to_string().into(), read_as.dtype()))
            .collect();
        let dialect = CsvParseOptions::default()
            .with_separator(separator)
            .with_null_values(Some(NullValues::AllColumnsSingle("NA".into())));
        let settings = CsvReadOptions::default()
            .with_has_header(false)
            .with_infer_schema_length(Some(1))
            .with_schema(Some(Arc::new(schema)))
            .with_parse_options(dialect);
        Self {
            settings,
            separator,
            trust,
        }
    }

    /// `None` if the slab fails its trial.
    fn read(&self, slab: &str) -> Result<Option<DataFrame>> {
        let source = Cursor::new(slab.as_bytes());
        let reader = self.settings.clone().into_reader_with_file_handle(source);
        let frame = reader.finish();
        Ok(match self.trust {
            Trust::Clean => Some(frame?),
            Trust::OnTrial => frame
                .ok()
                .filter(|frame| slabs::is_clean(slab, frame, self.separator)),
        })
    }
}

/// polars reads as numbers the columns whose first rows it would read as rgs does.
fn plan_columns(layout: &Layout, options: &Options) -> Vec<ReadAs> {
    let mut plan = vec![ReadAs::Text; layout.width()];
    if !options.missing.is_empty() || is_point_in_doubt(layout, options) {
        return plan;
    }
    for (column, read_as) in plan.iter_mut().enumerate() {
        let mut rows = layout.first_rows.iter();
        if rows.all(|row| is_plain_number(row.cell(column))) {
            *read_as = ReadAs::Numbers;
        }
    }
    plan
}

/// In a file with semicolons, 1.234 may be a thousand and more.
fn is_point_in_doubt(layout: &Layout, options: &Options) -> bool {
    if let Some(mark) = options.decimal {
        return mark == DecimalMark::Comma;
    }
    let cells = layout.first_rows.iter().flat_map(|row| &row.cells);
    let mut evidence = cells.filter_map(|cell| read_number(cell)?.evidence());
    layout.separator == Separator::Byte(b';') && !evidence.any(|mark| mark == DecimalMark::Point)
}
