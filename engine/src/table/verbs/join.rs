//! Two tables side by side, where their keys match.

use crate::context::require_length;
use crate::error::Result;
use crate::numeric::columns::Picks;
use crate::syntax::name_as_typed;
use crate::table::frame::Table;
use crate::table::groups::Groups;
use crate::table::order::key_column;
use crate::table::types::Type;
use crate::table::vector::Vector;
use crate::table::wholes::to_whole;
use polars::prelude::{Column, DataFrame, DataFrameJoinOps, IdxCa, IntoColumn, JoinArgs, JoinType};

/// What becomes of rows without a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JoinKind {
    /// The left table's are kept.
    Left,
    /// All are dropped.
    Inner,
    /// Both tables' are kept, and the right one's come last.
    Full,
    /// Nothing but the left table's are kept, with no further columns.
    Anti,
}

pub struct Joined {
    pub table: Table,
    /// Rows of the left table that found no match.
    pub unmatched: Vec<u32>,
    /// Rows of the left table that found several.
    pub repeated: Vec<u32>,
    /// Rows of the right table that a full join added for want of a match.
    pub added: Vec<u32>,
}

/// Keeps the left table's order. A missing key matches nothing.
pub fn join(left: &Table, right: &Table, on: &[String], kind: JoinKind) -> Result<Joined> {
    let partners = Partners::find(left, right, on)?;
    let rows_with = |is_wanted: fn(usize) -> bool| -> Vec<u32> {
        let rows = 0..left.height() as u32;
        rows.filter(|&row| is_wanted(partners.of(row).len()))
            .collect()
    };
    let unmatched = rows_with(|count| count == 0);
    if kind == JoinKind::Anti {
        return Ok(Joined {
            table: left.take(unmatched.clone())?,
            unmatched,
            repeated: Vec::new(),
            added: Vec::new(),
        });
    }
    let added = match kind {
        JoinKind::Full => partners.unclaimed(),
        _ => Vec::new(),
    };
    let width = left.width() + right.width();
    let sources = Sources::new(&partners, kind != JoinKind::Inner, &added, width)?;
    Ok(Joined {
        table: sources.gather(left, right, on)?,
        unmatched,
        repeated: rows_with(|count| count > 1),
        added,
    })
}

/// The rows of the right table that have the keys of each row of the left one.
///
/// Polars joins the left keys to the *distinct* right ones. That cannot multiply rows, so the size
/// of the result is known, and can be refused, before any of it is made.
struct Partners {
    right_groups: Groups,
    group_of_left_row: Vec<Option<u32>>,
}

impl Partners {
    fn find(left: &Table, right: &Table, on: &[String]) -> Result<Self> {
        let mut left_keys = Vec::new();
        let mut right_keys = Vec::new();
        for (index, name) in on.iter().enumerate() {
            let both = comparable(left.require(name)?, right.require(name)?)
                .map_err(|error| error.within(format!("in the key {}", name_as_typed(name))))?;
            let both = key_column(&index.to_string(), &both);
            left_keys.push(both.slice(0, left.height()));
            right_keys.push(both.slice(left.height() as i64, right.height()));
        }
        let right_groups = Groups::of_columns(&right_keys, right.height())?;
        let mut group_keys = Vec::new();
        for key in &right_keys {
            group_keys.push(key.take_slice(&right_groups.first_rows)?);
        }

        let names: Vec<_> = left_keys.iter().map(|key| key.name().clone()).collect();
        let rows = numbered(left_keys, "row", left.height())?;
        let groups = numbered(group_keys, "group", right_groups.count())?;
        let pairs = rows.join(
            &groups,
            &names,
            &names,
            JoinArgs::new(JoinType::Inner),
            None,
        )?;
        let matched_rows = pairs.column("row")?.u32()?.into_no_null_iter();
        let matched_groups = pairs.column("group")?.u32()?.into_no_null_iter();
        let mut group_of_left_row = vec![None; left.height()];
        for (row, group) in matched_rows.zip(matched_groups) {
            group_of_left_row[row as usize] = Some(group);
        }
        Ok(Self {
            right_groups,
            group_of_left_row,
        })
    }

    fn of(&self, left_row: u32) -> &[u32] {
        match self.group_of_left_row[left_row as usize] {
            Some(group) => self.right_groups.rows_of(group as usize),
            None => &[],
        }
    }

