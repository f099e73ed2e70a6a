//! A table's rows in groups: how a group is named, taken out, and put back with the others.

use crate::context::Context;
use crate::error::{Error, Result};
use crate::numeric::columns::Picks;
use crate::table::groups::Groups;
use crate::table::{Table, Type, Vector};

pub struct Grouping {
    pub groups: Groups,
    /// Each key's label, and its value in each group.
    pub keys: Vec<(String, Vector)>,
}

impl Grouping {
    /// The keys have a value for each row.
    pub fn new(keys: Vec<(String, Vector)>, height: usize) -> Result<Self> {
        let (labels, columns): (Vec<String>, Vec<Vector>) = keys.into_iter().unzip();
        let groups = Groups::new(&columns, height)?;
        let values = columns.iter().map(|column| groups.key(column));
        let keys = labels.into_iter().zip(values).collect();
        Ok(Self { groups, keys })
    }

    /// `region = "north", year = 2020`.
    pub fn label(&self, group: usize) -> String {
        let spell = |(name, key): &(String, Vector)| key.key_label(name, group);
        self.keys.iter().map(spell).collect::<Vec<_>>().join(", ")
    }

    pub fn blame(&self, group: usize, error: Error) -> Error {
        error.within(format!("in the group {}", self.label(group)))
    }

    /// Runs `work` on each group, and names the one in which it fails.
    pub fn try_each<T>(
        &self,
        context: &Context,
        mut work: impl FnMut(usize) -> Result<T>,
    ) -> Result<Vec<T>> {
        let task = context.start("working through groups", self.groups.count());
        let mut results = Vec::with_capacity(self.groups.count());
        for group in 0..self.groups.count() {
            results.push(work(group).map_err(|error| self.blame(group, error))?);
            task.step()?;
        }
        Ok(results)
    }

    /// A group's part of a vector that has a value for each row.
    pub fn part(&self, column: &Vector, group: usize) -> Vector {
        let rows = Picks::List(self.groups.rows_of(group));
        column.pick(&rows).without_spare_text()
    }

    /// Gives the maker of each group's own table.
    pub fn tables_of<'a>(&'a self, table: &'a Table) -> impl Fn(usize) -> Result<Table> + 'a {
        let varied = table
            .columns()
            .filter(|(_, column)| column.column_type() == Type::Text && column.has_many_levels());
        let varied: Vec<(&str, Vector)> = varied.collect();
        move |group| {
            let mut own = table.take(self.groups.rows_of(group).to_vec())?;
            for (name, column) in &varied {
                own = own.with_column(name, self.part(column, group))?;
            }
            Ok(own)
        }
    }

    /// One value for each row, in the table's order. Each group gives a single value, or one for
    /// each of its rows.
    pub fn join_columns(&self, parts: &[Vector]) -> Result<Vector> {
        let mut positions = vec![0; self.groups.of_row.len()];
        let mut start = 0;
        for (part, rows) in parts.iter().zip(self.groups.iter()) {
            for (offset, &row) in rows.iter().enumerate() {
                positions[row as usize] = (start + offset.min(part.len() - 1)) as u32;
            }
            start += part.len();
        }
        Ok(self.concat(parts)?.pick(&Picks::List(&positions)))
    }

    /// The groups' results, end to end.
    pub fn concat(&self, parts: &[Vector]) -> Result<Vector> {
        Vector::concat(parts).map_err(|error| self.blame_types(parts, error))
    }

    fn blame_types(&self, parts: &[Vector], error: Error) -> Error {
        let Some(clash) = Vector::first_clash(parts) else {
            return error;
        };
        let labels = clash.map(|group| self.label(group));
        error.within(format!("in the groups {} and {}", labels[0], labels[1]))
    }
}
