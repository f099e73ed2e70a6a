//! Reads the rows with polars. A clean file is read in place and once; any other is first rewritten as a clean one.

use super::Options;
use super::header::{Layout, is_value, wrong_width};
use super::records::{Record, Records, Separator, push_record};
use crate::context::{Progress, checkpoint};
use crate::error::Result;
use crate::numeric::columns::in_parallel;
use crate::table::numbers::{DecimalMark, read_number};
use crate::words::{counted, quoted};
use polars::prelude::{
    Column, CsvParseOptions, CsvReadOptions, DataFrame, DataType, NullValues, Schema, SerReader,
};
use rayon::prelude::*;
use std::borrow::Cow;
use std::io::Cursor;
use std::sync::Arc;

/// polars gets the text in slabs of this size, which bounds its buffers and lets Ctrl-C in.
const SLAB_BYTES: usize = 4 << 20;

/// A column's cells, trimmed, end to end.
#[derive(Default)]
pub struct Cells {
    text: String,
    ends: Vec<usize>,
}

impl Cells {
    fn push(&mut self, cell: &str) {
        self.text.push_str(cell.trim());
        self.ends.push(self.text.len());
    }

    pub fn get(&self, row: usize) -> &str {
        &self.text[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }
}

pub enum Raw {
    Numbers(Vec<f64>),
    Cells(Cells),
}

impl Raw {
    fn append(&mut self, column: &Column, expected_rows: usize) -> Result<()> {
        match self {
            Raw::Cells(cells) => column
                .str()?
                .iter()
                .for_each(|cell| cells.push(cell.unwrap_or("NA"))),
            Raw::Numbers(values) => {
                values.reserve(expected_rows.saturating_sub(values.len()));
                for chunk in column.f64()?.downcast_iter() {
                    match chunk.validity() {
                        None => values.extend_from_slice(chunk.values()),
                        Some(_) => values
                            .extend(chunk.iter().map(|value| value.copied().unwrap_or(f64::NAN))),
                    }
                }
            }
        }
        Ok(())
    }
}

pub struct Body<'a> {
    text: Cow<'a, str>,
    separator: u8,
    pub rows: usize,
    pub columns: Vec<Raw>,
}

impl<'a> Body<'a> {
    pub fn read(
        text: &'a str,
        layout: &Layout,
        options: &Options,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let mut plain = plain_columns(layout, options);
        if let Separator::Byte(separator) = layout.separator {
            let text = text[layout.start..].trim_end_matches(['\r', '\n']);
            let mut body = Self {
                text: text.into(),
                separator,
                rows: 0,
                columns: Vec::new(),
            };
            // polars panics on a last cell that is only an opening quote.
            let ends_open = text.strip_suffix('"').is_some_and(|rest| {
                rest.bytes()
                    .last()
                    .is_none_or(|last| [separator, b'\n'].contains(&last))
            });
            let starts_at_once = layout
                .sample
                .first()
                .is_none_or(|row| row.start == layout.start);
            if starts_at_once && !ends_open && body.parse(&plain, true)? {
                return Ok(body);
            }
        }
        let clean = rewrite(text, layout, &mut plain, notes)?;
        let mut body = Self {
            text: clean.into(),
            separator: b',',
            rows: 0,
            columns: Vec::new(),
        };
        body.parse(&plain, false)?;
        Ok(body)
    }

    /// Reads every column again as text, for when the decimal mark turns out to be a comma.
    pub fn read_as_text(&mut self) -> Result<()> {
        self.parse(&vec![false; self.columns.len()], false)
            .map(drop)
    }

