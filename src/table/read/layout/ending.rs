//! Tells whether what follows an empty line is more rows, or notes, working or a second table.

use super::Layout;
use super::sections::{LINES_TO_FIRST_ROW, columns_headed};
use super::vocabulary::{is_label, is_remark, is_statistic, is_total};
use crate::error::{Error, Result};
use crate::table::read::cell::Cell;
use crate::table::read::options::{Options, RowCount};
use crate::table::read::record::Record;
use crate::words::counted;

/// One name over a value may be a remark in a row, but this many are a header.
const COLUMNS_OF_A_SURE_HEADER: usize = 2;
/// One odd row between two others is still a row.
const LINES_OF_WORKING: usize = 2;

/// "Source:" may have a cell to itself.
const CELLS_OF_A_REMARK: usize = 2;

/// What has come since the last sure row.
#[derive(Default)]
pub struct Gap<'a> {
    pub empty_lines: usize,
    pub records: Vec<Record<'a>>,
}

pub struct Ending<'a> {
    layout: &'a Layout<'a>,
    options: &'a Options,
    /// The columns that have a cell in every row above the first empty line.
    full_columns: Vec<usize>,
}

impl<'a> Ending<'a> {
    pub fn new(layout: &'a Layout<'a>, options: &'a Options) -> Self {
        let mut blocks = layout.first_rows.chunk_by(|above, row| row.follows(above));
        let rows = blocks.next().unwrap_or_default();
        let is_full = |&column: &usize| rows.iter().all(|row| !row.cell(column).is_empty());
        Self {
            layout,
            options,
            // One row says little about the others.
            full_columns: (0..layout.width())
                .filter(|it| rows.len() > 1 && is_full(it))
                .collect(),
        }
    }

    pub fn may_be_past_the_table(&self, record: &Record, gap: &Gap) -> bool {
        let is_set_apart = gap.empty_lines > 0 || !gap.records.is_empty();
        let has_values = !self.layout.value_columns.is_empty();
        match self.options.rows {
            Some(RowCount::First(_)) => false,
            _ if !is_set_apart => has_values && opens_with_remark(record) && self.is_note(record),
            Some(RowCount::All) => self.is_note(record),
            None => self.is_note(record) || self.is_unlike_the_rows(record),
        }
    }

    /// It has nothing that the table would miss.
    fn is_note(&self, record: &Record) -> bool {
        let layout = self.layout;
        let value_cells = || {
            layout
                .value_columns
                .iter()
                .map(|&column| record.cell(column))
        };
        let values = value_cells().filter(|cell| cell.is_value()).count();
        if !record.fits(layout.width()) {
            let is_broken_row = record.cell(0).is_value() && record.filled().count() > 1;
            return !is_broken_row && 2 * values <= layout.value_columns.len();
        }
        let is_named = |column: usize| layout.header.is_none() || !layout.names[column].is_empty();
        let mut filled_columns = (0..layout.width()).filter(|&it| !record.cell(it).is_empty());
        let is_beside_table =
            !filled_columns.any(|it| is_named(it) || self.full_columns.contains(&it));
        let filled = record.filled().count();
        let is_lone_text = filled == 1 && record.filled().all(is_label);
        let is_prose = values == 0 && value_cells().any(is_label) && 2 * filled <= layout.width();
        is_beside_table
            || (is_lone_text && !layout.value_columns.is_empty())
            || is_prose
            || (opens_with_remark(record) && filled <= CELLS_OF_A_REMARK)
    }

    fn is_unlike_the_rows(&self, record: &Record) -> bool {
        let is_empty = |&&column: &&usize| record.cell(column).is_empty();
        let lacks_lead = self
            .full_columns
            .first()
            .is_some_and(|lead| is_empty(&lead));
        let lacks_half =
            2 * self.full_columns.iter().filter(is_empty).count() > self.full_columns.len();
        let labels_a_value =
            self.layout.value_columns.first() == Some(&0) && is_label(record.cell(0));
        let lacks_values = !self.layout.value_columns.is_empty()
            && record.filled().all(is_label)
            && self
                .layout
                .value_columns
                .iter()
                .any(|&it| !record.cell(it).is_empty() || self.full_columns.contains(&it));
        !record.fits(self.layout.width())
            || lacks_values
            || lacks_lead
            || lacks_half
            || labels_a_value
            || self.is_header_again(record)
            || is_summary(record)
    }

