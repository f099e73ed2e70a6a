//! A sheet's cells to a table and its receipt.

use super::merges;
use super::places::{cell_names, column_name, line_names, row_name};
use super::sheet::{FilledCell, Markup, Sheet};
use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::table::frame::Table;
use crate::table::read::cell::Cell;
use crate::table::read::layout::read_sheet;
use crate::table::read::options::Options;
use crate::table::read::record::Record;
use crate::words::{counted, listed};
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

/// What a cell of the table, filled or not, takes while its column gets a type.
const NUMBERS_PER_CELL: f64 = 6.0;

/// Empty rows and columns are left out.
pub fn of_sheet(
    mut sheet: Sheet,
    options: &Options,
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<Table> {
    let rows: Vec<u32> = sheet.rows().map(|cells| cells[0].position.0).collect();
    let mut columns = BTreeSet::new();
    columns.extend(sheet.cells.iter().map(|cell| cell.position.1));
    let columns = Vec::from_iter(columns);
    let area = rows.len() as f64 * columns.len() as f64;
    require_memory(NUMBERS_PER_CELL * area, "this sheet")?;

    notes.extend(merges::fill_down(&mut sheet, &rows, context)?);
    notes.extend(hidden_note(&mut sheet.markup, &rows, &columns));
    note_missing_results(&sheet, notes);
    let records = sheet.rows().map(|cells| record(cells, &columns));
    read_sheet(records, options, notes, context)
}

fn hidden_note(markup: &mut Markup, rows: &[u32], columns: &[u32]) -> Option<String> {
    let rows = lines_within(&mut markup.hidden_rows, rows);
    let columns = lines_within(&mut markup.hidden_columns, columns);
    let rows = line_names("row", &rows, row_name);
    let columns = line_names("column", &columns, column_name);
    let hidden = listed(rows.into_iter().chain(columns));
    (!hidden.is_empty()).then(|| format!("hidden in the sheet, but read: {hidden}"))
}

fn note_missing_results(sheet: &Sheet, notes: &mut Vec<String>) {
    let uncalculated = &sheet.markup.uncalculated;
    if !uncalculated.is_empty() {
        let count = counted(uncalculated.len(), "formula");
        let places = cell_names(uncalculated.clone());
        notes.push(format!(
            "{count} never calculated, so missing ({places}); open the file in a spreadsheet, \
             recalculate and save it"
        ));
    }
    if !sheet.errors.is_empty() {
        let count = counted(sheet.errors.len(), "error cell");
        let places = cell_names(sheet.errors.clone());
        notes.push(format!("{count} read as missing ({places})"));
    }
}

/// Those of `lines`, which are in order, that lie in one of the ranges.
fn lines_within(ranges: &mut [RangeInclusive<u32>], lines: &[u32]) -> Vec<u32> {
    ranges.sort_unstable_by_key(|range| *range.start());
    let mut within = Vec::new();
    let mut rest = lines;
    for range in ranges {
        let start = rest.partition_point(|line| line < range.start());
        let end = rest.partition_point(|line| line <= range.end()).max(start);
        within.extend(&rest[start..end]);
        rest = &rest[end..];
    }
    within
}

fn record<'a>(filled: &'a [FilledCell], columns: &[u32]) -> Record<'a> {
    let mut cells = vec![Cell::EMPTY; columns.len()];
    for FilledCell { position, value } in filled {
        let index = columns.partition_point(|&column| column < position.1);
        cells[index] = match value {
            Cell::Text(text) => Cell::Text(text.as_ref().into()),
            stored => stored.clone(),
        };
    }
    let line = filled[0].position.0 as usize + 1;
    Record {
        cells,
        line,
        last_line: line,
    }
}
