//! Where a table starts, and what its columns are called.

use super::preview::Preview;
use super::top::Top;
use super::{header, names, sections, title};
use crate::error::Result;
use crate::table::read::naming;
use crate::table::read::options::Options;
use crate::table::read::record::Record;
use crate::words::counted;

pub struct Layout<'a> {
    /// Empty where the file gives none.
    pub(super) names: Vec<String>,
    /// The line of names.
    pub(super) header: Option<Record<'a>>,
    /// Where the rows start.
    pub first_line: usize,
    pub first_rows: Vec<Record<'a>>,
    /// The columns that hold mostly numbers or dates in the first rows.
    pub(super) value_columns: Vec<usize>,
}

impl<'a> Layout<'a> {
    /// The preview was taken from `first_line` on.
    pub fn find(
        preview: Preview<'a>,
        first_line: usize,
        options: &Options,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let mut records = preview.records;
        let Some(first_record) = records.first().cloned() else {
            refuse!("the file is empty"; "it needs a line of column names, then the rows");
        };
        let section = sections::first_table(&records, options)?;
        let top = Top::new(Preview::of(records.drain(section).collect()));
        let start = match options.skip {
            Some(_) => 0,
            None => title::end(&top, options)?,
        };
        let mut header_notes = Vec::new();
        let layout = if header::is_present(&top, start, options)? {
            Self::with_header(top, start, options, &mut header_notes)?
        } else {
            Self::without_header(top, start, options, &mut header_notes)?
        };

        let header_line = layout.header.as_ref().map(|header| header.line);
        let table_line = header_line.unwrap_or(layout.first_line);
        if table_line > first_record.line {
            let lines = counted(table_line - first_line, "line");
            let title = first_record.excerpt();
            notes.push(format!("passed over {lines} above the table: {title}"));
        } else if table_line > first_line {
            notes.push(format!("the table starts on line {table_line}"));
        }
        notes.extend(header_notes);
        Ok(layout)
    }

    fn with_header(
        mut top: Top<'a>,
        start: usize,
        options: &Options,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let header = header::find(&top, start, options)?;
        let names = names::of(&top, &header, notes)?;
        if let [first, others @ ..] = &top.records[header.names + 1..header.lines.end] {
            let lines = match others.last() {
                Some(last) => format!("lines {} to {} are", first.line, last.line),
                None => format!("line {} is", first.line),
            };
            let mut note = format!("{lines} part of the header: {}", first.excerpt());
            if options.units.is_none() {
                note += " (units=0 reads on as data)";
            }
            notes.push(note);
        }
        Ok(Self {
            names,
            header: Some(top.records[header.names].clone()),
            first_line: top.records[header.lines.end - 1].last_line + 1,
            first_rows: top.records.split_off(header.lines.end),
            value_columns: top.value_columns,
        })
    }

    fn without_header(
        mut top: Top<'a>,
        start: usize,
        options: &Options,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let first_row = &top.records[start];
        if options.header.is_none() {
            // Several cells right above the first row are more likely a faulty header than a title.
            if let Some(above) = top.records[..start].last()
                && above.filled().count() > 1
                && first_row.follows(above)
            {
                let condition = "if it is the header, give it a name for each column; if a title";
                let hint = options
                    .typed
                    .choice(condition, &[("header", "false".into())]);
                return Err(above.wrong_width(top.width).hint(hint));
            }
            notes.push(format!(
                "line {} is data, so the columns are V1, V2, … (header=true takes it as names)",
                first_row.line
            ));
        }
        Ok(Self {
            names: vec![String::new(); top.width],
            header: None,
            first_line: first_row.line,
            first_rows: top.records.split_off(start),
            value_columns: top.value_columns,
        })
    }

    pub fn width(&self) -> usize {
        self.names.len()
    }

    /// As the table will have them.
    pub fn column_names(&self) -> Vec<String> {
        naming::unique(&self.names, &mut Vec::new())
    }

    /// The header, if it could not be a row should it come again, as where files were joined.
    pub fn repeatable_header(&self) -> Option<&Record<'a>> {
        let header = self.header.as_ref();
        header.filter(|_| !self.value_columns.is_empty())
    }

    pub(super) fn is_header_again(&self, record: &Record) -> bool {
        let header = self.repeatable_header();
        header.is_some_and(|header| header.cells == record.cells)
    }
}
