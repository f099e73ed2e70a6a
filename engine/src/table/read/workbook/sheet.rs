//! A sheet's filled cells, whatever the format.

use super::number_format::NumberFormat;
use super::places::Position;
use super::serial::{self, Epoch};
use crate::error::Result;
use crate::table::dates;
use crate::table::files::require_memory_to_load;
use crate::table::read::cell::Cell;
use calamine::{DataRef, Dimensions};
use chrono::{NaiveDate, NaiveDateTime, NaiveTime};
use std::ops::RangeInclusive;

#[derive(Default)]
pub struct Sheet {
    /// Keeping only the filled cells makes a stray far-away one cost nothing.
    pub cells: Vec<FilledCell>,
    pub markup: Markup,
    pub errors: Vec<Position>,
    bytes_held: usize,
}

pub struct FilledCell {
    pub position: Position,
    pub value: Cell<'static>,
}

/// What a sheet says of its cells, besides their values.
#[derive(Default)]
pub struct Markup {
    pub merges: Vec<Dimensions>,
    pub hidden_rows: Vec<RangeInclusive<u32>>,
    pub hidden_columns: Vec<RangeInclusive<u32>>,
    /// Formulas that were never calculated.
    pub uncalculated: Vec<Position>,
}

impl Sheet {
    pub fn add(&mut self, position: Position, value: Cell<'static>) -> Result<()> {
        if value.is_empty() {
            return Ok(());
        }
        // A small file can repeat a cell without end, so room is asked for at each doubling.
        let before = self.bytes_held;
        self.bytes_held += size_of::<FilledCell>() + value.as_text().map_or(0, str::len);
        if self.bytes_held.leading_zeros() < before.leading_zeros() {
            require_memory_to_load(self.bytes_held as u64, "this sheet")?;
        }
        self.cells.push(FilledCell { position, value });
        Ok(())
    }

    pub fn add_error(&mut self, position: Position) -> Result<()> {
        self.errors.push(position);
        self.add(position, Cell::Missing)
    }

    /// Adds a value of one of Excel's formats.
    pub fn add_data(
        &mut self,
        position: Position,
        data: &DataRef,
        format: &NumberFormat,
        epoch: Epoch,
    ) -> Result<()> {
        let value = match data {
            DataRef::Empty => Cell::EMPTY,
            DataRef::Error(_) => return self.add_error(position),
            DataRef::Bool(truth) => Cell::Truth(*truth),
            DataRef::Int(whole) => format.apply(*whole as f64),
            DataRef::Float(value) => format.apply(*value),
            DataRef::DateTime(time) if time.is_duration() => {
                epoch.cell(time.as_f64(), &NumberFormat::Time)
            }
            DataRef::DateTime(moment) => epoch.cell(moment.as_f64(), format),
            DataRef::DateTimeIso(moment) => iso_date(moment, *format == NumberFormat::DateTime),
            DataRef::String(string) | DataRef::DurationIso(string) => text(string),
            DataRef::SharedString(string) => text(string),
        };
        self.add(position, value)
    }

    /// Completes the sheet once its values are added.
    pub fn with_markup(mut self, mut markup: Markup) -> Result<Self> {
        markup.uncalculated.sort_unstable();
        let uncalculated = &markup.uncalculated;
        self.cells
            .retain(|cell| uncalculated.binary_search(&cell.position).is_err());
        for &position in uncalculated {
            self.add(position, Cell::Missing)?;
        }
        self.markup = markup;
        self.sort();
        Ok(self)
    }

    /// Of two cells in one place, the one that was added first stays.
    pub fn sort(&mut self) {
        if !self.cells.is_sorted_by_key(|cell| cell.position) {
            self.cells.sort_by_key(|cell| cell.position);
        }
        self.cells.dedup_by_key(|cell| cell.position);
    }

    /// Those that are not empty.
    pub fn rows(&self) -> impl Iterator<Item = &[FilledCell]> + Clone {
        self.cells.chunk_by(|a, b| a.position.0 == b.position.0)
    }
}

pub fn text(text: &str) -> Cell<'static> {
    Cell::Text(text.trim().to_owned().into())
}

/// A date as ods and strict xlsx write it. Any other form is left to its column, as text.
pub fn iso_date(written: &str, shows_time: bool) -> Cell<'static> {
    let midnight = |day: NaiveDate| day.and_time(NaiveTime::MIN);
    let local = written.trim_end_matches('Z');
    match local
        .parse::<NaiveDateTime>()
        .or(local.parse().map(midnight))
    {
        Ok(moment) => serial::date(dates::to_days(moment), shows_time),
        Err(_) => text(written),
    }
}
