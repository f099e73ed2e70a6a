//! Taking rows of a scanned table by their positions.

use crate::context::Context;
use crate::error::Result;
use crate::numeric::columns::Picks;
use crate::scan::ColumnSet;
use crate::table::scan::Flow;
use crate::table::{Rows, Table, verbs};

/// As [`Table::take`]. The pass ends at the last of the rows.
pub fn take(table: &Table, positions: &[u32], context: &Context) -> Result<Table> {
    let mut ascending = positions.to_vec();
    ascending.sort_unstable();
    ascending.dedup();
    let names: Vec<String> = table.names().map(str::to_owned).collect();
    let mut pieces = Vec::new();
    let mut pending = &ascending[..];
    let mut rows_before = 0;
    let mut take_from = |batch: Rows| {
        let end = rows_before + batch.len();
        let (here, later) = pending.split_at(pending.partition_point(|&at| (at as usize) < end));
        if !here.is_empty() {
            let in_batch = here.iter().map(|&at| at as usize - rows_before);
            pieces.push(piece_of(&batch, &names, in_batch)?);
        }
        (pending, rows_before) = (later, end);
        Ok(match pending {
            [] => Flow::Break(()),
            _ => Flow::Continue(()),
        })
    };
    let columns = ColumnSet::all_of(table);
    Rows::all(table).for_each_batch(&columns, "sampling", context, &mut take_from)?;
    if !pending.is_empty() {
        refuse!("{} has fewer rows than when they were counted", table.name; "scan it again");
    }
    if pieces.is_empty() {
        return table.without_scan().take(Vec::new());
    }
    let in_pieces = |position: &u32| ascending.partition_point(|it| it < position) as u32;
    let taken = verbs::stack(&pieces)?.take(positions.iter().map(in_pieces).collect())?;
    Ok(taken.derived_from(table))
}

/// Some rows of a batch, which keep little else of it in memory.
pub(super) fn piece_of(
    batch: &Rows,
    names: &[String],
    positions: impl Iterator<Item = usize>,
) -> Result<Table> {
    let ids: Vec<u32> = positions.map(|at| batch.id(at) as u32).collect();
    let mut columns = Vec::new();
    for name in names {
        let column = batch.table.require(name)?.pick(&Picks::List(&ids));
        columns.push((name, column.without_spare_text()));
    }
    Table::with_height(ids.len(), columns)
}
