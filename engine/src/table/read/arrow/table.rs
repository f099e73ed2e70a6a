//! Columns to a table and its receipt.

use super::column::Column;
use super::pandas;
use crate::context::{require_length, require_memory};
use crate::error::{Error, Result};
use crate::table::frame::Table;
use crate::table::read::naming;
use crate::table::read::remarks::{Remark, Remarks};
use polars_arrow::datatypes::Metadata;

/// A column exists as arrays and as a vector while it is converted.
const WORKING_COLUMNS: usize = 2;

pub fn require_room(height: usize, width: usize) -> Result<()> {
    require_length(height as f64, width + WORKING_COLUMNS, "this table")?;
    Ok(())
}

pub fn require_room_to_unpack(bytes: f64) -> Result<()> {
    require_memory(bytes / size_of::<f64>() as f64, "unpacking this file")
}

/// polars finds columns by their names, and would keep only one of them.
pub fn repeated_name() -> Error {
    error!("two of the file's columns have the same name"; "rename one, and export the table again")
}

pub fn to_table(
    height: usize,
    mut columns: Vec<Column>,
    properties: &Metadata,
    notes: &mut Vec<String>,
) -> Result<Table> {
    pandas::restore_index(&mut columns, height, properties, notes);
    let given: Vec<String> = columns.iter().map(|column| column.name.clone()).collect();
    let mut remarks = Remarks::default();
    let mut kept = Vec::new();
    for (name, column) in naming::unique(&given, notes).into_iter().zip(columns) {
        let Some(values) = column.values else {
            remarks.add(&name, [Remark::LeftOut("a type that tables do not have")]);
            continue;
        };
        remarks.add(&name, column.remarks);
        kept.push((name, values));
    }
    notes.extend(remarks.into_notes());
    Table::with_height(height, kept)
}
