//! Finds the first line of a table, under any title.

use super::lines::Lines;
use super::vocabulary::is_remark;
use crate::error::Result;
use crate::table::read::cell::Cell;
use crate::table::read::options::Options;
use crate::table::read::record::Record;

/// The index of the table's first record.
pub fn top(lines: &Lines, options: &Options) -> Result<usize> {
    let fullest = lines.records.iter().filter(|record| record.fits(lines.width));
    let fullest = fullest.map(|record| record.filled().count()).max();
    let finder = TitleFinder {
        lines,
        fullest: fullest.unwrap_or(0),
    };
    let expects_header = options.header != Some(false);
    let could_start = |&index: &usize| {
        (lines.fits(index) || (expects_header && lines.is_one_short(index)))
            && !finder.is_title(index)
    };
    let top = (0..lines.records.len()).find(could_start).unwrap_or(0);

    // A broken row must not pass for part of a title.
    let is_all_values = |row: &&Record| row.filled().count() > 1 && row.filled().all(Cell::is_value);
    if let Some(row) = lines.records[..top].iter().find(is_all_values) {
        let line = lines.records[top].line;
        let condition = format!("complete that row; or, if the table starts on line {line}");
        let hint = options.typed.choice(&condition, &[("skip", (line - 1).to_string())]);
        return Err(row.wrong_width(lines.width).hint(hint));
    }
    Ok(top)
}

struct TitleFinder<'a> {
    lines: &'a Lines<'a>,
    /// The most filled cells in a record of the table's width.
    fullest: usize,
}

impl TitleFinder<'_> {
    fn is_title(&self, index: usize) -> bool {
        let records = &self.lines.records;
        if self.lines.value_columns.is_empty() {
            return self.is_sparse(&records[index]);
        }
        let Some(names) = self.names_after(index) else {
            return false;
        };
        let is_set_apart = (index..names).any(|above| !records[above + 1].follows(&records[above]));
        is_set_apart || self.looks_like_title(index)
    }

    fn looks_like_title(&self, index: usize) -> bool {
        let record = &self.lines.records[index];
        let ends_a_clause = |cell: &Cell| cell.spelling().ends_with([',', ':']);
        self.is_sparse(record)
            || !self.lines.fits(index)
            || record.cell(0).spelling().starts_with('#')
            || is_remark(record.cell(0))
            || record.filled().take(1).any(ends_a_clause)
    }

    /// At most half filled; or under a third if the first cell is empty, as it is in many headers.
    fn is_sparse(&self, record: &Record) -> bool {
        let filled = record.filled().count();
        if record.cell(0).is_empty() {
            3 * filled < self.fullest
        } else {
            2 * filled <= self.fullest
        }
    }

    /// A line of names that comes after this record, and before any row.
    fn names_after(&self, index: usize) -> Option<usize> {
        let lines = self.lines;
        let is_row = |index: usize| lines.has_values(index) && !self.looks_like_title(index);
        if is_row(index) && !lines.is_periods(index) && lines.records.get(index + 1).is_none() {
            return None;
        }
        for later in index + 1..lines.records.len() {
            if lines.is_names(later) && (!lines.is_periods(later) || lines.stands_out(later) || self.looks_like_title(index)) {
                return Some(later);
            }
            if is_row(later) {
                break;
            }
        }
        None
    }
}
