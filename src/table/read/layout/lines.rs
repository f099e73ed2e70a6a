//! What each line at the top of a table looks like, beside the rows further down.

use super::sample::{Sample, is_mostly};
use super::sections::{LINES_TO_FIRST_ROW, runs_through_periods};
use super::vocabulary::{
    is_date, is_label, is_qualified_number, is_question, is_sentence, is_unit, year,
};
use crate::table::read::cell::Cell;
use crate::table::read::record::Record;
use foldhash::HashSet;
use std::ops::Range;

/// A first record that counts 0, 1, 2 this far is the names that pandas gives unnamed columns.
const SHORTEST_COLUMN_COUNT: usize = 3;
/// In a column with such values, 2021 may be just one more.
const NEAR_YEARS: Range<f64> = 700.0..6000.0;

/// The records of one table, each known by its index.
pub struct Lines<'a> {
    pub records: Vec<Record<'a>>,
    pub width: usize,
    /// The columns that hold mostly numbers or dates.
    pub value_columns: Vec<usize>,
    /// Those of them that hold dates.
    date_columns: Vec<usize>,
    /// The columns in which some row has a cell.
    pub used_columns: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(sample: Sample<'a>) -> Self {
        let rows = sample.later_rows();
        let columns =
            |test: &dyn Fn(usize) -> bool| (0..sample.width).filter(|&it| test(it)).collect();
        Self {
            value_columns: columns(&|column| is_mostly(&rows, column, |cell| cell.is_value())),
            date_columns: columns(&|column| is_mostly(&rows, column, is_date)),
            used_columns: columns(&|column| rows.iter().any(|row| !row.cell(column).is_empty())),
            width: sample.width,
            records: sample.records,
        }
    }

    /// The record's cells in the columns of numbers or dates.
    fn value_cells(&self, index: usize) -> impl Iterator<Item = &Cell<'a>> + Clone {
        let record = &self.records[index];
        self.value_columns.iter().map(|&column| record.cell(column))
    }

    /// Whether at least half of the columns of values have a cell that passes the test.
    fn is_half(&self, index: usize, test: impl Fn(&Cell) -> bool) -> bool {
        let passes = self.value_cells(index).filter(|cell| test(cell)).count();
        passes > 0 && 2 * passes >= self.value_columns.len()
    }

    fn cells_below(&self, index: usize, column: usize) -> impl Iterator<Item = &Cell<'a>> {
        let rows = self.records[index + 1..].iter();
        rows.map(move |row| row.cell(column))
    }

    /// As is a header over row names.
    pub fn is_one_short(&self, index: usize) -> bool {
        self.records[index].cells.len() + 1 == self.width
    }

    pub fn fits(&self, index: usize) -> bool {
        self.records[index].fits(self.width)
    }

    /// Values in most of the columns that should have them.
    pub fn has_values(&self, index: usize) -> bool {
        let values = self.value_cells(index).filter(|cell| cell.is_value());
        self.fits(index) && 2 * values.count() > self.value_columns.len()
    }

    /// Text or periods above at least three quarters of the columns of values.
    pub fn is_names(&self, index: usize) -> bool {
        let has_periods = self.is_periods(index);
        let is_name = |cell: &&Cell| is_label(cell) || (has_periods && cell.is_value());
        let named = self.value_cells(index).filter(is_name).count();
        let is_one_short = self.is_one_short(index) && self.width > 2;
        let is_over_row_numbers = self.value_columns.first() == Some(&0)
            && (is_one_short || self.lacks_lead(index))
            && self.records[index].filled().all(|cell| is_name(&cell))
            && (named > 0 || self.is_complete(index));
        let named = named + usize::from(is_over_row_numbers);
        (self.fits(index) || is_one_short)
            && named > 0
            && 4 * named >= 3 * self.value_columns.len()
            && !self.is_units(index)
    }

    /// Whether a first record is a row rather than names.
    pub fn is_data(&self, index: usize) -> bool {
        let cells = self.value_cells(index).filter(|cell| !cell.is_missing());
        self.fits(index)
            && cells.clone().next().is_some()
            && cells.clone().all(Cell::is_value)
            && !self.is_periods(index)
            && !counts_columns(cells)
            && !(self.lacks_lead(index) && self.has_values(index))
            && !self.is_text_over_stored(index)
    }

    /// In a workbook, numbers that were typed as names.
    fn is_text_over_stored(&self, index: usize) -> bool {
        self.value_columns.iter().all(|&column| {
            let mut below = self
                .cells_below(index, column)
                .filter(|cell| cell.is_value());
            self.records[index].cell(column).as_text().is_some()
                && below.all(|cell| cell.as_text().is_none())
        })
    }

    /// Whether the first column, in which every row has a cell, has none here.
    pub fn lacks_lead(&self, index: usize) -> bool {
        let Some(&lead) = self.used_columns.first() else {
            return false;
        };
        // More lines of the header may lack it too.
        let lacking = self
            .cells_below(index, lead)
            .take_while(|cell| cell.is_empty())
            .count();
        let mut rows = self.records[index + 1 + lacking..]
            .iter()
            .filter(|row| row.has_value());
        self.records[index].cell(lead).is_empty()
            && lacking < LINES_TO_FIRST_ROW
            && rows.all(|row| !row.cell(lead).is_empty())
    }

    /// Its values are all years or dates, where the rows' are not.
    pub fn is_periods(&self, index: usize) -> bool {
        let record = &self.records[index];
        let next = self.records.get(index + 1);
        let mut columns = self
            .value_columns
            .iter()
            .copied()
            .filter(|&it| record.cell(it).is_value())
            .peekable();
        let is_over_others = |column| {
            let is_period = |cell: &Cell| year(cell).is_some() || is_date(cell);
            let below = self
                .cells_below(index, column)
                .filter(|cell| cell.is_value());
            let (periods, others): (Vec<&Cell>, Vec<&Cell>) =
                below.partition(|cell| is_period(cell));
            is_period(record.cell(column)) && 2 * periods.len() < others.len()
        };
        let is_run = next.is_some_and(|next| runs_through_periods(record, next));
        is_run || (columns.peek().is_some() && columns.all(is_over_others))
    }

    /// Whether periods are unlike the values under them, so that they cannot well be a row.
    pub fn stands_out(&self, index: usize) -> bool {
        let is_near = |cell: &Cell| {
            let digits = cell.spelling().replace([',', ' '], "");
            digits
                .parse()
                .is_ok_and(|value| NEAR_YEARS.contains(&value))
        };
        self.value_columns.iter().all(|&column| {
            let has_year = year(self.records[index].cell(column)).is_some();
            // Another line of years may follow.
            !has_year || !self.cells_below(index, column).any(is_near)
        })
    }

    /// Text where the rows have values, which is not their way of saying that one is missing.
    pub fn is_labels(&self, index: usize) -> bool {
        let record = &self.records[index];
        let recurs = |&column: &usize| {
            let cell = record.cell(column);
            let rows = self.records[index + 1..]
                .iter()
                .filter(|row| row.has_value());
            let mut cells = rows.flat_map(|row| self.value_columns.iter().map(|&it| row.cell(it)));
            self.value_columns.first() == Some(&column)
                && is_label(cell)
                && cells.any(|other| other == cell)
        };
        self.is_half(index, |cell| is_label(cell) && !is_qualified_number(cell))
            && !self.value_cells(index).any(Cell::is_value)
            && !self.value_columns.iter().any(recurs)
    }

    pub fn labels_a_date(&self, index: usize) -> bool {
        let record = &self.records[index];
        self.date_columns
            .iter()
            .any(|&column| is_label(record.cell(column)))
    }

    pub fn is_units(&self, index: usize) -> bool {
        let record = &self.records[index];
        let mut texts = (0..self.width).filter(|column| !self.value_columns.contains(column));
        let is_unit_or_empty =
            |column| record.cell(column).is_empty() || is_unit(record.cell(column));
        self.is_half(index, is_unit)
            && !self.value_cells(index).any(Cell::is_value)
            && (self.value_cells(index).any(is_label) || record.filled().all(is_unit))
            && texts.all(is_unit_or_empty)
    }

    /// Questions or descriptions. In a table of text alone, only questions stand out.
    pub fn is_sentences(&self, index: usize) -> bool {
        if !self.value_columns.is_empty() {
            return self.is_half(index, is_sentence);
        }
        let rows = self.records[index + 1..].iter();
        let mut answers = rows
            .skip_while(|row| row.filled().all(is_question))
            .peekable();
        self.records[index].filled().all(is_question)
            && answers.peek().is_some()
            && !answers.any(|row| row.filled().any(is_question))
    }

    /// The number of different cells above the columns in use.
    pub fn distinct_names(&self, index: usize) -> usize {
        let cells = self
            .used_columns
            .iter()
            .map(|&column| self.records[index].cell(column));
        let names: HashSet<_> = cells
            .filter(|cell| !cell.is_empty())
            .map(Cell::spelling)
            .collect();
        names.len()
    }

    /// Whether it gives each column its own name, but perhaps for a first one of row names.
    pub fn is_complete(&self, index: usize) -> bool {
        let unnamed = usize::from(self.lacks_lead(index) || self.is_one_short(index));
        self.distinct_names(index) + unnamed >= self.used_columns.len()
    }
}

fn counts_columns<'a>(cells: impl Iterator<Item = &'a Cell<'a>> + Clone) -> bool {
    let mut numbered = cells.clone().enumerate();
    cells.count() >= SHORTEST_COLUMN_COUNT
        && numbered.all(|(index, cell)| cell.spelling() == index.to_string())
}
