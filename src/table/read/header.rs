//! Finds the header in a sample of records, under any title.

use super::Options;
use super::records::{Record, Separator};
use crate::error::{Error, Result};
use crate::table::dates::read_date;
use crate::table::numbers::{is_missing_mark, is_number};
use crate::words::{counted, quoted};

pub struct Layout<'a> {
    pub separator: Separator,
    /// Empty where the file gives none.
    pub names: Vec<String>,
    pub has_header: bool,
    /// The byte and the line at which the rows start.
    pub start: usize,
    pub line: usize,
    /// The first rows.
    pub sample: Vec<Record<'a>>,
    /// The columns that hold mostly numbers or dates in the sample.
    pub numeric: Vec<usize>,
}

pub fn is_value(cell: &str) -> bool {
    is_number(cell) || read_date(cell).is_some()
}

/// The commonest number of cells; among equals, that of the earliest record with more than one.
pub fn usual_width(sample: &[Record]) -> usize {
    let count = |width: usize| {
        sample
            .iter()
            .filter(|record| record.cells.len() == width)
            .count()
    };
    sample
        .iter()
        .rev()
        .map(|record| record.cells.len())
        .max_by_key(|&width| (count(width), width > 1))
        .unwrap_or(0)
}

pub fn wrong_width(record: &Record, width: usize) -> Error {
    let hint = if record.cells.len() > width {
        "put quotes around a cell that holds the separator, or remove the extra cell"
    } else {
        "complete the row, or remove it; notes under the table need an empty line above them"
    };
    error!("line {} has {} where the table has {width}", record.line, counted(record.cells.len(), "cell"); "{hint}")
}

pub fn locate<'a>(
    text: &str,
    mut sample: Vec<Record<'a>>,
    separator: Separator,
    options: &Options,
    notes: &mut Vec<String>,
) -> Result<Layout<'a>> {
    let width = usual_width(&sample);
    let numeric = numeric_columns(&sample, width);
    let survey = Survey {
        sample: &sample,
        width,
        numeric: &numeric,
    };
    let mut top = if options.skip.is_some() {
        0
    } else {
        survey.top(options.header != Some(false))?
    };
    let has_header = options.header.unwrap_or_else(|| !survey.is_data(top));
    if top > 0 {
        let above = &sample[top - 1];
        if !has_header
            && options.header.is_none()
            && above.filled() > 1
            && above.line + 1 == sample[top].line
        {
            return Err(wrong_width(above, width).hint(
                "if it is the header, give it a name for each column; if a title, add header=false",
            ));
        }
        let title = text[sample[0].start..sample[0].end]
            .trim()
            .trim_end_matches([',', ';']);
        notes.push(format!(
            "passed over {} above the table: {}",
            counted(sample[top].line - sample[0].line, "line"),
            quoted(title)
        ));
    }
    let mut names = vec![String::new(); width];
    let (mut start, mut line) = (sample[top].start, sample[top].line);
    if has_header {
        names = survey.names(top)?;
        if options.units && top + 1 == sample.len() {
            refuse!("there is no line of units under the header"; "leave out units=");
        } else if options.units || survey.is_units(top + 1) {
            top += 1;
            notes.push(format!(
                "passed over the units on line {}",
                sample[top].line
            ));
        } else if options.skip.is_none()
            && numeric.len() > 1
            && survey.is_names(top + 1)
            && sample.len() > top + 3
        {
            let (first, second) = (sample[top].line, sample[top + 1].line);
            refuse!("lines {first} and {second} both look like a header";
                "add skip={first} if the names are on line {second}, units=true if they are on line {first}, or skip={} if line {second} is data", first - 1);
        }
        let last = &sample[top];
        (start, line) = (
            last.end,
            last.line + text[last.start..last.end].matches('\n').count().max(1),
        );
        top += 1;
    } else if options.header.is_none() {
        notes.push(format!(
            "line {line} is data, so the columns are V1, V2, … (header=true takes it as names)"
        ));
    }
    sample.drain(..top);
    Ok(Layout {
        separator,
        names,
        has_header,
        start,
        line,
        sample,
        numeric,
    })
}

fn numeric_columns(sample: &[Record], width: usize) -> Vec<usize> {
    let rows: Vec<&Record> = sample.iter().filter(|record| record.fits(width)).collect();
    let later = &rows[(rows.len() / 4)
        .max(rows.len().saturating_sub(24))
        .max(1)
        .min(rows.len())..];
    let mostly_values = |column: &usize| {
        let cells = later
            .iter()
            .map(|row| row.cell(*column))
            .filter(|cell| !is_missing_mark(cell));
        let (values, others): (Vec<&str>, Vec<&str>) = cells.partition(|cell| is_value(cell));
        values.len() > others.len()
    };
    (0..width).filter(mostly_values).collect()
}

struct Survey<'a> {
    sample: &'a [Record<'a>],
    width: usize,
    numeric: &'a [usize],
}

