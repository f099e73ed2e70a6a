//! Finds the header in a sample of records, under any title.

use super::options::Options;
use super::records::{Position, Record, Separator};
use super::sample::{Sample, is_value};
use crate::error::Result;
use crate::table::dates::read_date;
use crate::table::numbers::{is_missing_mark, is_number};
use crate::table::text::as_seen;
use crate::words::{counted, quoted};
use foldhash::HashSet;
use std::ops::Range;

/// How many records under a line of a title the names are looked for: a title is seldom longer.
const TITLE_LOOKAHEAD: usize = 11;
/// With fewer rows under it, a second line of text may as well be data.
const ROWS_TO_DOUBT_A_HEADER: usize = 2;
/// A first record that counts 0, 1, 2 this far is the names that pandas gives unnamed columns.
const SHORTEST_COLUMN_COUNT: usize = 3;
/// Whole numbers that may be years.
const YEARS: Range<u16> = 1800..2200;
const UNIT_SIGNS: [&str; 5] = ["-", "%", "$", "€", "£"];

/// Where the table is in the text.
pub struct Layout<'a> {
    pub separator: Separator,
    /// Empty where the file gives none.
    pub names: Vec<String>,
    pub has_header: bool,
    /// Where the rows start.
    pub start: Position,
    pub first_rows: Vec<Record<'a>>,
    /// The columns that hold mostly numbers or dates in the first rows.
    pub value_columns: Vec<usize>,
}

impl Layout<'_> {
    pub fn width(&self) -> usize {
        self.names.len()
    }

    /// The file's names, and `V1`, `V2`, … where it gives none. They may repeat.
    pub fn column_names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for (index, name) in self.names.iter().enumerate() {
            names.push(if name.is_empty() {
                format!("V{}", index + 1)
            } else {
                as_seen(name).into_owned()
            });
        }
        names
    }
}

pub fn locate<'a>(
    sample: Sample<'a>,
    options: &Options,
    notes: &mut Vec<String>,
) -> Result<Layout<'a>> {
    let mut finder = HeaderFinder::new(sample);
    let top = if options.skip.is_some() {
        0
    } else {
        finder.top(options.header != Some(false))?
    };
    let has_header = options.header.unwrap_or_else(|| !finder.is_data(top));
    let is_guessed_headless = !has_header && options.header.is_none();
    if top > 0 {
        if is_guessed_headless {
            finder.check_no_header_above(top)?;
        }
        notes.push(finder.title_note(top));
    }

    let mut names = vec![String::new(); finder.width];
    let mut first_row = top;
    let mut start = finder.records[top].start;
    if has_header {
        names = finder.names(top)?;
        let last_of_header = finder.last_of_header(top, options, notes)?;
        first_row = last_of_header + 1;
        start = finder.records[last_of_header].end();
    }
    if is_guessed_headless {
        notes.push(format!(
            "line {} is data, so the columns are V1, V2, … (header=true takes it as names)",
            start.line
        ));
    }
    Ok(Layout {
        separator: finder.separator,
        names,
        has_header,
        start,
        first_rows: finder.records.split_off(first_row),
        value_columns: finder.value_columns,
    })
}

/// Tells the sample's records apart, each by its index: title, names, units or data.
struct HeaderFinder<'a> {
    separator: Separator,
    records: Vec<Record<'a>>,
    width: usize,
    value_columns: Vec<usize>,
    /// The most filled cells in a record of the table's width.
    fullest: usize,
}

impl<'a> HeaderFinder<'a> {
    fn new(sample: Sample<'a>) -> Self {
        let value_columns = sample.value_columns();
        let fullest = sample.fitting().map(Record::filled).max().unwrap_or(0);
        Self {
            separator: sample.separator,
            records: sample.records,
            width: sample.width,
            value_columns,
            fullest,
        }
    }

