//! The verbs that choose rows and their order.

use crate::context::require_length;
use crate::error::Result;
use crate::numeric::columns::Picks;
use crate::table::frame::Table;
use crate::table::groups::Groups;
use crate::table::order::{key_columns, order_by};
use crate::table::vector::Vector;

pub fn filter(table: &Table, keep: impl Fn(usize) -> bool) -> Result<Table> {
    let rows = (0..table.height() as u32).filter(|&row| keep(row as usize));
    table.take(rows.collect())
}

/// Each key comes with whether it descends. Missing values go last either way.
pub fn sort(table: &Table, keys: &[(Vector, bool)]) -> Result<Table> {
    let columns = key_columns(keys.iter().map(|(key, _)| key));
    let descends = keys.iter().map(|(_, descends)| *descends).collect();
    table.take(order_by(&columns, descends, table.height())?)
}

/// The first row of each combination of the keys.
pub fn distinct(table: &Table, keys: &[Vector]) -> Result<Table> {
    table.take(Groups::by_appearance(keys, table.height())?.first_rows)
}

/// All combinations, the first column varying fastest.
pub fn grid(lists: &[(String, Vector)]) -> Result<Table> {
    let height = lists.iter().map(|(_, list)| list.len() as f64).product();
    let height = require_length(height, lists.len(), "this grid")?;
    let mut columns = Vec::new();
    let mut run_length: usize = 1;
    for (name, list) in lists {
        let positions: Vec<u32> = (0..height)
            .map(|row| (row / run_length % list.len()) as u32)
            .collect();
        columns.push((name, list.pick(&Picks::List(&positions))));
        run_length = run_length.saturating_mul(list.len());
    }
    Table::with_height(height, columns)
}
