//! The verbs that rearrange or combine tables.

use super::frame::order_by;
use super::groups::Groups;
use super::{Table, Vector};
use crate::context::require_length;
use crate::error::Result;
use crate::syntax::name_as_typed;
use foldhash::HashSet;

pub fn filter(table: &Table, keep: impl Fn(usize) -> bool) -> Result<Table> {
    table.take(
        (0..table.height() as u32)
            .filter(|&row| keep(row as usize))
            .collect(),
    )
}

/// Each key comes with whether it descends. Missing values go last either way.
pub fn sort(table: &Table, keys: &[(Vector, bool)]) -> Result<Table> {
    let signed = |(key, descending): &(Vector, bool)| {
        Vector::numbers(
            key.values()
                .iter()
                .map(|value| if *descending { -value } else { *value }),
        )
    };
    table.take(order_by(
        &keys.iter().map(signed).collect::<Vec<_>>(),
        table.height(),
    )?)
}

/// The first row of each combination of the keys.
pub fn distinct(table: &Table, keys: &[Vector]) -> Result<Table> {
    let mut rows = Groups::new(keys, table.height())?.first_rows;
    rows.sort_unstable();
    table.take(rows)
}

/// One table under another, matched by column name. A column that a table lacks is missing in its rows.
pub fn stack(tables: &[Table]) -> Result<Table> {
    let (mut names, mut seen): (Vec<&str>, HashSet<String>) = Default::default();
    for table in tables {
        let is_new = |name: &&str| {
            !tables[0]
                .resolve(name)
                .is_some_and(|own| own != *name && !table.has(own))
        };
        names.extend(
            table
                .names()
                .filter(is_new)
                .filter(|name| seen.insert((*name).to_owned())),
        );
    }
    let height = require_length(
        tables.iter().map(|table| table.height() as f64).sum(),
        names.len(),
        "this table",
    )?;
    let column = |name: &str| {
        let part = |table: &Table| match table
            .resolve(name)
            .filter(|own| *own == name || !seen.contains(*own))
        {
            Some(own) => table.require(own),
            None => Ok(Vector::numbers(vec![f64::NAN; table.height()])),
        };
        let parts = tables.iter().map(part).collect::<Result<Vec<_>>>()?;
        Vector::concat(&parts).map_err(|error| error.within(format!("in {}", name_as_typed(name))))
    };
    let columns = names
        .iter()
        .map(|name| Ok((*name, column(name)?)))
        .collect::<Result<Vec<_>>>()?;
    Ok(Table::with_height(height, columns)?
        .named(tables.first().map_or("table", |table| &table.name)))
}

pub struct Joined {
    pub table: Table,
    /// Rows of the left table that found no match, and those that found several.
    pub unmatched: Vec<usize>,
    pub repeated: Vec<usize>,
}

/// Keeps the left table's order. A missing key matches nothing.
pub fn join(left: &Table, right: &Table, on: &[String], keep_unmatched: bool) -> Result<Joined> {
    let key = |name: &String| {
        Vector::concat(&[left.require(name)?, right.require(name)?])
            .map_err(|error| error.within(format!("in the key {}", name_as_typed(name))))
    };
    let keys = on.iter().map(key).collect::<Result<Vec<_>>>()?;
    let groups = Groups::new(&keys, left.height() + right.height())?;
    let mut partners = vec![Vec::new(); groups.count()];
    for (row, at) in (left.height()..groups.of_row.len()).enumerate() {
        if keys.iter().all(|key| !key.values()[at].is_nan()) {
            partners[groups.of_row[at] as usize].push(row);
        }
    }
    let partners_of = |row: usize| &partners[groups.of_row[row] as usize];
    let height = (0..left.height())
        .map(|row| partners_of(row).len().max(1) as f64)
        .sum();
    require_length(height, left.width() + right.width(), "the joined table")?;
    let (mut left_rows, mut right_rows) = (Vec::new(), Vec::new());
    for row in 0..left.height() {
        right_rows.extend(partners_of(row).iter().copied().map(Some));
        if partners_of(row).is_empty() && keep_unmatched {
            right_rows.push(None);
        }
        left_rows.resize(right_rows.len(), row as u32);
    }
    let taken = left.take(left_rows)?;
    let added = right
        .columns()
        .filter(|(name, _)| !on.iter().any(|key| right.resolve(key) == Some(name)));
    let added = added.map(|(name, column)| {
        let values = right_rows
            .iter()
            .map(|row| row.map_or(f64::NAN, |row| column.values()[row]));
        (name, column.with_values(values.collect()))
    });
    let columns = taken
        .columns()
        .chain(added)
        .map(|(name, column)| (name.to_owned(), column))
        .collect();
    let rows_where = |test: fn(usize) -> bool| {
        (0..left.height())
            .filter(|&row| test(partners_of(row).len()))
            .collect()
    };
    Ok(Joined {
        table: Table::with_unique_names(columns)?.named(&left.name),
        unmatched: rows_where(|count| count == 0),
        repeated: rows_where(|count| count > 1),
    })
}

/// All combinations, the first column varying fastest.
pub fn grid(columns: &[(String, Vector)]) -> Result<Table> {
    let height = require_length(
        columns
            .iter()
            .map(|(_, values)| values.len() as f64)
            .product(),
        columns.len(),
        "this grid",
    )?;
    let mut run = 1;
    Table::with_height(
        height,
        columns.iter().map(|(name, column)| {
            let values = (0..height)
                .map(|row| column.values()[row / run % column.len()])
                .collect();
            run = run.saturating_mul(column.len());
            (name, column.with_values(values))
        }),
    )
}
