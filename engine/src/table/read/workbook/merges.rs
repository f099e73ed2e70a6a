//! A merged cell covers its rows.

use super::places::area_name;
use super::sheet::Sheet;
use crate::context::Context;
use crate::error::Result;
use crate::words::listed;
use calamine::Dimensions;

/// Repeats each merged cell down its first column, and returns what the receipt says of that.
/// Only `rows`, those with a cell of their own, are filled: so a tall title stays one line, and a
/// vast merge costs nothing.
pub fn fill_down(sheet: &mut Sheet, rows: &[u32], context: &Context) -> Result<Option<String>> {
    let merges = without_overlaps(std::mem::take(&mut sheet.markup.merges));
    let own_cells = sheet.cells.len();
    let mut repeated = Vec::new();
    for merge in &merges {
        context.checkpoint()?;
        let (top, column) = merge.start;
        let first = rows.partition_point(|&row| row <= top);
        let end = rows.partition_point(|&row| row <= merge.end.0);
        let covered = &rows[first..end];
        let own = &sheet.cells[..own_cells];
        let found = own.binary_search_by_key(&merge.start, |cell| cell.position);
        let (Ok(index), [_, ..]) = (found, covered) else {
            continue;
        };
        for &row in covered {
            sheet.add((row, column), sheet.cells[index].value.clone())?;
        }
        repeated.push(merge);
    }
    sheet.sort();

    let places = listed(repeated.into_iter().map(area_name));
    Ok((!places.is_empty()).then(|| format!("merged cells fill each of their rows ({places})")))
}

/// By column. Only a damaged file has overlaps, and they would have a cell filled many times.
fn without_overlaps(mut merges: Vec<Dimensions>) -> Vec<Dimensions> {
    merges.retain(|merge| merge.start.0 <= merge.end.0);
    merges.sort_unstable_by_key(|merge| (merge.start.1, merge.start.0));
    merges.dedup_by(|lower, upper| lower.start.1 == upper.start.1 && lower.start.0 <= upper.end.0);
    merges
}