    /// The rows of the right table that are nobody's partner.
    fn unclaimed(&self) -> Vec<u32> {
        let mut is_claimed = vec![false; self.right_groups.count()];
        for &group in self.group_of_left_row.iter().flatten() {
            is_claimed[group as usize] = true;
        }
        let group_of_row = &self.right_groups.of_row;
        (0..group_of_row.len() as u32)
            .filter(|&row| !is_claimed[group_of_row[row as usize] as usize])
            .collect()
    }
}

/// The keys, and a column that counts their rows.
fn numbered(mut keys: Vec<Column>, name: &str, height: usize) -> Result<DataFrame> {
    keys.push(IdxCa::from_vec(name.into(), (0..height as u32).collect()).into_column());
    Ok(DataFrame::new(height, keys)?)
}

/// Both tables' keys end to end, in one type.
fn comparable(left: Vector, right: Vector) -> Result<Vector> {
    Vector::concat(&match (left.column_type(), right.column_type()) {
        // As floats, large whole numbers would match their neighbours.
        (Type::Whole, Type::Number) if !right.is_all_missing() => [left, wholes_among(&right)],
        (Type::Number, Type::Whole) if !left.is_all_missing() => [wholes_among(&left), right],
        _ => [left, right],
    })
}

/// Missing where a number is not whole, since it then matches no whole number.
fn wholes_among(numbers: &Vector) -> Vector {
    Vector::wholes(numbers.values().iter().copied().map(to_whole))
}

/// Where each row of the result comes from.
struct Sources {
    left_rows: Vec<Option<u32>>,
    right_rows: Vec<Option<u32>>,
}

impl Sources {
    fn new(
        partners: &Partners,
        keeps_unmatched: bool,
        added: &[u32],
        width: usize,
    ) -> Result<Self> {
        let left_rows = 0..partners.group_of_left_row.len() as u32;
        let copies = |row| partners.of(row).len().max(usize::from(keeps_unmatched)) as f64;
        let height = left_rows.clone().map(copies).sum::<f64>() + added.len() as f64;
        // The two lists of sources take the room of two more columns.
        let height = require_length(height, width + 2, "the joined table")?;
        let mut sources = Self {
            left_rows: Vec::with_capacity(height),
            right_rows: Vec::with_capacity(height),
        };
        for row in left_rows {
            for &partner in partners.of(row) {
                sources.push(Some(row), Some(partner));
            }
            if keeps_unmatched && partners.of(row).is_empty() {
                sources.push(Some(row), None);
            }
        }
        for &row in added {
            sources.push(None, Some(row));
        }
        Ok(sources)
    }

    fn push(&mut self, left_row: Option<u32>, right_row: Option<u32>) {
        self.left_rows.push(left_row);
        self.right_rows.push(right_row);
    }

    fn gather(&self, left: &Table, right: &Table, on: &[String]) -> Result<Table> {
        let has_added_rows = self.left_rows.last() == Some(&None);
        let mut columns = Vec::new();
        for (name, column) in left.columns() {
            let gathered = match key_for(name, left, on) {
                Some(key) if has_added_rows => self.merged(column, right.require(key)?)?,
                _ => column.pick_or_missing(&self.left_rows),
            };
            columns.push((name.to_owned(), gathered));
        }
        for (name, column) in right.columns() {
            if key_for(name, right, on).is_none() {
                columns.push((name.to_owned(), column.pick_or_missing(&self.right_rows)));
            }
        }
        Ok(Table::with_unique_names(columns)?.derived_from(left))
    }

    /// The left key where a row has one, and otherwise the right key.
    fn merged(&self, left_key: Vector, right_key: Vector) -> Result<Vector> {
        let offset = left_key.len() as u32;
        let rows = self.left_rows.iter().zip(&self.right_rows);
        let positions: Vec<u32> = rows
            .filter_map(|(left, right)| left.or(right.map(|row| offset + row)))
            .collect();
        Ok(Vector::concat(&[left_key, right_key])?.pick(&Picks::List(&positions)))
    }
}

/// The key that stands for this column of `table`, if one does.
fn key_for<'a>(name: &str, table: &Table, on: &'a [String]) -> Option<&'a String> {
    on.iter().find(|key| table.resolve(key) == Some(name))
}