    /// With `on_trial`, gives `false` at the first sign that the text is not clean.
    fn parse(&mut self, plain: &[bool], on_trial: bool) -> Result<bool> {
        let empty = |&plain: &bool| {
            if plain {
                Raw::Numbers(Vec::new())
            } else {
                Raw::Cells(Cells::default())
            }
        };
        (self.rows, self.columns) = (0, plain.iter().map(empty).collect());
        let types = plain.iter().map(|&plain| {
            if plain {
                DataType::Float64
            } else {
                DataType::String
            }
        });
        let schema: Schema = types
            .enumerate()
            .map(|(index, dtype)| (index.to_string().into(), dtype))
            .collect();
        let dialect = CsvParseOptions::default()
            .with_separator(self.separator)
            .with_null_values(Some(NullValues::AllColumnsSingle("NA".into())));
        let reader = CsvReadOptions::default()
            .with_has_header(false)
            .with_infer_schema_length(Some(1))
            .with_schema(Some(Arc::new(schema)))
            .with_parse_options(dialect);
        let slabs: Vec<&str> = std::iter::successors(Some(("", &self.text[..])), |(_, rest)| {
            (!rest.is_empty()).then(|| rest.split_at(slab_length(rest)))
        })
        .skip(1)
        .map(|(slab, _)| slab)
        .collect();
        let (progress, separator) = (Progress::start("reading", slabs.len()), self.separator);
        let read = |slab: &&str| match progress.step().map(|()| {
            reader
                .clone()
                .into_reader_with_file_handle(Cursor::new(slab.as_bytes()))
                .finish()
        })? {
            Ok(frame) if !on_trial || is_clean(slab, &frame, separator)? => Ok(Some(frame)),
            Err(cause) if !on_trial => Err(cause.into()),
            _ => Ok(None),
        };
        // Several slabs at once keep every core busy through the parts of each that polars does on one.
        for batch in slabs.chunks(2 * rayon::current_num_threads()) {
            let Some(frames) = in_parallel(batch, read)?
                .into_iter()
                .collect::<Option<Vec<DataFrame>>>()
            else {
                return Ok(false);
            };
            let rows: usize = frames.iter().map(DataFrame::height).sum();
            let expected = if self.rows == 0 {
                rows + (rows as f64 * 1.02 * (slabs.len() - batch.len()) as f64
                    / batch.len() as f64) as usize
            } else {
                0
            };
            let append = |(index, raw): (usize, &mut Raw)| {
                frames
                    .iter()
                    .try_for_each(|frame| raw.append(&frame.columns()[index], expected))
            };
            match slabs.len() {
                1 => self.columns.iter_mut().enumerate().try_for_each(append)?,
                _ => self
                    .columns
                    .par_iter_mut()
                    .enumerate()
                    .try_for_each(append)?,
            }
            self.rows += rows;
        }
        // Whole numbers this large may be identifiers that lost digits.
        let is_huge = |value: &f64| (9e15..1e40).contains(&value.abs());
        let is_safe = |raw: &Raw| match raw {
            Raw::Numbers(values) => !values.iter().fold(false, |any, value| any | is_huge(value)),
            Raw::Cells(_) => false,
        };
        let safe: Vec<bool> = self.columns.iter().map(is_safe).collect();
        if safe != plain {
            self.parse(&safe, on_trial)
        } else {
            Ok(true)
        }
    }
}

/// Whether polars, asked for numbers, reads the cell as rgs would.
fn is_plain(cell: &str) -> bool {
    cell.is_empty() || cell == "NA" || cell.parse::<f64>().is_ok()
}

fn plain_columns(layout: &Layout, options: &Options) -> Vec<bool> {
    let mut cells = layout.sample.iter().flat_map(|row| &row.cells);
    // In a file with semicolons, 1.234 may be a thousand and more.
    let point_in_doubt = match options.decimal {
        Some(mark) => mark == DecimalMark::Comma,
        None => {
            layout.separator == Separator::Byte(b';')
                && !cells.any(|cell| {
                    read_number(cell)
                        .is_some_and(|reading| reading.evidence() == Some(DecimalMark::Point))
                })
        }
    };
    let all_plain = |column| layout.sample.iter().all(|row| is_plain(row.cell(column)));
    (0..layout.names.len())
        .map(|column| !point_in_doubt && options.missing.is_empty() && all_plain(column))
        .collect()
}

/// A little over [`SLAB_BYTES`], up to a line end outside quotes.
fn slab_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let (mut end, mut quotes) = (0, 0);
    while end < bytes.len() && (end == 0 || quotes % 2 == 1) {
        let from = end.max(SLAB_BYTES).min(bytes.len());
        let next =
            memchr::memchr(b'\n', &bytes[from..]).map_or(bytes.len(), |offset| from + offset + 1);
        quotes += memchr::memchr_iter(b'"', &bytes[end..next]).count();
        end = next;
    }
    end
}

