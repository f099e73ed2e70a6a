//! Drops the unnamed columns that are not data (empty ones, row numbers, a stray cell) and says so.

use super::header::Layout;
use crate::error::Result;
use crate::numeric::stats::range;
use crate::syntax::name_as_typed;
use crate::table::frame::{Table, unique_names};
use crate::table::types::Kind;
use crate::table::vector::Vector;
use crate::words::{counted, quoted};

/// What pandas calls its index once it has been saved and loaded.
const PANDAS_INDEX: &str = "Unnamed: 0";
/// In a shorter table, a column with one cell may be data.
const ROWS_TO_CALL_A_CELL_STRAY: usize = 20;
/// Row numbers keep their gaps after a filter. The first may be as high as the number of rows, or
/// as this in a short table.
const HIGHEST_FIRST_ROW_NUMBER: usize = 10;
/// The last may be this many times the number of rows; sparser numbers are identifiers.
const MAX_ROW_NUMBERS_PER_ROW: f64 = 100.0;

pub fn into_table(layout: &Layout, columns: Vec<Vector>, notes: &mut Vec<String>) -> Result<Table> {
    let given_names = layout.column_names();
    let names = unique_names(&given_names);
    let mut kept = Vec::new();
    for (index, column) in columns.into_iter().enumerate() {
        if is_unnamed(&layout.names[index]) && layout.width() > 1 {
            if column.is_all_missing() {
                continue;
            }
            if layout.has_header
                && let Some(clutter) = as_clutter(&column, kept.is_empty())
            {
                notes.push(format!("dropped {clutter}"));
                continue;
            }
        }
        if names[index] != given_names[index] {
            notes.push(format!(
                "a repeated {} is called {}",
                name_as_typed(&given_names[index]),
                name_as_typed(&names[index])
            ));
        }
        kept.push((&names[index], column));
    }
    if kept.is_empty() {
        refuse!("the file is empty"; "it needs a line of column names, then the rows");
    }
    let table = Table::new(kept)?;
    if table.height() == 0 {
        let columns = counted(table.width(), "column");
        notes.push(format!("the file names {columns} but has no rows"));
    }
    Ok(table)
}

fn is_unnamed(name: &str) -> bool {
    name.is_empty() || name == PANDAS_INDEX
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

fn is_row_numbers(column: &Vector) -> bool {
    let rows = column.len();
    let (lowest, highest) = range(column.values());
    column.kind == Kind::Number
        && column.values().iter().all(|value| value.fract() == 0.0)
        && (0.0..=rows.max(HIGHEST_FIRST_ROW_NUMBER) as f64).contains(&lowest)
        && highest <= MAX_ROW_NUMBERS_PER_ROW * rows as f64
        && column.tally().len() == rows
}
