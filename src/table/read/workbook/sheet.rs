//! A sheet's filled cells, whatever the format, and their way to a table.

use super::merges;
use super::number_format::NumberFormat;
use super::places::{Position, cell_names, column_name, line_names, row_name};
use super::serial::{self, Epoch};
use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::table::dates;
use crate::table::files::require_memory_to_load;
use crate::table::frame::Table;
use crate::table::read::cell::Cell;
use crate::table::read::layout::read_sheet;
use crate::table::read::options::Options;
use crate::table::read::record::Record;
use crate::words::{counted, listed};
use calamine::{DataRef, Dimensions};
use chrono::{NaiveDate, NaiveDateTime, NaiveTime};
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

/// What a cell of the table, filled or not, takes while its column gets a type.
const NUMBERS_PER_CELL: f64 = 6.0;

#[derive(Default)]
pub struct Sheet {
    /// Keeping only the filled cells makes a stray far-away one cost nothing.
    pub cells: Vec<FilledCell>,
    pub markup: Markup,
    errors: Vec<Position>,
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
    /// Formulas whose 0 may be a result or a placeholder.
    pub doubtful_zeros: Vec<Position>,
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

    /// Empty rows and columns are left out.
    pub fn into_table(
        mut self,
        options: &Options,
        notes: &mut Vec<String>,
        context: &Context,
    ) -> Result<Table> {
        let rows: Vec<u32> = self.rows().map(|cells| cells[0].position.0).collect();
        let mut columns = BTreeSet::new();
        columns.extend(self.cells.iter().map(|cell| cell.position.1));
        let columns = Vec::from_iter(columns);
        let area = rows.len() as f64 * columns.len() as f64;
        require_memory(NUMBERS_PER_CELL * area, "this sheet")?;

        notes.extend(merges::fill_down(&mut self, &rows, context)?);
        notes.extend(self.hidden_note(&rows, &columns));
        self.note_formulas(notes);
        let records = self.rows().map(|cells| record(cells, &columns));
        read_sheet(records, options, notes, context)
    }

    fn hidden_note(&mut self, rows: &[u32], columns: &[u32]) -> Option<String> {
        let rows = lines_within(&mut self.markup.hidden_rows, rows);
        let columns = lines_within(&mut self.markup.hidden_columns, columns);
        let rows = line_names("row", &rows, row_name);
        let columns = line_names("column", &columns, column_name);
        let hidden = listed(rows.into_iter().chain(columns));
        (!hidden.is_empty()).then(|| format!("hidden in the sheet, but read: {hidden}"))
    }

    fn note_formulas(&self, notes: &mut Vec<String>) {
        const FIX: &str = "open the file in a spreadsheet, recalculate and save it";
        let uncalculated = &self.markup.uncalculated;
        if !uncalculated.is_empty() {
            let count = counted(uncalculated.len(), "formula");
            let places = cell_names(uncalculated.clone());
            notes.push(format!(
                "{count} never calculated, so missing ({places}); {FIX}"
            ));
        }
        if !self.markup.doubtful_zeros.is_empty() {
            let places = cell_names(self.markup.doubtful_zeros.clone());
            notes.push(format!(
                "the 0 in {places} is a formula's result as a program wrote it; to be sure, {FIX}"
            ));
        }
        if !self.errors.is_empty() {
            let count = counted(self.errors.len(), "error cell");
            let places = cell_names(self.errors.clone());
            notes.push(format!("{count} read as missing ({places})"));
        }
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

/// Those of `lines`, which are in order, that lie in one of the ranges.
fn lines_within(ranges: &mut [RangeInclusive<u32>], lines: &[u32]) -> Vec<u32> {
    ranges.sort_unstable_by_key(|range| *range.start());
    let mut within = Vec::new();
    let mut rest = lines;
    for range in ranges {
        let start = rest.partition_point(|line| line < range.start());
        let end = rest.partition_point(|line| line <= range.end()).max(start);
        within.extend(&rest[start..end]);
        rest = &rest[end..];
    }
    within
}

fn record<'a>(filled: &'a [FilledCell], columns: &[u32]) -> Record<'a> {
    let mut cells = vec![Cell::EMPTY; columns.len()];
    for FilledCell { position, value } in filled {
        let index = columns.partition_point(|&column| column < position.1);
        cells[index] = match value {
            Cell::Text(text) => Cell::Text(text.as_ref().into()),
            stored => stored.clone(),
        };
    }
    let line = filled[0].position.0 as usize + 1;
    Record {
        cells,
        line,
        last_line: line,
    }
}
