//! A merged cell covers its rows.

use super::places::area_name;
use super::sheet::Sheet;
use crate::context::Context;
use crate::error::Result;
use crate::words::listed;
use calamine::Dimensions;
use std::collections::HashMap;

/// Repeats each merged cell down its first column, and returns what the receipt says of that.
/// Only `rows`, those with a cell of their own, are filled: so a tall title stays one line, and a
/// vast merge costs nothing.
pub fn fill_down(sheet: &mut Sheet, rows: &[u32], context: &Context) -> Result<Option<String>> {
    let merges = without_overlaps(std::mem::take(&mut sheet.markup.merges));
    let group_labels = group_labels(sheet, &merges);
    let own_cells = sheet.cells.len();
    let mut repeated = Vec::new();
    let mut lowered = Vec::new();
    for merge in &merges {
        context.checkpoint()?;
        let (top, column) = merge.start;
        let first = rows.partition_point(|&row| row <= top);
        let end = rows.partition_point(|&row| row <= merge.end.0);
        let covered = &rows[first..end];
        let own = &sheet.cells[..own_cells];
        let found = own.binary_search_by_key(&merge.start, |cell| cell.position);
        let (Ok(index), Some(&bottom)) = (found, covered.last()) else {
            continue;
        };
        if group_labels.get(&top).is_some_and(|&end| end < bottom) {
            lowered.push((index, bottom));
            continue;
        }
        for &row in covered {
            sheet.add((row, column), sheet.cells[index].value.clone())?;
        }
        repeated.push(merge);
    }
    // A name that stands beside a group's label belongs with the names under that label.
    for (index, bottom) in lowered {
        sheet.cells[index].position.0 = bottom;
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

/// The first and the last row of each cell that is merged across columns, above any number.
fn group_labels(sheet: &Sheet, merges: &[Dimensions]) -> HashMap<u32, u32> {
    let mut labels = HashMap::new();
    let Some(first_value) = sheet.cells.iter().find(|cell| cell.value.is_value()) else {
        return labels;
    };
    for merge in merges {
        if merge.start.1 < merge.end.1 && merge.start.0 < first_value.position.0 {
            let last_row = labels.entry(merge.start.0).or_insert(merge.end.0);
            *last_row = merge.end.0.min(*last_row);
        }
    }
    labels
}
