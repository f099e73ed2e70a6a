//! One table under another.

use crate::context::require_length;
use crate::error::{Error, Result};
use crate::syntax::name_as_typed;
use crate::table::column::SharedColumn;
use crate::table::frame::Table;
use crate::table::pieces::are_of_like_size;
use crate::table::types::Type;
use crate::table::vector::Vector;
use foldhash::HashSet;

/// Columns are matched by name. One that a table lacks is missing in its rows.
pub fn stack(tables: &[Table]) -> Result<Table> {
    let Some(first) = tables.first() else {
        return Ok(Table::empty(0).named("table"));
    };
    let mut names = Vec::new();
    let mut name_set = HashSet::default();
    for table in tables {
        for name in table.names() {
            if !is_respelling(name, table, first) && name_set.insert(name) {
                names.push(name);
            }
        }
    }
    let height = tables.iter().map(|table| table.height() as f64).sum();
    let height = require_length(height, names.len(), "this table")?;
    let tallest = tables.iter().map(Table::height).max().unwrap_or(0);
    // polars copies every row, which is too much where a few are added to many.
    if are_of_like_size(tallest, height - tallest)
        && tables[1..].iter().all(|it| has_same_schema(it, first))
    {
        return stack_frames(tables);
    }
    let stack_column = |name: &&str| stacked_column(tables, name, &name_set);
    let columns = names.iter().map(stack_column).collect::<Result<_>>()?;
    Ok(Table::of_shared(height, &names, columns).derived_from(first))
}

/// Polars stacks only what has the same names and types. Anything else is brought to one type.
fn has_same_schema(a: &Table, b: &Table) -> bool {
    let agree = |((_, a), (_, b)): ((&str, Vector), (&str, Vector))| {
        a.column_type() == b.column_type() && (a.column_type() == Type::Text || a.kind == b.kind)
    };
    a.width() > 0 && a.names().eq(b.names()) && a.columns().zip(b.columns()).all(agree)
}

fn stack_frames(tables: &[Table]) -> Result<Table> {
    let mut frame = tables[0].frame().clone();
    for table in &tables[1..] {
        frame.vstack_mut(table.frame())?;
    }
    frame.rechunk_mut();
    Table::from_polars(frame, &Vec::from_iter(tables))
}

/// Whether a column of `table` stands for one of `first` whose name differs in letter case.
fn is_respelling(name: &str, table: &Table, first: &Table) -> bool {
    first
        .resolve(name)
        .is_some_and(|original| original != name && !table.has(original))
}

fn stacked_column(tables: &[Table], name: &str, all_names: &HashSet<&str>) -> Result<SharedColumn> {
    let part_of = |table: &Table| {
        // Another spelling serves, unless it is a column of the result in its own right.
        let found = table.resolve(name);
        let found = found.filter(|found| *found == name || !all_names.contains(found));
        let missing = || SharedColumn::of_vector(Vector::numbers(vec![f64::NAN; table.height()]));
        let column = found.and_then(|found| table.shared(found));
        column.cloned().unwrap_or_else(missing)
    };
    let parts: Vec<SharedColumn> = tables.iter().map(part_of).collect();
    if let Some(column) = SharedColumn::stacked(&parts) {
        return Ok(column);
    }
    let vectors: Vec<Vector> = parts.iter().map(SharedColumn::view).collect();
    let place = |error: Error| error.within(format!("in {}", name_as_typed(name)));
    Ok(SharedColumn::of_vector(
        Vector::concat(&vectors).map_err(place)?,
    ))
}
