//! The verbs that rearrange or combine tables.

use super::frame::Table;
use super::groups::Groups;
use super::order::order_by;
use super::vector::Vector;
use crate::context::require_length;
use crate::error::Result;
use crate::syntax::name_as_typed;
use foldhash::HashSet;

pub fn filter(table: &Table, keep: impl Fn(usize) -> bool) -> Result<Table> {
    let rows = (0..table.height() as u32).filter(|&row| keep(row as usize));
    table.take(rows.collect())
}

/// Each key comes with whether it descends. Missing values go last either way.
pub fn sort(table: &Table, keys: &[(Vector, bool)]) -> Result<Table> {
    let mut ascending_keys = Vec::new();
    for (key, descends) in keys {
        ascending_keys.push(if *descends {
            Vector::numbers(key.values().iter().map(|value| -value))
        } else {
            key.clone()
        });
    }
    table.take(order_by(&ascending_keys, table.height())?)
}

/// The first row of each combination of the keys.
pub fn distinct(table: &Table, keys: &[Vector]) -> Result<Table> {
    let mut rows = Groups::new(keys, table.height())?.first_rows;
    rows.sort_unstable();
    table.take(rows)
}

/// One table under another, matched by column name. A column that a table lacks is missing in its
/// rows.
pub fn stack(tables: &[Table]) -> Result<Table> {
    let Some(first) = tables.first() else {
        return Ok(Table::empty(0).named("table"));
    };
    let mut names = Vec::new();
    let mut name_set = HashSet::default();
    for table in tables {
        for name in table.names() {
            if !is_respelling(name, table, first) && !name_set.contains(name) {
                name_set.insert(name);
                names.push(name);
            }
        }
    }
    let height = tables.iter().map(|table| table.height() as f64).sum();
    let height = require_length(height, names.len(), "this table")?;
    let mut columns = Vec::new();
    for name in names {
        columns.push((name, stacked_column(tables, name, &name_set)?));
    }
    Ok(Table::with_height(height, columns)?.derived_from(first))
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

pub struct Joined {
    pub table: Table,
    /// Rows of the left table that found no match.
    pub unmatched: Vec<usize>,
    /// Rows of the left table that found several.
    pub repeated: Vec<usize>,
}

/// Keeps the left table's order. A missing key matches nothing.
pub fn join(left: &Table, right: &Table, on: &[String], keep_unmatched: bool) -> Result<Joined> {
    let matches = Matches::find(left, right, on)?;
    let match_counts = (0..left.height()).map(|row| matches.of(row).len());
    let height = match_counts.map(|count| count.max(1) as f64).sum();
    require_length(height, left.width() + right.width(), "the joined table")?;

    let mut left_rows = Vec::new();
    let mut right_rows = Vec::new();
    let mut unmatched = Vec::new();
    let mut repeated = Vec::new();
    for row in 0..left.height() {
        let partners = matches.of(row);
        for &partner in partners {
            left_rows.push(row as u32);
            right_rows.push(Some(partner));
        }
        if partners.len() > 1 {
            repeated.push(row);
        } else if partners.is_empty() {
            unmatched.push(row);
            if keep_unmatched {
                left_rows.push(row as u32);
                right_rows.push(None);
            }
        }
    }

    let mut columns = Vec::new();
    for (name, column) in left.take(left_rows)?.columns() {
        columns.push((name.to_owned(), column));
    }
    for (name, column) in right.columns() {
        let is_key = on.iter().any(|key| right.resolve(key) == Some(name));
        if !is_key {
            columns.push((name.to_owned(), gather_or_missing(&column, &right_rows)));
        }
    }
    Ok(Joined {
        table: Table::with_unique_names(columns)?.derived_from(left),
        unmatched,
        repeated,
    })
}

/// Which rows of the right table have the keys of each row of the left one.
struct Matches {
    /// Of the left table's rows, followed by the right one's.
    groups: Groups,
    right_rows_of_group: Vec<Vec<usize>>,
}

impl Matches {
    fn find(left: &Table, right: &Table, on: &[String]) -> Result<Self> {
        let mut keys = Vec::new();
        for name in on {
            let key = Vector::concat(&[left.require(name)?, right.require(name)?])
                .map_err(|error| error.within(format!("in the key {}", name_as_typed(name))))?;
            keys.push(key);
        }
        let groups = Groups::new(&keys, left.height() + right.height())?;
        let mut right_rows_of_group = vec![Vec::new(); groups.count()];
        for row in 0..right.height() {
            let position = left.height() + row;
            if keys.iter().all(|key| !key.values()[position].is_nan()) {
                right_rows_of_group[groups.of_row[position] as usize].push(row);
            }
        }
        Ok(Self {
            groups,
            right_rows_of_group,
        })
    }

    fn of(&self, left_row: usize) -> &[usize] {
        &self.right_rows_of_group[self.groups.of_row[left_row] as usize]
    }
}

fn gather_or_missing(column: &Vector, rows: &[Option<usize>]) -> Vector {
    let values = rows
        .iter()
        .map(|row| row.map_or(f64::NAN, |row| column.values()[row]));
    column.with_values(values.collect())
}

/// All combinations, the first column varying fastest.
pub fn grid(lists: &[(String, Vector)]) -> Result<Table> {
    let height = lists.iter().map(|(_, list)| list.len() as f64).product();
    let height = require_length(height, lists.len(), "this grid")?;
    let mut columns = Vec::new();
    let mut run_length: usize = 1;
    for (name, list) in lists {
        let values = (0..height).map(|row| list.values()[row / run_length % list.len()]);
        columns.push((name, list.with_values(values.collect())));
        run_length = run_length.saturating_mul(list.len());
    }
    Table::with_height(height, columns)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keys() -> Table {
        Table::new([("key", Vector::texts(["b", "a"]))]).unwrap()
    }

    /// What each verb makes of a table that has a column `key`.
    fn results_of_verbs(table: &Table) -> Vec<Table> {
        let key = table.require("key").unwrap();
        let joined = join(table, &keys(), &["key".into()], true).unwrap();
        vec![
            filter(table, |row| row == 0).unwrap(),
            sort(table, &[(key.clone(), true)]).unwrap(),
            distinct(table, std::slice::from_ref(&key)).unwrap(),
            stack(&[table.clone(), keys()]).unwrap(),
            table.with_column("copy", key).unwrap(),
            joined.table,
        ]
    }

    #[test]
    fn model_output_stays_marked() {
        let fitted = Vector::numbers([1.0, 2.0]).model_output(true);
        let table = keys().with_column("fitted", fitted).unwrap();
        let mut results = results_of_verbs(&table);
        results.push(stack(&[keys(), table.clone()]).unwrap());
        results.push(join(&keys(), &table, &["key".into()], true).unwrap().table);
        for result in results {
            assert!(result.require("fitted").unwrap().is_model_output);
            assert!(!result.require("key").unwrap().is_model_output);
        }
    }

    #[test]
    fn a_simulated_table_stays_simulated() {
        for result in results_of_verbs(&keys().simulated(true)) {
            assert_eq!(&*result.renamed("t").name, "t (simulated)");
        }
        for result in results_of_verbs(&keys().named("not (simulated)")) {
            assert_eq!(&*result.renamed("t").name, "t");
        }
    }
}
