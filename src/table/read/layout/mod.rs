//! Where the table is among a file's records. Every line is a row, or is named in the receipt.

mod body;
mod ending;
mod heading;
mod lines;
mod names;
mod sample;
mod sections;
mod tidy;
mod title;
mod total;
mod vocabulary;

pub use body::{Body, plain_number};
pub use sample::Sample;

use super::cell::{Cells, RawColumn};
use super::options::Options;
use super::record::Record;
use super::typing::Origin;
use crate::context::Context;
use crate::error::Result;
use crate::table::frame::Table;
use crate::table::text::as_seen;
use crate::words::counted;
use lines::Lines;

/// The table among a sheet's rows, which are in order and of one width. Empty rows may be left out.
pub fn read_sheet<'a>(
    records: impl Iterator<Item = Record<'a>> + Clone,
    options: &Options,
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<Table> {
    let from_line = |line: usize| records.clone().skip_while(move |it| it.line < line).map(Ok);
    let first_line = options.skip.unwrap_or(0).saturating_add(1);
    let sample = Sample::take(from_line(first_line))?;
    if sample.records.is_empty() && first_line > 1 {
        refuse!("the sheet has nothing below row {}", first_line - 1; "skip fewer");
    }
    let layout = Layout::find(sample, first_line, options, notes)?;
    let columns = (0..layout.width()).map(|_| RawColumn::Cells(Cells::default()));
    let mut body = Body::new(&layout, columns.collect(), options);
    body.add(from_line(layout.first_line), context)?;
    body.into_table(Origin::Typed, notes, context)
}

/// The top of a table.
pub struct Layout<'a> {
    /// Empty where the file gives none.
    names: Vec<String>,
    /// The line of names.
    header: Option<Record<'a>>,
    /// Where the rows start.
    pub first_line: usize,
    pub first_rows: Vec<Record<'a>>,
    /// The columns that hold mostly numbers or dates in the first rows.
    value_columns: Vec<usize>,
}

impl<'a> Layout<'a> {
    /// The sample was taken from `first_line` on.
    pub fn find(
        sample: Sample<'a>,
        first_line: usize,
        options: &Options,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let mut records = sample.records;
        let Some(first_excerpt) = records.first().map(Record::excerpt) else {
            refuse!("the file is empty"; "it needs a line of column names, then the rows");
        };
        let section = sections::first_table(&records, options)?;
        let mut lines = Lines::new(Sample::of(records.drain(section.clone()).collect()));
        let top = match options.skip {
            Some(_) => 0,
            None => title::top(&lines, options)?,
        };

        let has_header = options.header.unwrap_or_else(|| !lines.is_data(top));
        let heading = has_header
            .then(|| heading::find(&lines, top, options))
            .transpose()?;
        let start = heading.as_ref().map_or(top, |heading| heading.names);
        let lines_above = lines.records[start].line - first_line;
        if section.start + start > 0 {
            let count = counted(lines_above, "line");
            notes.push(format!(
                "passed over {count} above the table: {first_excerpt}"
            ));
        } else if lines_above > 0 {
            notes.push(format!(
                "the table starts on line {}",
                lines.records[start].line
            ));
        }

        let Some(heading) = heading else {
            return Self::without_header(lines, top, options, notes);
        };
        let names = names::of(&lines, &heading, notes)?;
        for record in &lines.records[heading.names + 1..heading.lines.end] {
            let excerpt = record.excerpt();
            notes.push(format!(
                "took line {} as part of the header: {excerpt}",
                record.line
            ));
        }
        Ok(Self {
            names,
            header: Some(lines.records[heading.names].clone()),
            first_line: lines.records[heading.lines.end - 1].last_line + 1,
            first_rows: lines.records.split_off(heading.lines.end),
            value_columns: lines.value_columns,
        })
    }

    fn without_header(
        mut lines: Lines<'a>,
        top: usize,
        options: &Options,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let first_row = &lines.records[top];
        if options.header.is_none() {
            // Several cells right above the first row are more likely a faulty header than a title.
            if let Some(above) = lines.records[..top].last()
                && above.filled().count() > 1
                && first_row.follows(above)
            {
                let condition = "if it is the header, give it a name for each column; if a title";
                let hint = options
                    .typed
                    .choice(condition, &[("header", "false".into())]);
                return Err(above.wrong_width(lines.width).hint(hint));
            }
            notes.push(format!(
                "line {} is data, so the columns are V1, V2, … (header=true takes it as names)",
                first_row.line
            ));
        }
        Ok(Self {
            names: vec![String::new(); lines.width],
            header: None,
            first_line: first_row.line,
            first_rows: lines.records.split_off(top),
            value_columns: lines.value_columns,
        })
    }

    pub fn width(&self) -> usize {
        self.names.len()
    }

    /// The file's names, and `V1`, `V2`, … where it gives none. They may repeat.
    pub fn column_names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for (index, name) in self.names.iter().enumerate() {
            names.push(if name.is_empty() {
                format!("V{}", index + 1)
            } else {
                as_seen(name).into_owned()
            });
        }
        names
    }

    /// The header, if it could not be a row should it come again, as where files were joined.
    pub fn repeatable_header(&self) -> Option<&Record<'a>> {
        let header = self.header.as_ref();
        header.filter(|_| !self.value_columns.is_empty())
    }
}
