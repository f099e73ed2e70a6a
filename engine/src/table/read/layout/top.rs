//! What each of a table's first records looks like, beside the rows further down.

use super::preview::{Preview, is_mostly};
use super::sections::{LINES_TO_FIRST_ROW, runs_through_periods};
use super::vocabulary::{
    is_date, is_label, is_question, is_sentence, is_unit, stands_for_value, year,
};
use crate::table::read::cell::Cell;
use crate::table::read::record::Record;
use foldhash::HashSet;
use std::ops::Range;

/// Any two numbers rise evenly.
const SHORTEST_EVEN_SCALE: usize = 3;
/// A header may leave a few columns unnamed.
const LEAST_SHARE_NAMED: f64 = 0.75;
/// In a column with such values, 2021 may be just one more.
const NEAR_YEARS: Range<f64> = 700.0..6000.0;
/// The years of one table's columns are this close, as a rule, and amounts seldom.
const WIDEST_SPAN_OF_YEARS: i64 = 10;
/// Amounts are often multiples of this.
const ROUND_AMOUNT: i64 = 50;

/// Each method takes the index of a record.
pub struct Top<'a> {
    pub records: Vec<Record<'a>>,
    pub width: usize,
    /// The columns that hold mostly numbers or dates.
    pub value_columns: Vec<usize>,
    date_columns: Vec<usize>,
    text_columns: Vec<usize>,
    /// The columns in which some row has a cell.
    used_columns: Vec<usize>,
}

impl<'a> Top<'a> {
    pub fn new(mut preview: Preview<'a>) -> Self {
        // `# year mean` is a header behind a comment sign.
        let first_row = preview.records.iter().position(|it| it.cell(0).is_value());
        if let Some(above) = preview.records[..first_row.unwrap_or(0)].last_mut()
            && above.cell(0).as_text() == Some("#")
            && above.extent() == preview.width + 1
        {
            above.cells.remove(0);
        }
        let rows = preview.later_rows();
        let all = 0..preview.width;
        let holds_values = |&column: &usize| is_mostly(&rows, column, |cell| cell.is_value());
        let holds_dates = |&column: &usize| is_mostly(&rows, column, is_date);
        let is_used = |&column: &usize| rows.iter().any(|row| !row.cell(column).is_empty());
        let (value_columns, text_columns) = all.clone().partition(holds_values);
        Self {
            value_columns,
            text_columns,
            date_columns: all.clone().filter(holds_dates).collect(),
            used_columns: all.filter(is_used).collect(),
            width: preview.width,
            records: preview.records,
        }
    }