/// polars pads short rows, makes rows of empty lines, and knows neither lone carriage returns nor padded quotes.
fn is_clean(slab: &str, frame: &DataFrame, separator: u8) -> Result<bool> {
    let bytes = slab.as_bytes();
    let has_quotes = memchr::memchr(b'"', bytes).is_some();
    let odd_start =
        bytes[0].is_ascii_control() && bytes[0] != separator || slab.starts_with('\u{feff}');
    if odd_start
        || memchr::memchr_iter(b'\r', bytes).any(|at| bytes.get(at + 1) != Some(&b'\n'))
        || has_quotes
            && memchr::memmem::find_iter(bytes, b" \"")
                .any(|at| at == 0 || [separator, b' ', b'\n'].contains(&bytes[at - 1]))
        || memchr::memmem::find(bytes, b"---").is_some()
    {
        return Ok(false);
    }
    let is_gappy = |column: &Column| {
        column.has_nulls()
            || column
                .str()
                .is_ok_and(|cells| cells.iter().flatten().any(|cell| cell.trim().is_empty()))
    };
    if !frame.columns().last().is_some_and(is_gappy) {
        return Ok(true);
    }
    if !has_quotes {
        let is_blank = |line: &str| {
            line.bytes()
                .all(|byte| byte == separator || byte.is_ascii_whitespace())
        };
        let separators = memchr::memchr_iter(separator, bytes).count();
        return Ok(
            separators == frame.height() * (frame.width() - 1) && !slab.lines().any(is_blank)
        );
    }
    let mut records = Records::new(slab, Separator::Byte(separator), 0, 1);
    Ok(records.all(|record| {
        record.is_ok_and(|record| record.cells.len() == frame.width() && !record.is_blank())
    }))
}

/// The rows as standard CSV, without empty rows or a footer. Also strikes from `plain` the columns that are not.
fn rewrite(
    text: &str,
    layout: &Layout,
    plain: &mut [bool],
    notes: &mut Vec<String>,
) -> Result<String> {
    let width = layout.names.len();
    let mut clean = String::with_capacity(text.len() - layout.start);
    let (mut blanks, mut passed_over) = (0, 0);
    // The records since an empty line that look like notes. They are a footer unless a row follows.
    let mut footer: Vec<Record> = Vec::new();
    let mut keep = |record: &Record, clean: &mut String| {
        if !record.fits(width) {
            return Err(wrong_width(record, width));
        }
        plain
            .iter_mut()
            .zip(&record.cells)
            .for_each(|(plain, cell)| *plain = *plain && is_plain(cell));
        // A blank in front keeps polars from taking the start for a byte-order mark or a compressed file.
        if clean.is_empty()
            && record.cell(0).starts_with(['\u{feff}', '\u{1f}', '(', 'x'])
            && !record.cell(0).contains([',', '"', '\n', '\r'])
        {
            clean.push(' ');
        }
        push_record(clean, &record.cells[..width]);
        Ok(())
    };
    for record in Records::new(text, layout.separator, layout.start, layout.line) {
        let record = record?;
        checkpoint()?;
        if record.is_blank() || record.is_rule() {
            blanks += 1;
        } else if blanks > 0 && !clean.is_empty() && is_note(&record, layout) {
            footer.push(record);
        } else {
            footer
                .drain(..)
                .chain([record])
                .try_for_each(|record| keep(&record, &mut clean))?;
            passed_over += std::mem::take(&mut blanks);
        }
    }
    if passed_over > 0 {
        notes.push(format!("passed over {}", counted(passed_over, "empty row")));
    }
    if let Some(first) = footer.first() {
        let words = text[first.start..first.end].trim().trim_matches([',', ';']);
        notes.push(format!(
            "dropped a footer of {} from line {}: {}",
            counted(footer.len(), "line"),
            first.line,
            quoted(words)
        ));
    }
    Ok(clean)
}

fn is_note(record: &Record, layout: &Layout) -> bool {
    let values = layout
        .numeric
        .iter()
        .filter(|&&column| is_value(record.cell(column)))
        .count();
    let is_named = |column: usize| !layout.has_header || !layout.names[column].is_empty();
    if !record.fits(layout.names.len()) {
        let is_broken_row = is_value(record.cell(0)) && record.filled() > 1;
        return !is_broken_row && 2 * values <= layout.numeric.len();
    }
    let mut filled = (0..layout.names.len()).filter(|&column| !record.cell(column).is_empty());
    let has_marks = layout.numeric.iter().any(|&column| {
        !record.cell(column).is_empty()
            && crate::table::numbers::is_missing_mark(record.cell(column))
    });
    !filled.any(is_named) || (values == 0 && !has_marks && !layout.numeric.is_empty())
}
