//! Finds the first line of a table, under any title.

use super::lines::Lines;
use super::vocabulary::is_remark;
use crate::error::Result;
use crate::table::read::cell::Cell;
use crate::table::read::options::Options;
use crate::table::read::record::Record;

/// The index of the table's first record.
pub fn top(lines: &Lines, options: &Options) -> Result<usize> {
    let fullest = lines
        .records
        .iter()
        .filter(|record| record.fits(lines.width));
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
    let is_all_values =
        |row: &&Record| row.filled().count() > 1 && row.filled().all(Cell::is_value);
    if let Some(row) = lines.records[..top].iter().find(is_all_values) {
        let line = lines.records[top].line;
        let condition = format!("complete that row; or, if the table starts on line {line}");
        let hint = options
            .typed
            .choice(&condition, &[("skip", (line - 1).to_string())]);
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
        let mut names = self.names_after(index).peekable();
        if self.looks_like_title(index) {
            return names.peek().is_some();
        }
        let is_set_apart = |later: usize| !is_unbroken(&records[index..=later]);
        names.any(|later| is_set_apart(later) && self.lines.is_complete(later))
    }

    fn looks_like_title(&self, index: usize) -> bool {
        let lines = self.lines;
        let record = &lines.records[index];
        let first = record.cell(0).spelling();
        let has_stray_value = record.has_value() && !lines.has_values(index);
        self.is_sparse(record)
            || !lines.fits(index)
            || first.starts_with('#')
            || first.ends_with([',', ':'])
            || is_remark(record.cell(0))
            || (has_stray_value && !lines.is_complete(index))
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

    /// The lines of names that come after this record, and before any row.
    fn names_after(&self, index: usize) -> impl Iterator<Item = usize> {
        let lines = self.lines;
        // Under a header, years that are like the rows are a row.
        let allows_any_years = self.looks_like_title(index);
        let is_names = move |later: usize| {
            lines.is_names(later) && (allows_any_years || lines.stands_out(later))
        };
        let is_row = move |later: usize| {
            lines.has_values(later) && !self.looks_like_title(later) && !is_names(later)
        };
        let above_rows = (index + 1..lines.records.len()).take_while(move |&it| !is_row(it));
        above_rows.filter(move |&later| is_names(later))
    }
}

fn is_unbroken(records: &[Record]) -> bool {
    records.windows(2).all(|pair| pair[1].follows(&pair[0]))
}
