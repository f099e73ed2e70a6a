//! Rows grouped by the values of some keys.

use super::order::order_by;
use super::vector::{Vector, hash_key};
use crate::error::Result;
use crate::numeric::columns::Picks;
use foldhash::HashMap;

/// Groups are numbered in the sorted order of their keys; missing is a key like any other.
pub struct Groups {
    /// Each row's group.
    pub of_row: Vec<u32>,
    /// Each group's first row.
    pub first_rows: Vec<u32>,
}

impl Groups {
    pub fn new(keys: &[Vector], height: usize) -> Result<Self> {
        let mut groups = Self {
            of_row: vec![0; height],
            first_rows: if height == 0 { Vec::new() } else { vec![0] },
        };
        for key in keys {
            groups.split_by(key);
        }
        groups.sort_by(keys)?;
        Ok(groups)
    }

    /// Splits every group by one more key, and numbers the parts in order of appearance.
    fn split_by(&mut self, key: &Vector) {
        let mut parts: HashMap<(u32, u64), u32> = HashMap::default();
        self.first_rows.clear();
        for (row, (group, &value)) in self.of_row.iter_mut().zip(key.values()).enumerate() {
            let unused = self.first_rows.len() as u32;
            *group = *parts.entry((*group, hash_key(value))).or_insert(unused);
            if *group == unused {
                self.first_rows.push(row as u32);
            }
        }
    }

    fn sort_by(&mut self, keys: &[Vector]) -> Result<()> {
        let group_keys: Vec<Vector> = keys.iter().map(|key| self.key(key)).collect();
        let order = order_by(&group_keys, self.count())?;
        let mut rank_of = vec![0; order.len()];
        for (rank, &group) in order.iter().enumerate() {
            rank_of[group as usize] = rank as u32;
        }
        for group in &mut self.of_row {
            *group = rank_of[*group as usize];
        }
        self.first_rows = order
            .iter()
            .map(|&group| self.first_rows[group as usize])
            .collect();
        Ok(())
    }

    pub fn count(&self) -> usize {
        self.first_rows.len()
    }

    /// Each group's rows.
    pub fn members(&self) -> Vec<Vec<u32>> {
        let mut members = vec![Vec::new(); self.count()];
        for (row, &group) in self.of_row.iter().enumerate() {
            members[group as usize].push(row as u32);
        }
        members
    }

    /// A key's value in each group.
    pub fn key(&self, key: &Vector) -> Vector {
        key.pick(&Picks::List(&self.first_rows))
    }
}
