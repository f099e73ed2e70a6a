//! One table under another.

use crate::context::require_length;
use crate::error::Result;
use crate::syntax::name_as_typed;
use crate::table::frame::Table;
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
    if tables[1..]
        .iter()
        .all(|table| has_same_schema(table, first))
    {
        return stack_frames(tables);
    }
    let mut columns = Vec::new();
    for name in names {
        columns.push((name, stacked_column(tables, name, &name_set)?));
    }
    Ok(Table::with_height(height, columns)?.derived_from(first))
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

fn stacked_column(tables: &[Table], name: &str, all_names: &HashSet<&str>) -> Result<Vector> {
    let mut parts = Vec::new();
    for table in tables {
        parts.push(match table.resolve(name) {
            // Another spelling serves, unless it is a column of the result in its own right.
            Some(found) if found == name || !all_names.contains(found) => table.require(found)?,
            _ => Vector::numbers(vec![f64::NAN; table.height()]),
        });
    }
    Vector::concat(&parts).map_err(|error| error.within(format!("in {}", name_as_typed(name))))
}
