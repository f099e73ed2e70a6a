//! Reads rows with polars, a slab of lines at a time, for as long as they are plainly clean.

use super::clean::CleanReader;
use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::numeric::columns::in_parallel;
use crate::table::read::cell::RawColumn;
use crate::table::read::input::Input;
use memchr::{memchr, memrchr};
use polars::prelude::{Column, DataFrame};
use rayon::prelude::*;

/// Small enough to stay in a core's cache while it is checked and parsed.
const SLAB_BYTES: usize = 1 << 18;
/// So much is read at once. It bounds the memory beside the table, and lets Ctrl-C in.
const BATCH_BYTES: usize = 32 * SLAB_BYTES;
/// Later slabs may hold a few more rows than the first, and a column that outgrows its room is
/// copied.
const ROW_ESTIMATE_MARGIN: f64 = 1.02;

/// How far the clean rows go.
pub struct CleanRows {
    pub count: usize,
    /// In the input.
    pub end: usize,
}

/// Appends the rows from `start` to the columns, up to the first slab that is not clean.
pub fn read(
    input: &Input,
    start: usize,
    reader: &CleanReader,
    columns: &mut [RawColumn],
    context: &Context,
) -> Result<CleanRows> {
    let length = input.len() - start;
    let task = context.start("reading", length.div_ceil(BATCH_BYTES));
    let mut rows = CleanRows {
        count: 0,
        end: start,
    };
    let mut batch = Vec::new();
    let mut next_batch = Vec::new();
    fill(&mut batch, input, start)?;
    while !batch.is_empty() {
        task.step()?;
        let slabs = split(&batch);
        let parse = || in_parallel(&slabs, |slab| Ok(reader.parse(slab)));
        let mut read_on = || fill(&mut next_batch, input, rows.end + batch.len());
        // Only a large file is worth waking other threads for.
        let (frames, filled) = if slabs.len() > 1 {
            rayon::join(parse, read_on)
        } else {
            (parse(), read_on())
        };
        filled?;
        let frames: Vec<DataFrame> = frames?.into_iter().map_while(|frame| frame).collect();

        let is_first_batch = rows.count == 0;
        let clean_slabs = slabs[..frames.len()].iter();
        rows.end += clean_slabs.map(|slab| slab.len()).sum::<usize>();
        rows.count += frames.iter().map(DataFrame::height).sum::<usize>();
        if is_first_batch && rows.count > 0 {
            let share_read = (rows.end - start) as f64 / length as f64;
            reserve(
                columns,
                ROW_ESTIMATE_MARGIN * rows.count as f64 / share_read,
            )?;
        }
        append(columns, &frames)?;
        if frames.len() < slabs.len() {
            break;
        }
        std::mem::swap(&mut batch, &mut next_batch);
    }
    Ok(rows)
}

/// Whole lines from `start`. The last may be cut, so it is left for the next batch or the tokeniser.
fn fill(batch: &mut Vec<u8>, input: &Input, start: usize) -> Result<()> {
    batch.clear();
    input.copy(start..start + BATCH_BYTES, batch)?;
    let last_break = memrchr(b'\n', batch.trim_ascii_end());
    batch.truncate(last_break.map_or(0, |at| at + 1));
    Ok(())
}

fn split(mut lines: &[u8]) -> Vec<&[u8]> {
    let mut slabs = Vec::new();
    while !lines.is_empty() {
        let least = SLAB_BYTES.min(lines.len());
        let length = memchr(b'\n', &lines[least..]).map_or(lines.len(), |at| least + at + 1);
        slabs.push(&lines[..length]);
        lines = &lines[length..];
    }
    slabs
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
