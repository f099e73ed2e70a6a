//! One of the files.

use crate::context::Context;
use crate::error::{Error, Result};
use crate::syntax::name_as_typed;
use crate::table::frame::Table;
use crate::table::read::{Format, Loaded, Options, naming, parse, source, unpack};
use std::path::Path;

pub struct Part<'a> {
    /// From the root of the listing.
    pub file: &'a Path,
    pub format: Format,
    pub table: Table,
    pub notes: Vec<String>,
}

/// What all the files are read with.
pub struct Reader<'a> {
    pub root: &'a Path,
    pub options: Options,
    /// Refuses a format that has no use for the options.
    pub admit: &'a dyn Fn(Format) -> Result<()>,
    pub context: &'a Context,
}

impl Reader<'_> {
    /// `None` if the file has no bytes, as Spark leaves one for a part without rows.
    pub fn read<'a>(&self, file: &'a Path) -> Result<Option<Part<'a>>> {
        let path = self.root.join(file);
        let within_file = |error: Error| error.within(file.display());
        let input = source::open(&path)?;
        let unpacked = unpack(input, &path.to_string_lossy(), self.context).map_err(within_file)?;
        if unpacked.input.len() == 0 {
            return Ok(None);
        }
        (self.admit)(unpacked.format)?;
        let Loaded { table, notes } =
            parse(&unpacked, &self.options, self.context).map_err(within_file)?;
        Ok(Some(Part {
            file,
            format: unpacked.format,
            table,
            notes,
        }))
    }
}

impl Part<'_> {
    /// Gives it the columns of the first file, or refuses it. The rows of the files before it may
    /// be unknown.
    pub fn conform_to(&mut self, first: &Part, rows_before: Option<usize>) -> Result<()> {
        if self.continues_row_numbers(first, rows_before) {
            self.table = self.table.select(self.table.names().zip(0..).skip(1))?;
            self.notes
                .push("dropped an unnamed first column of row numbers".into());
        }
        for (holder, other) in [(first, &*self), (self, first)] {
            if let Some(name) = holder.table.names().find(|name| !other.table.has(name)) {
                refuse!("{} has a column {}, and {} has not",
                    holder.file.display(), name_as_typed(name), other.file.display();
                    "choose files with the same columns by a pattern, such as \"data/*.csv\", \
                     or load each and `stack` them");
            }
        }
        Ok(())
    }

    /// Whether it has an unnamed column more, which counts on from the rows of the files before.
    fn continues_row_numbers(&self, first: &Part, rows_before: Option<usize>) -> bool {
        let unnamed = naming::or_position("", 0);
        if first.table.has(&unnamed) || self.table.names().next() != Some(&unnamed) {
            return false;
        }
        let column = self.table.column_at(0);
        let counts_from = |start: usize| {
            let mut pairs = column.values().iter().zip(start..);
            pairs.all(|(&value, row)| value == row as f64)
        };
        let first_number = column.values().first().map(|&number| number as usize);
        let rows_before = rows_before.or(first_number).unwrap_or(0);
        !column.is_text() && (counts_from(rows_before) || counts_from(rows_before + 1))
    }
}
