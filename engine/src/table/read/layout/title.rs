//! Finds the first line of a table, under any title.

use super::top::Top;
use super::vocabulary::is_remark;
use crate::error::Result;
use crate::table::read::cell::Cell;
use crate::table::read::options::Options;
use crate::table::read::record::Record;

/// The index of the table's first record.
pub fn end(top: &Top, options: &Options) -> Result<usize> {
    let fullest = top.records.iter().filter(|record| record.fits(top.width));
    let fullest = fullest.map(|record| record.filled().count()).max();
    let finder = TitleFinder {
        top,
        fullest: fullest.unwrap_or(0),
    };
    let expects_header = options.header != Some(false);
    let could_start = |&index: &usize| {
        (top.fits(index) || (expects_header && top.is_one_short(index))) && !finder.is_title(index)
    };
    let start = (0..top.records.len()).find(could_start).unwrap_or(0);

    // A broken row must not pass for part of a title.
    let is_all_values =
        |row: &&Record| row.filled().count() > 1 && row.filled().all(Cell::is_value);
    if let Some(row) = top.records[..start].iter().find(is_all_values) {
        let line = top.records[start].line;
        let condition = format!("complete that row; or, if the table starts on line {line}");
        let hint = options
            .typed
            .choice(&condition, &[("skip", (line - 1).to_string())]);
        return Err(row.wrong_width(top.width).hint(hint));
    }
    Ok(start)
}

struct TitleFinder<'a> {
    top: &'a Top<'a>,
    /// The most filled cells in a record of the table's width.
    fullest: usize,
}

impl TitleFinder<'_> {
    fn is_title(&self, index: usize) -> bool {
        let records = &self.top.records;
        if self.top.value_columns.is_empty() {
            return self.is_sparse(&records[index]);
        }
        let mut names = self.names_after(index).peekable();
        if self.looks_like_title(index) {
            return names.peek().is_some();
        }
        // By an empty line, or by a setting such as `Points,4`.
        let is_set_apart = |later: usize| {
            !is_unbroken(&records[index..=later])
                || (index..later).any(|it| self.has_stray_value(it))
        };
        names.any(|later| is_set_apart(later) && self.top.names_every_column(later))
    }

    fn looks_like_title(&self, index: usize) -> bool {
        let top = self.top;
        let record = &top.records[index];
        let first = record.cell(0).spelling();
        self.is_sparse(record)
            || !top.fits(index)
            || first.starts_with('#')
            || first.ends_with([',', ':'])
            || is_remark(record.cell(0))
            || (self.has_stray_value(index) && !top.names_every_column(index))
    }

    /// A value, but too few for a row.
    fn has_stray_value(&self, index: usize) -> bool {
        self.top.records[index].has_value() && !self.top.has_most_values(index)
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
        let top = self.top;
        // Under a header, years that are like the rows are a row.
        let allows_any_years = self.looks_like_title(index);
        // Under names, `m,w` are metres and watts; under a title, men and women.
        let allows_units = !top.names_every_column(index);
        let is_names = move |later: usize| {
            top.is_names(later)
                && (allows_units || !top.is_units(later))
                && (allows_any_years || top.is_far_from_rows(later))
        };
        let is_row = move |later: usize| {
            top.has_most_values(later) && !self.looks_like_title(later) && !is_names(later)
        };
        let above_rows = (index + 1..top.records.len()).take_while(move |&it| !is_row(it));
        above_rows.filter(move |&later| is_names(later))
    }
}

fn is_unbroken(records: &[Record]) -> bool {
    records.windows(2).all(|pair| pair[1].follows(&pair[0]))
}