    fn is_header_again(&self, record: &Record) -> bool {
        let header = self.layout.repeatable_header();
        header.is_some_and(|header| header.cells == record.cells)
    }

    /// The note on a second table, if the last records start one.
    pub fn second_table(&self, gap: &Gap, rows: usize) -> Result<Option<String>> {
        let records = &gap.records;
        let mut recent = records.len().saturating_sub(1 + LINES_TO_FIRST_ROW)..records.len();
        let Some(index) = recent.find(|&index| columns_headed(&records[index..]) > 0) else {
            return Ok(None);
        };
        if self.options.rows.is_some() {
            return Ok(None);
        }
        let header = &records[index];
        let has_title = index > 0 && self.is_note(&records[0]);
        let is_other_header = columns_headed(&records[index..]) >= COLUMNS_OF_A_SURE_HEADER
            && !self.is_header_again(header);
        let skip = [("skip", (header.line - 1).to_string())];
        if !has_title && !is_other_header && header.fits(self.layout.width()) {
            return Err(self.table_or_more(header, rows, "a second table"));
        }
        if let Some(row) = records[..index]
            .iter()
            .find(|it| !self.is_note(it) && !is_summary(it))
        {
            return Err(self.table_or_more(row, rows, "working"));
        }
        Ok(Some(format!(
            "passed over a second table, from line {}: {} ({}={} loads it)",
            records[0].line,
            records[0].excerpt(),
            skip[0].0,
            skip[0].1
        )))
    }

    /// For a gap that ends in a row.
    pub fn require_no_working(&self, gap: &Gap, rows: usize) -> Result<()> {
        let odd = &gap.records[..gap.records.len() - 1];
        let working: Vec<&Record> = odd.iter().filter(|it| !self.is_note(it)).collect();
        if working.len() >= LINES_OF_WORKING {
            return Err(self.table_or_more(working[0], rows, "working"));
        }
        Ok(())
    }

    /// The note on the gap with which the file ends.
    pub fn footer(&self, gap: &Gap, rows: usize) -> Result<Option<String>> {
        let Some(first) = gap.records.first() else {
            return Ok(None);
        };
        if let Some(row) = gap
            .records
            .iter()
            .find(|it| !self.is_note(it) && !is_summary(it))
        {
            return Err(self.table_or_more(row, rows, "working"));
        }
        let lines = counted(gap.records.len(), "line");
        let excerpt = first.excerpt();
        Ok(Some(format!(
            "dropped a footer of {lines} from line {}: {excerpt}",
            first.line
        )))
    }

    fn table_or_more(&self, record: &Record, rows: usize, otherwise: &str) -> Error {
        let typed = &self.options.typed;
        let ends = typed.choice("if the table ends above it", &[("rows", rows.to_string())]);
        if !record.fits(self.layout.width()) {
            let error = record.wrong_width(self.layout.width());
            return error.hint(format!("mend that row; or, {ends}"));
        }
        error!("line {}, after an empty line, may be more of the table or {otherwise}: {}",
            record.line, record.excerpt();
            "{ends}\n{}", typed.choice("if the table goes on", &[("rows", "all".into())]))
    }
}

fn opens_with_remark(record: &Record) -> bool {
    record.filled().next().is_some_and(is_remark)
}

/// Labelled as a total, a mean or the like.
fn is_summary(record: &Record) -> bool {
    let label = record.filled().next().and_then(Cell::as_text);
    label.is_some_and(|label| is_total(label) || is_statistic(label))
}
