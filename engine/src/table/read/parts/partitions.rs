//! Columns that Spark, Hive and Arrow keep in the names of folders: `year=2020/part-0.parquet`.

use crate::context::Context;
use crate::error::Result;
use crate::table::read::cell::{Cells, RawColumn};
use crate::table::read::options::{Options, Separator};
use crate::table::read::typing::{Origin, typed_columns};
use crate::table::vector::Vector;
use crate::words::listed;
use std::path::{Path, PathBuf};

/// How Hive and Spark, and DuckDB, write a missing value.
const MISSING_MARKS: [&str; 2] = ["__HIVE_DEFAULT_PARTITION__", "NULL"];

/// A column's name and its value.
pub fn partition(folder: &str) -> Option<(String, String)> {
    let (name, value) = folder
        .split_once('=')
        .filter(|(name, _)| !name.is_empty())?;
    let value = if MISSING_MARKS.contains(&value) {
        ""
    } else {
        value
    };
    Some((percent_decoded(name), percent_decoded(value)))
}

fn partitions_of(file: &Path) -> impl Iterator<Item = (String, String)> {
    let folders = file.parent().into_iter().flatten();
    folders.filter_map(|folder| partition(&folder.to_string_lossy()))
}

/// In the order in which they first occur.
pub fn partition_names(files: &[PathBuf]) -> Vec<String> {
    let mut names = Vec::new();
    for (name, _) in files.iter().flat_map(|file| partitions_of(file)) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

/// The columns of these names, with a value for each file.
pub fn partition_columns(
    names: &[String],
    files: &[&Path],
    options: &Options,
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<Vec<Vector>> {
    let mut columns = Vec::new();
    for name in names {
        let mut cells = Cells::default();
        for file in files {
            let found = partitions_of(file).find(|(key, _)| key == name);
            cells.push_text(&found.unwrap_or_default().1);
        }
        columns.push(RawColumn::Cells(cells));
    }
    let mut options = options.clone();
    options.text.retain(|asked| names.contains(asked));
    notes.push(format!("{} taken from the folders' names", listed(names)));
    // The programs that write them write numbers as in a plain CSV file.
    let origin = Origin::Delimited(Separator::Byte(b','));
    typed_columns(names, columns, origin, &options, notes, context)
}

fn percent_decoded(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        match piece.get(..2).map(|digits| u8::from_str_radix(digits, 16)) {
            Some(Ok(byte)) => {
                bytes.push(byte);
                bytes.extend(piece[2..].bytes());
            }
            _ => bytes.extend(format!("%{piece}").bytes()),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
