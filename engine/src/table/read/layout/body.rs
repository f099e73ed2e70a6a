//! Gathers the rows under a header into columns.

use super::ending::{Ending, Step, table_or_more};
use super::preview::Preview;
use super::start::Layout;
use super::{columns, total};
use crate::context::{Context, require_memory};
use crate::error::{Error, Result};
use crate::table::frame::Table;
use crate::table::numbers::{is_code, is_usual_missing_mark};
use crate::table::read::cell::RawColumn;
use crate::table::read::naming;
use crate::table::read::options::{Options, RowCount};
use crate::table::read::record::Record;
use crate::table::read::typing::{Origin, typed_columns};
use crate::words::counted;

pub struct Body<'a> {
    layout: &'a Layout<'a>,
    options: &'a Options,
    pub columns: Vec<RawColumn>,
    /// For each column, whether it was read as numbers and had a cell that is no plain one.
    pub has_non_numbers: Vec<bool>,
    pub height: usize,
    /// The lines among the rows that are not rows themselves.
    empty_lines: usize,
    repeated_headers: usize,
    continuation_lines: usize,
    /// The number of rows above the last empty line among them, and the line under it.
    last_block: Option<(usize, usize)>,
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
            has_non_numbers: vec![false; columns.len()],
            columns,
            height: 0,
            empty_lines: 0,
            repeated_headers: 0,
            continuation_lines: 0,
            last_block: None,
            last_note: None,
        }
    }

    /// Adds the rest of the file, which starts on the line after the rows so far.
    pub fn add<'r>(
        &mut self,
        records: impl Iterator<Item = Result<Record<'r>>>,
        context: &Context,
    ) -> Result<()> {
        let mut ending = Ending::new(self.layout, self.options);
        let mut next_line = self.layout.first_line + self.height;
        let mut empty_lines = 0;
        for record in records {
            context.checkpoint()?;
            let record = record?;
            if record.is_blank() {
                continue;
            }
            if self.options.rows == Some(RowCount::First(self.height)) {
                let line = record.line;
                let excerpt = record.excerpt();
                self.last_note = Some(format!("passed over the rest, from line {line}: {excerpt}"));
                return Ok(());
            }
            let gap = record.line - next_line;
            empty_lines += gap;
            next_line = record.last_line + 1;
            match ending.step(record, gap > 0, self.height)? {
                Step::Rows(rows) => {
                    if let Some(first) = rows.first()
                        && self.empty_lines < empty_lines
                    {
                        self.empty_lines = empty_lines;
                        self.last_block = Some((self.height, first.line));
                    }
                    for row in &rows {
                        self.push(row)?;
                    }
                }
                Step::End(note) => {
                    self.last_note = Some(note);
                    return Ok(());
                }
            }
        }
        if let Some(RowCount::First(rows)) = self.options.rows
            && rows > self.height
        {
            refuse!("the table has only {}", counted(self.height, "row"); "leave out rows=");
        }
        self.last_note = ending.finish(self.height)?;
        Ok(())
    }

    fn wrong_width(&self, row: &Record) -> Error {
        let error = row.wrong_width(self.layout.width());
        if self.layout.value_columns.is_empty() && self.height + 1 >= Preview::MOST_RECORDS {
            // All that was looked at may have been a title.
            let skip = ("skip", (row.line - 1).to_string());
            let condition = "mend that row; or, if the table starts with it";
            return error.hint(self.options.typed.choice(condition, &[skip]));
        }
        error
    }

    fn push(&mut self, row: &Record) -> Result<()> {
        if self.layout.is_header_again(row) {
            self.repeated_headers += 1;
            return Ok(());
        }
        if !row.fits(self.layout.width()) {
            return Err(self.wrong_width(row));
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
                    self.has_non_numbers[index] |= number.is_none();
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
            if let Some((rows, line)) = self.last_block
                && total::summarise_rows_above(&self.columns, rows, self.height)
            {
                return Err(table_or_more(
                    line,
                    rows,
                    "their sums or means",
                    self.options,
                ));
            }
            total::drop_total(&mut self.columns, self.height, notes);
        }
        notes.extend(self.last_note);
        let names = naming::unique(&self.layout.names, notes);
        let typed = typed_columns(&names, self.columns, origin, self.options, notes, context)?;
        columns::without_clutter(self.layout, &names, typed, notes)
    }
}
