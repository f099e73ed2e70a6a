//! From wide tables to long ones, and back.

use crate::context::{Context, MAX_COLUMNS, require_length};
use crate::error::{Error, Result};
use crate::numeric::columns::Picks;
use crate::syntax::name_as_typed;
use crate::table::frame::Table;
use crate::table::groups::Groups;
use crate::table::types::Type;
use crate::table::vector::Vector;
use crate::words::{counted, grouped, listed, quoted};
use foldhash::HashSet;

/// One row for each row and named column, row by row. `names` and `values` are the new columns.
pub fn longer(table: &Table, stacked: &[String], names: &str, values: &str) -> Result<Table> {
    let mut stacked_set = HashSet::default();
    let mut parts = Vec::new();
    for name in stacked {
        if !stacked_set.insert(name.as_str()) {
            refuse!("{} is named twice", name_as_typed(name); "name each column once");
        }
        parts.push(table.require(name)?);
    }
    let kept: Vec<(&str, Vector)> = table
        .columns()
        .filter(|(name, _)| !stacked_set.contains(name))
        .collect();
    require_free_names(&kept, names, values)?;
    let count = stacked.len();
    let height = table.height() as f64 * count as f64;
    // The values are held twice, first column by column.
    let height = require_length(height, kept.len() + 3, "the longer table")?;

    let end_to_end = Vector::concat(&parts).map_err(|error| mixed_types(stacked, &parts, error))?;
    let cells: Vec<u32> = (0..height)
        .map(|row| (row % count * table.height() + row / count) as u32)
        .collect();
    let codes = (0..height).map(|row| (row % count) as f64).collect();
    let source_rows: Vec<u32> = (0..height).map(|row| (row / count) as u32).collect();
    let mut columns = picked(&kept, &source_rows);
    columns.push((names.to_owned(), Vector::categories(stacked.into(), codes)));
    columns.push((values.to_owned(), end_to_end.pick(&Picks::List(&cells))));
    Ok(Table::with_height(height, columns)?.derived_from(table))
}

fn require_free_names(kept: &[(&str, Vector)], names: &str, values: &str) -> Result<()> {
    if names == values {
        refuse!("names= and values= are both {}", name_as_typed(names);
            "give the two new columns different names");
    }
    for (option, new) in [("names", names), ("values", values)] {
        if new.is_empty() {
            refuse!("{option}= is empty"; "give the new column a name");
        }
        if kept.iter().any(|(name, _)| *name == new) {
            refuse!("the table already has a column {}", name_as_typed(new);
                "choose another name for the new one: {option}=\"…\"");
        }
    }
    Ok(())
}

/// Names the first two columns whose types do not mix. `cause` stands if there are none.
fn mixed_types(names: &[String], columns: &[Vector], cause: Error) -> Error {
    let Some([first, other]) = Vector::first_clash(columns) else {
        return cause;
    };
    error!("{} ({}) and {} ({}) cannot share a column",
        name_as_typed(&names[first]), columns[first].column_type().name(),
        name_as_typed(&names[other]), columns[other].column_type().name();
        "leave one out, or convert it first with number(), text() or date()")
}

fn picked(columns: &[(&str, Vector)], rows: &[u32]) -> Vec<(String, Vector)> {
    let rows = Picks::List(rows);
    columns
        .iter()
        .map(|(name, column)| ((*name).to_owned(), column.pick(&rows)))
        .collect()
}

pub struct Widened {
    pub table: Table,
    /// The columns that tell its rows apart.
    pub key_names: Vec<String>,
    /// How many of the new cells had no row.
    pub absent: usize,
}

/// A column for each value of the column `names`, filled from the column `values`, and a row for
/// each combination of the others. Both come as they first appear, but a category keeps its order.
pub fn wider(table: &Table, names: &str, values: &str, context: &Context) -> Result<Widened> {
    if names == values {
        refuse!("names= and values= are both {}", name_as_typed(names);
            "take the new columns' names from one column, and their values from another");
    }
    let keys: Vec<(&str, Vector)> = table
        .columns()
        .filter(|(name, _)| *name != names && *name != values)
        .collect();
    let new = NewColumns::of(table, names, &keys)?;
    let key_values: Vec<Vector> = keys.iter().map(|(_, key)| key.clone()).collect();
    let new_rows = Groups::by_appearance(&key_values, table.height())?;
    let height = new_rows.count();
    let cells = height as f64 * new.names.len() as f64;
    let cells = require_length(cells, 1, "the wider table")?;

    let values = table.require(values)?;
    let mut columns = picked(&keys, &new_rows.first_rows);
    for (name, rows) in new.names.iter().zip(new.groups.iter()) {
        context.checkpoint()?;
        let mut sources = vec![None; height];
        for &row in rows {
            let new_row = new_rows.of_row[row as usize];
            if sources[new_row as usize].replace(row).is_some() {
                let shares_key = |&other: &u32| new_rows.of_row[other as usize] == new_row;
                let rivals: Vec<u32> = rows.iter().copied().filter(shares_key).collect();
                return Err(repeated_key(&keys, (names, &new.source), &rivals));
            }
        }
        columns.push((name.clone(), values.pick_or_missing(&sources)));
    }
    Ok(Widened {
        table: Table::with_height(height, columns)?.derived_from(table),
        key_names: keys.iter().map(|(name, _)| (*name).to_owned()).collect(),
        absent: cells - table.height(),
    })
}

/// The columns that `wider` makes.
struct NewColumns {
    /// The long table's column of their names.
    source: Vector,
    /// The long table's rows that go into each.
    groups: Groups,
    names: Vec<String>,
}

impl NewColumns {
    fn of(table: &Table, source_name: &str, keys: &[(&str, Vector)]) -> Result<Self> {
        let source = table.require(source_name)?;
        let typed = name_as_typed(source_name);
        let by = std::slice::from_ref(&source);
        let groups = match source.column_type() {
            Type::Category => Groups::new(by, table.height())?,
            _ => Groups::by_appearance(by, table.height())?,
        };
        if groups.count() > MAX_COLUMNS {
            refuse!("{typed} would give {}, and the limit is {}",
                counted(groups.count(), "column"), grouped(MAX_COLUMNS);
                "names= takes the column that has few different values");
        }
        let mut names = Vec::new();
        for rows in groups.iter() {
            let label = source.label(rows[0] as usize);
            let Some(name) = label.filter(|label| !label.is_empty()) else {
                refuse!("{typed} has no name for a column in {}, first in row {}",
                    counted(rows.len(), "row"), rows[0] + 1;
                    "drop those rows with dropna or filter, or give them a name with derive");
            };
            if keys.iter().any(|(key, _)| *key == name) {
                refuse!("{typed} holds {}, and the table already has a column of that name",
                    quoted(&name); "rename that column first");
            }
            names.push(name);
        }
        Ok(Self {
            source,
            groups,
            names,
        })
    }
}

/// `rows` all belong in one cell.
fn repeated_key(keys: &[(&str, Vector)], names: (&str, &Vector), rows: &[u32]) -> Error {
    let keys = keys.iter().map(|(name, key)| (*name, key));
    let spell =
        |(name, key): (&str, &Vector)| key.key_label(&name_as_typed(name), rows[0] as usize);
    let parts = keys.chain([names]).map(spell);
    error!("rows {} have the same key: {}", listed(rows.iter().map(|row| row + 1)), listed(parts);
        "keep one with distinct, combine them with summarize, or tell them apart with a further \
         column")
}
