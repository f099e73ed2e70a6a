//! Reads rows with polars, a slab of lines at a time, for as long as they are plainly clean.

use super::clean;
use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::numeric::columns::in_parallel;
use crate::table::read::cell::RawColumn;
use crate::table::read::input::Input;
use memchr::{memchr_iter, memmem, memrchr};
use polars::prelude::{
    Column, CsvParseOptions, CsvReadOptions, DataFrame, DataType, NullValues, Schema, SerReader,
};
use rayon::prelude::*;
use std::io::Cursor;
use std::sync::Arc;

/// It bounds the memory that is needed beside the table, and lets Ctrl-C in.
const SLAB_BYTES: usize = 4 << 20;
/// Several slabs at once keep every core busy through the parts of each that polars does on one.
const SLABS_PER_THREAD: usize = 2;
/// Later slabs may hold a few more rows than the first, and a column that outgrows its room is
/// copied.
const ROW_ESTIMATE_MARGIN: f64 = 1.02;
/// Starts each slab, and is skipped. polars takes some first bytes, such as `x^`, for a sign of
/// compression.
const FIRST_LINE: &[u8] = b"\n";

pub struct SlabReader<'a> {
    input: &'a Input,
    separator: u8,
    /// The header's line, if its coming again would not be a row.
    header: Option<&'a str>,
    settings: CsvReadOptions,
    /// Where the rows that have been read end.
    pub end: usize,
    pub rows: usize,
}

struct Slab {
    /// [`FIRST_LINE`], and then whole lines.
    bytes: Vec<u8>,
    /// Where they end in the input.
    end: usize,
}

impl<'a> SlabReader<'a> {
    pub fn new(
        input: &'a Input,
        start: usize,
        separator: u8,
        header: Option<&'a str>,
        columns: &[RawColumn],
    ) -> Self {
        let mut schema = Schema::default();
        for (index, column) in columns.iter().enumerate() {
            let dtype = match column {
                RawColumn::Numbers { .. } => DataType::Float64,
                RawColumn::Cells(_) => DataType::String,
            };
            schema.insert(index.to_string().into(), dtype);
        }
        let numbers = schema.iter().filter(|(_, dtype)| dtype.is_float());
        let missing_marks = numbers.map(|(name, _)| (name.clone(), "NA".into()));
        let dialect = CsvParseOptions::default()
            .with_separator(separator)
            .with_null_values(Some(NullValues::Named(missing_marks.collect())));
        let settings = CsvReadOptions::default()
            .with_has_header(false)
            .with_skip_lines(1)
            .with_infer_schema_length(Some(1))
            .with_schema(Some(Arc::new(schema)))
            .with_parse_options(dialect);
        Self {
            input,
            separator,
            header,
            settings,
            end: start,
            rows: 0,
        }
    }

    /// Appends to the columns, up to the first slab that is not clean.
    pub fn read(&mut self, columns: &mut [RawColumn], context: &Context) -> Result<()> {
        let start = self.end;
        let task = context.start("reading", (self.input.len() - start).div_ceil(SLAB_BYTES));
        loop {
            let slabs = self.next_slabs()?;
            let frames = in_parallel(&slabs, |slab| {
                task.step()?;
                Ok(self.parse(slab))
            })?;
            let frames: Vec<DataFrame> = frames.into_iter().map_while(|frame| frame).collect();
            let Some(last) = slabs[..frames.len()].last() else {
                return Ok(());
            };
            let is_first_batch = self.rows == 0;
            self.end = last.end;
            self.rows += frames.iter().map(DataFrame::height).sum::<usize>();
            if is_first_batch {
                let share_read = (self.end - start) as f64 / (self.input.len() - start) as f64;
                reserve(columns, ROW_ESTIMATE_MARGIN * self.rows as f64 / share_read)?;
            }
            append(columns, &frames)?;
            if frames.len() < slabs.len() {
                return Ok(());
            }
        }
    }

    /// There are none at the last line, or at one that is longer than a slab.
    fn next_slabs(&self) -> Result<Vec<Slab>> {
        let mut slabs = Vec::new();
        let mut start = self.end;
        while start < self.input.len()
            && slabs.len() < SLABS_PER_THREAD * rayon::current_num_threads()
        {
            let mut bytes = FIRST_LINE.to_vec();
            self.input.copy(start..start + SLAB_BYTES, &mut bytes)?;
            let lines = &bytes[FIRST_LINE.len()..];
            let Some(last_break) = memrchr(b'\n', lines.trim_ascii_end()) else {
                break;
            };
            // The last line may be cut, and is left for the next slab or the tokeniser.
            bytes.truncate(FIRST_LINE.len() + last_break + 1);
            start += last_break + 1;
            slabs.push(Slab { bytes, end: start });
        }
        Ok(slabs)
    }

    /// `None` unless it is clean.
    fn parse(&self, slab: &Slab) -> Option<DataFrame> {
        let lines = &slab.bytes[FIRST_LINE.len()..];
        let is_in_lines = |header: &str| memmem::find(lines, header.as_bytes()).is_some();
        if !clean::looks_plain(lines, self.separator) || self.header.is_some_and(is_in_lines) {
            return None;
        }
        let settings = self.settings.clone();
        let reader = settings.into_reader_with_file_handle(Cursor::new(&slab.bytes[..]));
        let frame = reader.finish().ok()?;
        let is_clean = frame.height() == memchr_iter(b'\n', lines).count()
            && clean::is_read_whole(lines, &frame, self.separator);
        is_clean.then_some(frame)
    }
}

fn reserve(columns: &mut [RawColumn], rows: f64) -> Result<()> {
    require_memory(rows * columns.len() as f64, "this table")?;
    for column in columns {
        if let RawColumn::Numbers { values, .. } = column {
            values.reserve(rows as usize);
        }
    }
    Ok(())
}

fn append(columns: &mut [RawColumn], frames: &[DataFrame]) -> Result<()> {
    let append_all = |(index, column): (usize, &mut RawColumn)| {
        let mut parts = frames.iter().map(|frame| &frame.columns()[index]);
        parts.try_for_each(|part| append_part(column, part))
    };
    // Only a large file is worth waking other threads for.
    if frames.len() > 1 {
        columns.par_iter_mut().enumerate().try_for_each(append_all)
    } else {
        columns.iter_mut().enumerate().try_for_each(append_all)
    }
}

fn append_part(column: &mut RawColumn, part: &Column) -> Result<()> {
    match column {
        RawColumn::Cells(cells) => {
            for cell in part.str()?.iter() {
                cells.push_text(cell.unwrap_or_default().trim());
            }
        }
        RawColumn::Numbers { values, .. } => {
            for chunk in part.f64()?.downcast_iter() {
                if chunk.validity().is_none() {
                    values.extend_from_slice(chunk.values());
                } else {
                    values.extend(chunk.iter().map(|value| *value.unwrap_or(&f64::NAN)));
                }
            }
        }
    }
    Ok(())
}