impl Survey<'_> {
    /// The first record of the table.
    fn top(&self, expect_header: bool) -> Result<usize> {
        let rows = self.sample.iter().filter(|record| record.fits(self.width));
        let fullest = rows.map(Record::filled).max().unwrap_or(0);
        let could_start = |index: &usize| {
            let record = &self.sample[*index];
            let fits = record.fits(self.width)
                || (expect_header && self.width > 1 && record.cells.len() + 1 == self.width);
            let is_sparse = 2 * record.filled() <= fullest && !record.cell(0).is_empty()
                || 3 * record.filled() < fullest;
            let is_set_apart = self
                .sample
                .get(index + 1)
                .is_some_and(|next| next.line > record.line + 1);
            let names_follow = (index + 1..self.sample.len().min(index + 12))
                .take_while(|&next| !self.has_values(next))
                .any(|next| self.is_names(next));
            let is_title = if self.numeric.is_empty() {
                is_sparse
            } else {
                names_follow
                    && (is_sparse
                        || is_set_apart
                        || !record.fits(self.width)
                        || record.cell(0).starts_with('#'))
            };
            fits && !is_title
        };
        let top = (0..self.sample.len()).find(could_start).unwrap_or(0);
        // A broken row must not pass for part of a title.
        let is_row = |record: &&Record| {
            record.filled() > 1
                && record
                    .cells
                    .iter()
                    .all(|cell| cell.is_empty() || is_value(cell))
        };
        match self.sample[..top].iter().find(is_row) {
            Some(row) => Err(wrong_width(row, self.width).hint(format!(
                "if the table starts on line {}, add skip={}",
                self.sample[top].line,
                self.sample[top].line - 1
            ))),
            None => Ok(top),
        }
    }

    fn has_values(&self, index: usize) -> bool {
        let record = &self.sample[index];
        let values = self
            .numeric
            .iter()
            .filter(|&&column| is_value(record.cell(column)))
            .count();
        record.fits(self.width) && 2 * values > self.numeric.len()
    }

    /// Text above (nearly) every column of numbers.
    fn is_names(&self, index: usize) -> bool {
        self.sample.get(index).is_some_and(|record| {
            let is_name = |column: &&usize| {
                !is_missing_mark(record.cell(**column)) && !is_value(record.cell(**column))
            };
            let named = self.numeric.iter().filter(is_name).count();
            let short = usize::from(record.cells.len() + 1 == self.width && self.width > 2);
            (record.fits(self.width) || short == 1)
                && named > 0
                && 4 * (named + short) >= 3 * self.numeric.len()
        })
    }

    fn is_units(&self, index: usize) -> bool {
        let is_unit = |cell: &str| {
            ["-", "%", "$", "€", "£"].contains(&cell)
                || cell.starts_with(['(', '[']) && cell.ends_with([')', ']']) && !is_number(cell)
        };
        self.sample.get(index).is_some_and(|record| {
            self.numeric
                .iter()
                .any(|&column| is_unit(record.cell(column)))
                && record
                    .cells
                    .iter()
                    .all(|cell| cell.is_empty() || is_unit(cell))
        })
    }

    /// Whether a first record is a row rather than names. Years over columns that are not years are names.
    fn is_data(&self, index: usize) -> bool {
        let record = &self.sample[index];
        let cells = || {
            self.numeric
                .iter()
                .map(|&column| (column, record.cell(column)))
                .filter(|(_, cell)| !is_missing_mark(cell))
        };
        let is_year = |cell: &str| {
            cell.parse::<u16>()
                .is_ok_and(|year| (1800..2200).contains(&year))
        };
        let is_period = |cell: &str| is_year(cell) || read_date(cell).is_some();
        let heads_other_values = |(column, cell): (usize, &str)| {
            is_period(cell)
                && !self.sample[index + 1..]
                    .iter()
                    .any(|row| is_period(row.cell(column)))
        };
        let counts_columns = cells().count() > 2
            && cells()
                .enumerate()
                .all(|(position, (_, cell))| cell == position.to_string());
        record.fits(self.width)
            && cells().count() > 0
            && cells().all(|(_, cell)| is_value(cell))
            && !cells().all(heads_other_values)
            && !counts_columns
    }

    fn names(&self, index: usize) -> Result<Vec<String>> {
        let record = &self.sample[index];
        let mut names: Vec<String> = record
            .cells
            .iter()
            .map(|cell| cell.split_whitespace().collect::<Vec<_>>().join(" "))
            .collect();
        let rows = &self.sample[index + 1..];
        if names.len() + 1 == self.width && rows.iter().any(|row| row.extent() == self.width) {
            // R writes row names this way, and they are never repeated.
            let mut seen = foldhash::HashSet::default();
            if let Some(row) = rows.iter().find(|row| !seen.insert(row.cell(0))) {
                return Err(wrong_width(row, names.len())
                    .hint("the header is one name short: add the missing name"));
            }
            names.insert(0, String::new());
        } else if !record.fits(self.width) && names.len() + 1 != self.width {
            return Err(wrong_width(record, self.width)
                .hint("give the header one name for each column, or add header=false"));
        }
        names.resize(self.width, String::new());
        Ok(names)
    }
}
