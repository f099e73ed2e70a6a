//! Gathers the rows under a header into columns.

use super::ending::{Ending, Gap};
use super::{Layout, tidy, total};
use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::table::frame::Table;
use crate::table::numbers::{is_code, is_usual_missing_mark};
use crate::table::read::cell::RawColumn;
use crate::table::read::options::{Options, RowCount};
use crate::table::read::record::Record;
use crate::table::read::typing::Origin;
use crate::words::counted;

pub struct Body<'a> {
    layout: &'a Layout<'a>,
    options: &'a Options,
    pub columns: Vec<RawColumn>,
    /// For each column, whether it was read as numbers and had a cell that is no plain one.
    pub outgrown: Vec<bool>,
    pub height: usize,
    /// The lines among the rows that are not rows themselves.
    empty_lines: usize,
    repeated_headers: usize,
    continuation_lines: usize,
    /// On what follows the table.
    last_note: Option<String>,
}

/// NaN for a missing one. `None` unless the number says all that the cell does.
pub fn plain_number(cell: &str) -> Option<f64> {
    if is_code(cell) {
        return None;
    }
    let number = cell.parse().ok();
    number.or_else(|| is_usual_missing_mark(cell).then_some(f64::NAN))
}

impl<'a> Body<'a> {
    pub fn new(layout: &'a Layout<'a>, columns: Vec<RawColumn>, options: &'a Options) -> Self {
        Self {
            layout,
            options,
            outgrown: vec![false; columns.len()],
            columns,
            height: 0,
            empty_lines: 0,
            repeated_headers: 0,
            continuation_lines: 0,
            last_note: None,
        }
    }

    /// Adds the rest of the file, which starts on the line after the rows so far.
    pub fn add<'r>(
        &mut self,
        records: impl Iterator<Item = Result<Record<'r>>>,
        context: &Context,
    ) -> Result<()> {
        let ending = Ending::new(self.layout, self.options);
        let mut next_line = self.layout.first_line + self.height;
        let mut gap = Gap::default();
        for record in records {
            context.checkpoint()?;
            let record = record?;
            if record.is_blank() {
                continue;
            }
            if self.options.rows == Some(RowCount::First(self.height)) {
                let excerpt = record.excerpt();
                self.last_note = Some(format!(
                    "passed over the rest, from line {}: {excerpt}",
                    record.line
                ));
                return Ok(());
            }
            gap.empty_lines += record.line - next_line;
            next_line = record.last_line + 1;
            if self.height > 0 && ending.may_be_past_the_table(&record, &gap) {
                gap.records.push(record);
                if let Some(note) = ending.second_table(&gap, self.height)? {
                    self.last_note = Some(note);
                    return Ok(());
                }
                continue;
            }
            if !gap.records.is_empty() {
                gap.records.push(record);
                self.last_note = ending.second_table(&gap, self.height)?;
                if self.last_note.is_some() {
                    return Ok(());
                }
                ending.require_no_working(&gap, self.height)?;
            } else {
                self.push(&record)?;
            }
            for row in gap.records.drain(..) {
                self.push(&row)?;
            }
            self.empty_lines += std::mem::take(&mut gap.empty_lines);
        }
        self.last_note = ending.footer(&gap, self.height)?;
        match self.options.rows {
            Some(RowCount::First(rows)) if rows > self.height => {
                refuse!("the table has only {}", counted(self.height, "row"); "leave out rows=")
            }
            _ => Ok(()),
        }
    }

    fn push(&mut self, row: &Record) -> Result<()> {
        if self
            .layout
            .repeatable_header()
            .is_some_and(|header| header.cells == row.cells)
        {
            self.repeated_headers += 1;
            return Ok(());
        }
        if !row.fits(self.layout.width()) {
            return Err(row.wrong_width(self.layout.width()));
        }
        if self.height.is_power_of_two() {
            // The columns are about to double.
            require_memory(
                2.0 * (self.height * self.columns.len()) as f64,
                "this table",
            )?;
        }
        for (index, (column, cell)) in self.columns.iter_mut().zip(&row.cells).enumerate() {
            match column {
                RawColumn::Cells(cells) => cells.push(cell),
                RawColumn::Numbers { values, .. } => {
                    let number = cell.as_text().and_then(plain_number);
                    self.outgrown[index] |= number.is_none();
                    values.push(number.unwrap_or(f64::NAN));
                }
            }
        }
        self.height += 1;
        self.continuation_lines += row.last_line - row.line;
        Ok(())
    }

    pub fn into_table(
        mut self,
        origin: Origin,
        notes: &mut Vec<String>,
        context: &Context,
    ) -> Result<Table> {
        if self.empty_lines > 0 {
            notes.push(format!(
                "passed over {}",
                counted(self.empty_lines, "empty row")
            ));
        }
        if self.repeated_headers > 0 {
            let repeats = counted(self.repeated_headers, "repeat");
            notes.push(format!("passed over {repeats} of the header"));
        }
        if self.continuation_lines > 0 {
            let breaks = counted(self.continuation_lines, "line break");
            notes.push(format!("kept {breaks} inside quotes"));
        }
        if self.options.rows.is_none() {
            total::drop_total(&mut self.columns, self.height, notes);
        }
        notes.extend(self.last_note);
        tidy::into_table(
            self.layout,
            self.columns,
            origin,
            self.options,
            notes,
            context,
        )
    }
}
