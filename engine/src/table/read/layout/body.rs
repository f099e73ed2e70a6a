//! Gathers the rows under a header into columns.

use super::block::Block;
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
use crate::table::read::typing::{Origin, Reading, typed_columns, typed_with_readings};
use crate::table::vector::Vector;
use crate::words::{counted, quoted};

pub struct Body<'a> {
    layout: &'a Layout<'a>,
    options: &'a Options,
    block: Block,
    pub columns: Vec<RawColumn>,
    /// For each column, whether it was read as numbers and had a cell that is no plain one.
    pub has_non_numbers: Vec<bool>,
    pub height: usize,
    /// Each row that is not on the line after the last, with its line.
    leaps: Vec<(usize, usize)>,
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
    pub fn new(
        layout: &'a Layout<'a>,
        columns: Vec<RawColumn>,
        block: Block,
        options: &'a Options,
    ) -> Self {
        Self {
            layout,
            options,
            block,
            has_non_numbers: vec![false; columns.len()],
            columns,
            height: 0,
            leaps: Vec::new(),
            empty_lines: 0,
            repeated_headers: 0,
            continuation_lines: 0,
            last_block: None,
            last_note: None,
        }
    }

    /// Adds the rest of the block, which starts on the line after the rows so far.
    pub fn add<'r>(
        &mut self,
        records: impl Iterator<Item = Result<Record<'r>>>,
        context: &Context,
    ) -> Result<()> {
        let mut ending = Ending::new(self.layout, self.options);
        let mut next_line = self.block.first_line + self.height;
        let mut empty_lines = 0;
        for record in records {
            context.checkpoint()?;
            let record = record?;
            if record.is_blank() {
                continue;
            }
            if self.options.rows == Some(RowCount::First(self.rows())) {
                let line = record.line;
                let excerpt = record.excerpt();
                self.last_note = Some(format!("passed over the rest, from line {line}: {excerpt}"));
                return Ok(());
            }
            let gap = record.line - next_line;
            empty_lines += gap;
            next_line = record.last_line + 1;
            match ending.step(record, gap > 0, self.rows())? {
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
                Step::End(_) if !self.block.is_all() => {
                    let line = ending.into_pending()[0].line;
                    return Err(table_or_more(
                        line,
                        self.rows(),
                        "a second table",
                        self.options,
                    ));
                }
                Step::End(note) => {
                    self.last_note = Some(note);
                    return Ok(());
                }
            }
        }
        if !self.block.is_last {
            // Too much follows for these to be notes under the table.
            return ending
                .into_pending()
                .iter()
                .try_for_each(|row| self.push(row));
        }
        if let Some(RowCount::First(rows)) = self.options.rows
            && rows > self.rows()
        {
            refuse!("the table has only {}", counted(self.rows(), "row"); "leave out rows=");
        }
        self.last_note = ending.finish(self.rows())?;
        Ok(())
    }

    /// With those before the block.
    fn rows(&self) -> usize {
        self.block.rows_before + self.height
    }

    /// On what follows the table, once that has been met.
    pub fn last_note(&self) -> Option<&str> {
        self.last_note.as_deref()
    }

    pub fn line_of(&self, row: usize) -> usize {
        let leap = self.leaps.iter().rfind(|(first_row, _)| *first_row <= row);
        let (first_row, line) = leap.copied().unwrap_or((0, self.block.first_line));
        line + row - first_row
    }

    /// A file's last block has too few of the rows to check a total by, so a likely one is refused.
    pub fn require_no_total(&self) -> Result<()> {
        if self.options.rows.is_some() || !self.block.is_last {
            return Ok(());
        }
        if let Some((rows, line)) = self.last_block
            && total::may_sum_more_rows(&self.columns, rows, self.height)
        {
            let rows = self.block.rows_before + rows;
            return Err(table_or_more(line, rows, "their sums", self.options));
        }
        if let Some(label) = total::possible_total(&self.columns, self.height) {
            let choice = |condition, rows| self.options.typed.choice(condition, &[("rows", rows)]);
            refuse!("the last row, {} on line {}, may be a total of the others",
                quoted(&label), self.line_of(self.height - 1);
                "{}\n{}", choice("if it is", (self.rows() - 1).to_string()),
                choice("if it is data", "all".into()));
        }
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
        if row.line != self.line_of(self.height) {
            self.leaps.push((self.height, row.line));
        }
        self.height += 1;
        self.continuation_lines += row.last_line - row.line;
        Ok(())
    }

    /// The table of a file's first block, and how each of the file's columns is to be read on.
    pub fn into_sample(
        self,
        origin: Origin,
        notes: &mut Vec<String>,
        context: &Context,
    ) -> Result<(Table, Vec<(Vector, Reading)>)> {
        notes.extend(self.last_note);
        let names = naming::unique(&self.layout.names, notes);
        let typed =
            typed_with_readings(&names, self.columns, origin, self.options, notes, context)?;
        let vectors = typed.iter().map(|(vector, _)| vector.clone()).collect();
        let table = columns::without_clutter(self.layout, &names, vectors, notes)?;
        Ok((table, typed))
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
