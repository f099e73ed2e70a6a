//! Tells whether what follows an empty line is more rows, or notes, working or a second table.

use super::sections::{LINES_TO_FIRST_ROW, columns_headed, is_run_of_years};
use super::start::Layout;
use super::vocabulary::{is_label, is_remark, is_sentence, is_statistic, is_total};
use crate::error::{Error, Result};
use crate::table::read::cell::Cell;
use crate::table::read::options::{Options, RowCount};
use crate::table::read::record::Record;
use crate::words::counted;

/// One name over a value may be a remark in a row, but this many are a header.
const COLUMNS_OF_A_SURE_HEADER: usize = 2;
/// One odd row between two others is still a row.
const LINES_OF_WORKING: usize = 2;
/// Fewer say little about the others.
const ROWS_TO_EXPECT_A_CELL: usize = 3;
/// "Source:" may have a cell to itself.
const CELLS_OF_A_REMARK: usize = 2;
/// So many labels alone, and no sentence, may be rows whose values are missing.
const LABELS_TO_DOUBT_A_FOOTER: usize = 3;
/// SD and Max are also a state and a name.
const LONGEST_DOUBTFUL_STATISTIC: usize = 3;

/// What is to be done after a record.
pub enum Step<'r> {
    /// Add these to the table. There are none while it is open what the last records are.
    Rows(Vec<Record<'r>>),
    /// The table has ended, and this note says with what.
    End(String),
}

pub struct Ending<'a, 'r> {
    layout: &'a Layout<'a>,
    options: &'a Options,
    /// The columns that have a cell in every row above the first empty line.
    full_columns: Vec<usize>,
    /// The records since the last sure row.
    pending: Vec<Record<'r>>,
}

impl<'a, 'r> Ending<'a, 'r> {
    pub fn new(layout: &'a Layout<'a>, options: &'a Options) -> Self {
        let mut blocks = layout.first_rows.chunk_by(|above, row| row.follows(above));
        let rows = blocks.next().unwrap_or_default();
        let is_full = |&column: &usize| {
            rows.len() >= ROWS_TO_EXPECT_A_CELL
                && rows.iter().all(|row| !row.cell(column).is_empty())
        };
        Self {
            layout,
            options,
            full_columns: (0..layout.width()).filter(is_full).collect(),
            pending: Vec::new(),
        }
    }