    fn cells_in(&self, index: usize, columns: &[usize]) -> impl Iterator<Item = &Cell<'a>> + Clone {
        let record = &self.records[index];
        columns.iter().map(|&column| record.cell(column))
    }

    /// The record's cells in the columns of numbers or dates.
    fn value_cells(&self, index: usize) -> impl Iterator<Item = &Cell<'a>> + Clone {
        self.cells_in(index, &self.value_columns)
    }

    fn at_least_half(&self, index: usize, test: impl Fn(&Cell) -> bool) -> bool {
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
    pub fn has_most_values(&self, index: usize) -> bool {
        let values = self.value_cells(index).filter(|cell| cell.is_value());
        self.fits(index) && 2 * values.count() > self.value_columns.len()
    }

    /// Text or periods above nearly all the columns of values. Row numbers need no name.
    pub fn is_names(&self, index: usize) -> bool {
        let has_periods = self.is_periods(index);
        let is_name = |cell: &Cell| is_label(cell) || (has_periods && cell.is_value());
        let names = self.value_cells(index).filter(|cell| is_name(cell)).count();
        let is_one_short = self.is_one_short(index) && self.width > 2;
        let is_over_row_numbers = self.value_columns.first() == Some(&0)
            && (is_one_short || self.lacks_row_label(index))
            && self.records[index].filled().all(is_name)
            && (names > 0 || self.names_every_column(index));
        let covered = (names + usize::from(is_over_row_numbers)) as f64;
        (self.fits(index) || is_one_short)
            && covered > 0.0
            && covered >= LEAST_SHARE_NAMED * self.value_columns.len() as f64
    }

    /// Whether a first record has values where the rows have, and they are not names.
    pub fn is_data(&self, index: usize) -> bool {
        let cells = self.value_cells(index).filter(|cell| !cell.is_missing());
        self.fits(index)
            && cells.clone().next().is_some()
            && cells.clone().all(Cell::is_value)
            && !self.is_periods(index)
            && !self.is_scale(index)
            && !self.is_text_over_stored(index)
    }

    /// Rising numbers that name the columns: pandas' `0,1,2`, the doses of `rat,0,0.5,1`, or whole
    /// wavelengths over readings that never are.
    fn is_scale(&self, index: usize) -> bool {
        let record = &self.records[index];
        let numbers = numbers_of(record);
        let rows: Vec<Vec<f64>> = self.records[index + 1..].iter().map(numbers_of).collect();
        let is_whole = |number: &f64| number.fract() == 0.0;
        if rises_evenly(&numbers) && numbers[..2] == [0.0, 1.0] {
            return true;
        }
        let has_label = record.cell(0).is_empty() || is_label(record.cell(0));
        let is_even =
            has_label && rises_evenly(&numbers) && !rows.iter().any(|row| rises_evenly(row));
        let is_other_kind =
            rows.len() > 1 && numbers.iter().all(is_whole) && !rows.iter().flatten().any(is_whole);
        numbers.len() > 1 && numbers.is_sorted_by(|a, b| a < b) && (is_even || is_other_kind)
    }

    /// In a workbook, numbers that were typed as names.
    fn is_text_over_stored(&self, index: usize) -> bool {
        self.value_columns.iter().all(|&column| {
            let mut below = self.cells_below(index, column).filter(|it| it.is_value());
            self.records[index].cell(column).as_text().is_some()
                && below.all(|cell| cell.as_text().is_none())
        })
    }

    /// Whether the first column, in which every row has a cell, has none here.
    pub fn lacks_row_label(&self, index: usize) -> bool {
        let Some(&first) = self.used_columns.first() else {
            return false;
        };
        // More lines of the header may lack it too.
        let lacking = self
            .cells_below(index, first)
            .take_while(|it| it.is_empty())
            .count();
        let mut rows = self.records[index + 1 + lacking..]
            .iter()
            .filter(|row| row.has_value());
        self.records[index].cell(first).is_empty()
            && lacking < LINES_TO_FIRST_ROW
            && rows.all(|row| !row.cell(first).is_empty())
    }

    /// Its values are all years or dates, where the rows' are not.
    pub fn is_periods(&self, index: usize) -> bool {
        let record = &self.records[index];
        let next = self.records.get(index + 1);
        if next.is_some_and(|next| runs_through_periods(record, next)) {
            return true;
        }
        let mut columns = self.value_columns.clone();
        columns.retain(|&column| record.cell(column).is_value());
        let is_over_others = |&column: &usize| self.is_period_over_others(index, column);
        !columns.is_empty() && columns.iter().all(is_over_others)
    }

    fn is_period_over_others(&self, index: usize, column: usize) -> bool {
        let is_period = |cell: &&Cell| year(cell).is_some() || is_date(cell);
        let values = || self.cells_below(index, column).filter(|it| it.is_value());
        // Under a third of them may be years by chance.
        is_period(&self.records[index].cell(column))
            && 3 * values().filter(is_period).count() < values().count()
    }

    /// `2019,2020` or `2021,2021`, but not `1850,2100` or `2000,2000`.
    pub fn has_close_years(&self, index: usize) -> bool {
        let years: Vec<i64> = self.value_cells(index).filter_map(year).collect();
        let are_close = |pair: &[i64]| (pair[0] - pair[1]).abs() <= WIDEST_SPAN_OF_YEARS;
        years.len() > 1
            && years.windows(2).all(are_close)
            && years.iter().any(|year| year % ROUND_AMOUNT != 0)
    }

    /// Whether no value under any of its years is of their size.
    pub fn is_far_from_rows(&self, index: usize) -> bool {
        let is_near = |cell: &Cell| {
            let digits = cell.spelling().replace([',', ' '], "");
            digits.parse().is_ok_and(|it| NEAR_YEARS.contains(&it))
        };
        self.value_columns.iter().all(|&column| {
            let has_year = year(self.records[index].cell(column)).is_some();
            !has_year || !self.cells_below(index, column).any(is_near)
        })
    }

    /// But not `<0.5`, nor the rows' own word for a missing value.
    pub fn has_text_over_values(&self, index: usize) -> bool {
        let Some(first_label) = self.value_cells(index).find(|cell| is_label(cell)) else {
            return false;
        };
        let rows = (index + 1..self.records.len()).filter(|&it| self.records[it].has_value());
        let mut cells_of_rows = rows.flat_map(|row| self.value_cells(row));
        self.at_least_half(index, |cell| is_label(cell) && !stands_for_value(cell))
            && !self.value_cells(index).any(Cell::is_value)
            && !cells_of_rows.any(|cell| cell == first_label)
    }

    pub fn has_text_over_dates(&self, index: usize) -> bool {
        self.cells_in(index, &self.date_columns).any(is_label)
    }

    /// `Unit,kg,-` and `-,-`, but not `M,-,-`, whose dashes are missing values.
    pub fn is_units(&self, index: usize) -> bool {
        let mut texts = self
            .cells_in(index, &self.text_columns)
            .filter(|it| !it.is_empty());
        let is_more_than_dashes =
            self.value_cells(index).any(is_label) || texts.clone().next().is_none();
        self.at_least_half(index, is_unit)
            && !self.value_cells(index).any(Cell::is_value)
            && is_more_than_dashes
            && texts.all(is_unit)
    }

    /// Questions or descriptions, over the columns of values.
    pub fn is_sentences(&self, index: usize) -> bool {
        self.at_least_half(index, is_sentence)
    }

    /// Nothing but questions, over rows that have none.
    pub fn is_questions(&self, index: usize) -> bool {
        let is_all_questions = |record: &Record| record.filled().all(is_question);
        let below = self.records[index + 1..].iter();
        let mut answers = below.skip_while(|it| is_all_questions(it)).peekable();
        is_all_questions(&self.records[index])
            && answers.peek().is_some()
            && !answers.any(|row| row.filled().any(is_question))
    }

    /// The number of different cells above the columns in use.
    pub fn distinct_names(&self, index: usize) -> usize {
        let cells = self
            .cells_in(index, &self.used_columns)
            .filter(|it| !it.is_empty());
        cells.map(Cell::spelling).collect::<HashSet<_>>().len()
    }

    /// Each has its own name, but perhaps for a first one of row labels.
    pub fn names_every_column(&self, index: usize) -> bool {
        let unnamed = usize::from(self.lacks_row_label(index) || self.is_one_short(index));
        self.distinct_names(index) + unnamed >= self.used_columns.len()
    }
}

/// Missing cells and text aside.
fn numbers_of(record: &Record) -> Vec<f64> {
    let numbers = record.filled().map(|cell| cell.spelling().parse());
    numbers.flatten().collect()
}

fn rises_evenly(numbers: &[f64]) -> bool {
    let steps: Vec<f64> = numbers.windows(2).map(|pair| pair[1] - pair[0]).collect();
    numbers.len() >= SHORTEST_EVEN_SCALE
        && steps.iter().all(|step| *step > 0.0 && *step == steps[0])
}