    /// The record's cells in the columns of numbers or dates.
    fn value_cells<'r>(&self, record: &'r Record) -> impl Iterator<Item = &'r str> {
        self.value_columns.iter().map(|&column| record.cell(column))
    }

    /// As is a header over row names.
    fn is_one_short(&self, record: &Record) -> bool {
        record.cells.len() + 1 == self.width
    }

    /// The first record of the table.
    fn top(&self, expect_header: bool) -> Result<usize> {
        let top = (0..self.records.len())
            .find(|&index| self.could_start(index, expect_header))
            .unwrap_or(0);
        // A broken row must not pass for part of a title.
        if let Some(row) = self.records[..top].iter().find(|r| is_row_of_values(r)) {
            let line = self.records[top].line();
            let hint = format!("if the table starts on line {line}, add skip={}", line - 1);
            return Err(row.wrong_width(self.width).hint(hint));
        }
        Ok(top)
    }

    fn could_start(&self, index: usize, expect_header: bool) -> bool {
        let record = &self.records[index];
        let fits = record.fits(self.width) || (expect_header && self.is_one_short(record));
        fits && !self.is_title(index)
    }

    fn is_title(&self, index: usize) -> bool {
        let record = &self.records[index];
        if self.value_columns.is_empty() {
            return self.is_sparse(record);
        }
        let next = self.records.get(index + 1);
        let is_set_apart = next.is_some_and(|next| next.line() > record.line() + 1);
        let looks_like_title = self.is_sparse(record)
            || is_set_apart
            || !record.fits(self.width)
            || record.cell(0).starts_with('#');
        looks_like_title && self.names_follow(index)
    }

    /// At most half filled; or under a third if the first cell is empty, as it is in many headers.
    fn is_sparse(&self, record: &Record) -> bool {
        if record.cell(0).is_empty() {
            3 * record.filled() < self.fullest
        } else {
            2 * record.filled() <= self.fullest
        }
    }

    /// Whether a line of names comes after this record, and before any values.
    fn names_follow(&self, index: usize) -> bool {
        self.records[index + 1..]
            .iter()
            .take(TITLE_LOOKAHEAD)
            .take_while(|record| !self.has_values(record))
            .any(|record| self.is_names(record))
    }

    /// Values in most of the columns that should have them.
    fn has_values(&self, record: &Record) -> bool {
        let values = self.value_cells(record).filter(|cell| is_value(cell));
        record.fits(self.width) && 2 * values.count() > self.value_columns.len()
    }

    /// Text above at least three quarters of the columns of values.
    fn is_names(&self, record: &Record) -> bool {
        let is_name = |cell: &&str| !is_missing_mark(cell) && !is_value(cell);
        let named = self.value_cells(record).filter(is_name).count();
        let is_over_row_names = self.is_one_short(record) && self.width > 2;
        (record.fits(self.width) || is_over_row_names)
            && named > 0
            && 4 * (named + usize::from(is_over_row_names)) >= 3 * self.value_columns.len()
    }

    fn is_units(&self, record: &Record) -> bool {
        let mut cells = record.cells.iter();
        self.value_cells(record).any(is_unit) && cells.all(|cell| cell.is_empty() || is_unit(cell))
    }

    /// Whether a first record is a row rather than names.
    fn is_data(&self, index: usize) -> bool {
        let record = &self.records[index];
        let mut columns = self.value_columns.clone();
        columns.retain(|&column| !is_missing_mark(record.cell(column)));
        let cells: Vec<&str> = columns.iter().map(|&column| record.cell(column)).collect();
        let heads_periods = |&column: &usize| self.is_period_over_others(index, column);
        record.fits(self.width)
            && !cells.is_empty()
            && cells.iter().all(|cell| is_value(cell))
            && !columns.iter().all(heads_periods)
            && !counts_columns(&cells)
    }

    /// A year or a date over a column of other values is a name.
    fn is_period_over_others(&self, index: usize, column: usize) -> bool {
        let mut rows_below = self.records[index + 1..].iter();
        is_period(self.records[index].cell(column))
            && !rows_below.any(|row| is_period(row.cell(column)))
    }

    /// Several cells right above the first row are more likely a faulty header than a title.
    fn check_no_header_above(&self, top: usize) -> Result<()> {
        let above = &self.records[top - 1];
        if above.filled() > 1 && above.line() + 1 == self.records[top].line() {
            return Err(above.wrong_width(self.width).hint(
                "if it is the header, give it a name for each column; if a title, add header=false",
            ));
        }
        Ok(())
    }

    fn title_note(&self, top: usize) -> String {
        let first = &self.records[0];
        let lines = counted(self.records[top].line() - first.line(), "line");
        let title = quoted(first.text.trim().trim_end_matches([',', ';']));
        format!("passed over {lines} above the table: {title}")
    }

    fn names(&self, index: usize) -> Result<Vec<String>> {
        let record = &self.records[index];
        let rows = &self.records[index + 1..];
        let mut names: Vec<String> = record
            .cells
            .iter()
            .map(|cell| cell.split_whitespace().collect::<Vec<_>>().join(" "))
            .collect();
        if self.is_one_short(record) {
            if rows.iter().any(|row| row.extent() == self.width) {
                check_row_names(rows, names.len())?;
                names.insert(0, String::new());
            }
        } else if !record.fits(self.width) {
            let hint = "give the header one name for each column, or add header=false";
            return Err(record.wrong_width(self.width).hint(hint));
        }
        names.resize(self.width, String::new());
        Ok(names)
    }

    /// The line of units, if one follows the names at `top`, and otherwise `top`.
    fn last_of_header(
        &self,
        top: usize,
        options: &Options,
        notes: &mut Vec<String>,
    ) -> Result<usize> {
        let Some((next, rows)) = self.records[top + 1..].split_first() else {
            if options.units {
                refuse!("there is no line of units under the header"; "leave out units=");
            }
            return Ok(top);
        };
        if options.units || self.is_units(next) {
            notes.push(format!("passed over the units on line {}", next.line()));
            return Ok(top + 1);
        }
        if options.skip.is_none()
            && self.value_columns.len() > 1
            && rows.len() >= ROWS_TO_DOUBT_A_HEADER
            && self.is_names(next)
        {
            let first = self.records[top].line();
            let second = next.line();
            refuse!("lines {first} and {second} both look like a header";
                "add skip={first} if the names are on line {second}, units=true if they are on \
                 line {first}, or skip={} if line {second} is data", first - 1);
        }
        Ok(top)
    }
}

/// R writes a header one name short over its row names, and those are never repeated.
fn check_row_names(rows: &[Record], header_width: usize) -> Result<()> {
    let mut seen = HashSet::default();
    for row in rows {
        let is_new = seen.insert(row.cell(0));
        if !is_new {
            let hint = "the header is one name short: add the missing name";
            return Err(row.wrong_width(header_width).hint(hint));
        }
    }
    Ok(())
}

fn is_row_of_values(record: &Record) -> bool {
    let mut cells = record.cells.iter();
    record.filled() > 1 && cells.all(|cell| cell.is_empty() || is_value(cell))
}

fn is_unit(cell: &str) -> bool {
    let is_bracketed = cell.starts_with(['(', '[']) && cell.ends_with([')', ']']);
    UNIT_SIGNS.contains(&cell) || (is_bracketed && !is_number(cell))
}

fn is_period(cell: &str) -> bool {
    cell.parse().is_ok_and(|year| YEARS.contains(&year)) || read_date(cell).is_some()
}

fn counts_columns(cells: &[&str]) -> bool {
    let mut numbered = cells.iter().enumerate();
    cells.len() >= SHORTEST_COLUMN_COUNT && numbered.all(|(index, cell)| *cell == index.to_string())
}
