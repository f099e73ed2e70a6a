//! Drops the unnamed columns that are not data (empty ones, row numbers, a stray cell) and says so.

use super::start::Layout;
use crate::error::Result;
use crate::syntax::name_as_typed;
use crate::table::frame::Table;
use crate::table::read::naming::is_row_numbers;
use crate::table::vector::Vector;
use crate::words::{counted, listed, quoted};

/// What pandas calls its index once it has been saved and loaded.
const PANDAS_INDEX: &str = "Unnamed: 0";
/// In a shorter table, a column with one cell may be data.
const ROWS_TO_CALL_A_CELL_STRAY: usize = 20;

pub fn without_clutter(
    layout: &Layout,
    names: &[String],
    columns: Vec<Vector>,
    notes: &mut Vec<String>,
) -> Result<Table> {
    let mut kept = Vec::new();
    let mut unnamed = Vec::new();
    for (index, column) in columns.into_iter().enumerate() {
        let is_unnamed = matches!(layout.names[index].as_str(), "" | PANDAS_INDEX);
        if is_unnamed && layout.width() > 1 {
            if column.is_all_missing() {
                continue;
            }
            if layout.header.is_some() {
                if let Some(clutter) = as_clutter(&column, kept.is_empty()) {
                    notes.push(format!("dropped {clutter}"));
                    continue;
                }
                unnamed.push(name_as_typed(&names[index]));
            }
        }
        kept.push((&names[index], column));
    }
    if kept.is_empty() {
        refuse!("the file is empty"; "it needs a line of column names, then the rows");
    }
    if !unnamed.is_empty() {
        notes.push(format!("the header does not name {}", listed(unnamed)));
    }
    let table = Table::new(kept)?;
    if table.height() == 0 {
        let columns = counted(table.width(), "column");
        notes.push(format!("the file names {columns} but has no rows"));
    }
    Ok(table)
}

/// What a column that the header does not name is, if it is not data.
fn as_clutter(column: &Vector, is_first: bool) -> Option<String> {
    if is_first && is_row_numbers(column) {
        return Some("an unnamed first column of row numbers".into());
    }
    let filled = column.len() - column.missing_count();
    if filled == 1 && column.len() >= ROWS_TO_CALL_A_CELL_STRAY {
        let stray = column.spell(column.iter_present().next()?)?;
        return Some(format!("a stray cell beside the table: {}", quoted(&stray)));
    }
    None
}
