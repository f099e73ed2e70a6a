//! One of the files.

use crate::context::Context;
use crate::error::{Error, Result};
use crate::syntax::name_as_typed;
use crate::table::frame::Table;
use crate::table::read::{Format, Loaded, Options, Separator, delimited, parse, source, unpack};
use crate::table::types::Type;
use crate::table::vector::Vector;
use std::path::Path;

const UNNAMED_FIRST_COLUMN: &str = "V1";

pub struct Part<'a> {
    /// From the root of the listing.
    pub file: &'a Path,
    /// `None` unless it is delimited text.
    pub separator: Option<Separator>,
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
    /// Reads the columns `as_text` as text, besides those that the options name. `None` if the
    /// file has no bytes, as Spark leaves one for a part without rows.
    pub fn read<'a>(&self, file: &'a Path, as_text: &[String]) -> Result<Option<Part<'a>>> {
        let path = self.root.join(file);
        let within_file = |error: Error| error.within(file.display());
        let input = source::open(&path)?;
        let unpacked = unpack(input, &path.to_string_lossy(), self.context).map_err(within_file)?;
        if unpacked.input.len() == 0 {
            return Ok(None);
        }
        (self.admit)(unpacked.format)?;
        let mut options = self.options.clone();
        options.text.extend_from_slice(as_text);
        let Loaded { table, notes } =
            parse(&unpacked, &options, self.context).map_err(within_file)?;
        let separator = match unpacked.format {
            Format::Text => Some(delimited::separator_of(&unpacked.input, &options)?),
            _ => None,
        };
        Ok(Some(Part {
            file,
            separator,
            table,
            notes,
        }))
    }

    pub fn read_again<'a>(&self, part: &Part<'a>, as_text: &[String]) -> Result<Part<'a>> {
        let Some(mut again) = self.read(part.file, as_text)? else {
            refuse!("{} changed while it was being read", part.file.display();
                "load it again once it has been written");
        };
        again.conform_to(part)?;
        Ok(again)
    }
}

impl Part<'_> {
    /// In any letter case, if that leaves no doubt.
    pub fn column(&self, name: &str) -> Result<Vector> {
        self.table.require(name)
    }

    pub fn conform_to(&mut self, first: &Part) -> Result<()> {
        if !first.table.has(UNNAMED_FIRST_COLUMN) && self.starts_with_row_numbers() {
            self.table = self.table.select(self.table.names().zip(0..).skip(1))?;
            self.notes
                .push("dropped an unnamed first column of row numbers".into());
        }
        self.require_columns_of(first)
    }

    /// They go on from the file before, and so did not pass for row numbers by themselves.
    fn starts_with_row_numbers(&self) -> bool {
        if self.table.names().next() != Some(UNNAMED_FIRST_COLUMN) {
            return false;
        }
        let column = self.table.column_at(0);
        let mut pairs = column.values().windows(2);
        column.column_type() == Type::Whole && pairs.all(|pair| pair[1] == pair[0] + 1.0)
    }

    fn require_columns_of(&self, first: &Part) -> Result<()> {
        for (holder, other) in [(first, self), (self, first)] {
            let lacks = |name: &&str| match other.table.resolve(name) {
                Some(found) => found != *name && holder.table.has(found),
                None => true,
            };
            if let Some(name) = holder.table.names().find(lacks) {
                refuse!("{} has a column {}, and {} has not",
                    holder.file.display(), name_as_typed(name), other.file.display();
                    "choose files with the same columns by a pattern, such as \"data/2024*.csv\", \
                     or load each and `stack` them");
            }
        }
        Ok(())
    }
}
