//! The top of a scanned table.

use crate::context::Context;
use crate::error::Result;
use crate::scan::{ColumnSet, Head};
use crate::table::{Rows, Table};

/// As many as show of a long table that is loaded.
const ROWS_SHOWN: usize = 10;

/// It reads no further than it must.
pub fn first_rows(table: &Table, count: usize, context: &Context) -> Result<Table> {
    let head = Head {
        columns: ColumnSet::all_of(table),
        least: count,
        most: count,
    };
    let first = head.read(&Rows::all(table), context)?;
    // A table in its own right, whose rows no longer go by their places in a file.
    Ok(Table::with_height(first.height(), first.columns())?.derived_from(table))
}

/// What is shown of a scanned table.
pub struct Preview {
    pub first_rows: Table,
    /// Of the whole table, if it is known.
    pub row_count: Option<usize>,
}

impl Preview {
    pub fn of(table: &Table, context: &Context) -> Result<Self> {
        let first_rows = first_rows(table, ROWS_SHOWN, context)?;
        let of_short_table = Some(first_rows.height()).filter(|&height| height < ROWS_SHOWN);
        Ok(Self {
            row_count: of_short_table.or(table.known_height()),
            first_rows,
        })
    }
}
