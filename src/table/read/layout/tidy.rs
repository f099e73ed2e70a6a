//! Drops the unnamed columns that are not data (empty ones, row numbers, a stray cell) and says so.

use super::Layout;
use crate::context::Context;
use crate::error::Result;
use crate::syntax::name_as_typed;
use crate::table::frame::{Table, unique_names};
use crate::table::read::cell::RawColumn;
use crate::table::read::options::Options;
use crate::table::read::typing::{Origin, typed_columns};
use crate::table::types::Kind;
use crate::table::vector::Vector;
use crate::words::{counted, listed, quoted};

/// What pandas calls its index once it has been saved and loaded.
const PANDAS_INDEX: &str = "Unnamed: 0";
/// In a shorter table, a column with one cell may be data.
const ROWS_TO_CALL_A_CELL_STRAY: usize = 20;
/// Row numbers keep their gaps after a filter, but in fewer rows they cannot be told from doses.
const ROWS_TO_ALLOW_GAPS: usize = 12;
/// The first row that a filter keeps comes this soon, as a rule.
const HIGHEST_FIRST_ROW_NUMBER: f64 = 12.0;
/// Sparser numbers may as well be measurements.
const MAX_ROW_NUMBERS_PER_ROW: f64 = 5.0;

pub fn into_table(
    layout: &Layout,
    columns: Vec<RawColumn>,
    origin: Origin,
    options: &Options,
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<Table> {
    let given_names = layout.column_names();
    let names = unique_names(&given_names);
    let columns = typed_columns(&names, columns, origin, options, notes, context)?;
    let mut kept = Vec::new();
    let mut unnamed = Vec::new();
    for (index, column) in columns.into_iter().enumerate() {
        if is_unnamed(&layout.names[index]) && layout.width() > 1 {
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

/// They count from 0 or 1, in any order; or they are what a filter has left of such numbers.
fn is_row_numbers(column: &Vector) -> bool {
    let mut numbers = column.values().to_vec();
    if column.kind != Kind::Number || !numbers.iter().all(|number| number.fract() == 0.0) {
        return false;
    }
    numbers.sort_by(f64::total_cmp);
    let steps = || numbers.windows(2).map(|pair| pair[1] - pair[0]);
    let (Some(&lowest), Some(&highest)) = (numbers.first(), numbers.last()) else {
        return false;
    };
    if steps().all(|step| step == 1.0) {
        return lowest == 0.0 || lowest == 1.0;
    }
    numbers.len() >= ROWS_TO_ALLOW_GAPS
        && (0.0..=HIGHEST_FIRST_ROW_NUMBER).contains(&lowest)
        && highest <= MAX_ROW_NUMBERS_PER_ROW * numbers.len() as f64
        && steps().all(|step| step > 0.0)
        && steps().any(|step| step == 1.0)
}