    /// The table has `rows` rows so far.
    pub fn step(
        &mut self,
        record: Record<'r>,
        is_after_gap: bool,
        rows: usize,
    ) -> Result<Step<'r>> {
        let is_set_apart = is_after_gap || !self.pending.is_empty();
        let is_sure_row = rows == 0 || !self.may_be_past_the_table(&record, is_set_apart);
        self.pending.push(record);
        if let Some(note) = self.second_table(rows)? {
            return Ok(Step::End(note));
        }
        if !is_sure_row {
            return Ok(Step::Rows(Vec::new()));
        }
        let odd = &self.pending[..self.pending.len() - 1];
        let working: Vec<&Record> = odd
            .iter()
            .filter(|it| !self.is_note(it) && self.is_unlike_the_rows(it))
            .collect();
        if working.len() >= LINES_OF_WORKING {
            return Err(self.doubt_about(working[0], rows, "working"));
        }
        Ok(Step::Rows(std::mem::take(&mut self.pending)))
    }

    /// The note on the records with which the file ends, if they are not rows.
    pub fn finish(self, rows: usize) -> Result<Option<String>> {
        let Some(first) = self.pending.first() else {
            return Ok(None);
        };
        self.require_no_rows(&self.pending, rows)?;
        let lines = counted(self.pending.len(), "line");
        let line = first.line;
        let excerpt = first.excerpt();
        Ok(Some(format!(
            "dropped a footer of {lines} from line {line}: {excerpt}"
        )))
    }

    /// The records since the last sure row.
    pub fn into_pending(self) -> Vec<Record<'r>> {
        self.pending
    }

    fn may_be_past_the_table(&self, record: &Record, is_set_apart: bool) -> bool {
        let has_values = !self.layout.value_columns.is_empty();
        match self.options.rows {
            Some(RowCount::First(_)) => false,
            _ if !is_set_apart => has_values && is_short_remark(record),
            Some(RowCount::All) => self.is_note(record) && !self.is_bare_label(record),
            None => {
                self.is_note(record) || self.is_unlike_the_rows(record) || self.has_new_gap(record)
            }
        }
    }

    /// It has nothing that the table would miss.
    fn is_note(&self, record: &Record) -> bool {
        let value_columns = &self.layout.value_columns;
        let filled = record.filled().count();
        let values = record.filled().filter(|cell| cell.is_value()).count();
        if !record.fits(self.layout.width()) {
            // Prose that the separator splits has a number here and there, and a broken row many.
            return 2 * values <= value_columns.len() || 3 * values <= filled;
        }
        let has_text_for_value = value_columns.iter().any(|&it| is_label(record.cell(it)));
        let is_sparse = filled == 1 || (has_text_for_value && 2 * filled <= self.layout.width());
        let is_prose = !value_columns.is_empty() && is_sparse && values == 0;
        is_prose || is_short_remark(record) || self.is_beside_the_table(record)
    }

    /// A note, or else a row whose values are all missing.
    fn is_bare_label(&self, record: &Record) -> bool {
        let first = record.cell(0);
        record.fits(self.layout.width())
            && record.extent() == 1
            && self.layout.value_columns.first() != Some(&0)
            && !is_sentence(first)
            && !is_remark(first)
    }

    fn is_beside_the_table(&self, record: &Record) -> bool {
        let is_of_table = |column: usize| {
            self.layout.header.is_none()
                || !self.layout.names[column].is_empty()
                || self.full_columns.contains(&column)
        };
        (0..self.layout.width()).all(|it| record.cell(it).is_empty() || !is_of_table(it))
    }

    /// Working has such gaps on every line, and rows now and then.
    fn has_new_gap(&self, record: &Record) -> bool {
        let mut cells = self.full_columns.iter().map(|&column| record.cell(column));
        cells.any(Cell::is_empty)
    }

    fn is_unlike_the_rows(&self, record: &Record) -> bool {
        let value_columns = &self.layout.value_columns;
        let is_gap = |column: &&usize| record.cell(**column).is_empty();
        let lacks_row_label = self.full_columns.first().filter(is_gap).is_some();
        let lacks_most =
            2 * self.full_columns.iter().filter(is_gap).count() > self.full_columns.len();
        let is_empty_or_text =
            |&it: &usize| record.cell(it).is_empty() || is_label(record.cell(it));
        let lacks_values = !value_columns.is_empty() && value_columns.iter().all(is_empty_or_text);
        let starts_with_text = value_columns.first() == Some(&0) && is_label(record.cell(0));
        !record.fits(self.layout.width())
            || lacks_row_label
            || lacks_most
            || lacks_values
            || starts_with_text
            || self.layout.is_header_again(record)
            || is_run_of_years(record.filled().filter(|cell| cell.is_value()))
            || summary_label(record).is_some()
    }

    /// The note on a second table, if the last records start one.
    fn second_table(&self, rows: usize) -> Result<Option<String>> {
        let records = &self.pending;
        if self.options.rows.is_some() {
            return Ok(None);
        }
        let mut recent = records.len().saturating_sub(1 + LINES_TO_FIRST_ROW)..records.len();
        let Some(index) = recent.find(|&index| columns_headed(&records[index..]) > 0) else {
            return Ok(None);
        };
        let header = &records[index];
        let has_title = index > 0 && self.is_note(&records[0]);
        let has_other_names = columns_headed(&records[index..]) >= COLUMNS_OF_A_SURE_HEADER
            && !self.layout.is_header_again(header);
        if !has_title && !has_other_names && header.fits(self.layout.width()) {
            return Err(self.doubt_about(header, rows, "a second table"));
        }
        self.require_no_rows(&records[..index], rows)?;
        Ok(Some(format!(
            "passed over a second table, from line {}: {} (skip={} loads it)",
            records[0].line,
            records[0].excerpt(),
            header.line - 1
        )))
    }

    /// Records may be left out only if they are surely notes, or labelled statistics.
    fn require_no_rows(&self, records: &[Record], rows: usize) -> Result<()> {
        let mut labels = records.iter().filter_map(summary_label);
        let has_summaries = labels.any(|label| label.len() > LONGEST_DOUBTFUL_STATISTIC);
        let is_sure =
            |it: &Record| self.is_note(it) || (has_summaries && summary_label(it).is_some());
        if let Some(record) = records.iter().find(|record| !is_sure(record)) {
            return Err(self.doubt_about(record, rows, "working"));
        }
        if records.len() >= LABELS_TO_DOUBT_A_FOOTER
            && records.iter().all(|it| self.is_bare_label(it))
        {
            return Err(self.doubt_about(&records[0], rows, "notes"));
        }
        Ok(())
    }

    fn doubt_about(&self, record: &Record, rows: usize, otherwise: &str) -> Error {
        if record.fits(self.layout.width()) {
            return table_or_more(record.line, rows, otherwise, self.options);
        }
        let condition = "mend that row; or, if the table ends above it";
        let hint = self
            .options
            .typed
            .choice(condition, &[("rows", rows.to_string())]);
        record.wrong_width(self.layout.width()).hint(hint)
    }
}

/// The table has `rows` rows above this line.
pub fn table_or_more(line: usize, rows: usize, otherwise: &str, options: &Options) -> Error {
    let choice = |condition, rows: String| options.typed.choice(condition, &[("rows", rows)]);
    error!("from line {line}, after an empty line, come either more rows or {otherwise}";
        "{}\n{}",
        choice("if the table ends above it", rows.to_string()),
        choice("if the table goes on", "all".into()))
}

fn is_short_remark(record: &Record) -> bool {
    record.filled().next().is_some_and(is_remark) && record.filled().count() <= CELLS_OF_A_REMARK
}

/// Its first cell, if that says total, mean or the like.
fn summary_label<'r>(record: &'r Record) -> Option<&'r str> {
    let label = record.filled().next().and_then(Cell::as_text);
    label.filter(|label| is_total(label) || is_statistic(label))
}
