//! Rows grouped by the values of some keys.

use super::Vector;
use super::frame::order_by;
use crate::error::Result;
use crate::numeric::columns::Picks;
use foldhash::HashMap;

pub struct Groups {
    /// Each row's group. Groups are numbered in the sorted order of their keys; missing is a key like any other.
    pub of_row: Vec<u32>,
    pub first_rows: Vec<u32>,
}

impl Groups {
    pub fn new(keys: &[Vector], height: usize) -> Result<Self> {
        let mut of_row = vec![0u32; height];
        let mut first_rows: Vec<u32> = (0..height.min(1) as u32).collect();
        for key in keys {
            let mut seen: HashMap<(u32, u64), u32> = HashMap::default();
            first_rows.clear();
            for (row, (group, value)) in of_row.iter_mut().zip(key.values()).enumerate() {
                let bits = if value.is_nan() {
                    u64::MAX
                } else {
                    (value + 0.0).to_bits()
                };
                *group = *seen.entry((*group, bits)).or_insert_with(|| {
                    first_rows.push(row as u32);
                    first_rows.len() as u32 - 1
                });
            }
        }
        let distinct: Vec<Vector> = keys
            .iter()
            .map(|key| key.pick(&Picks::List(&first_rows)))
            .collect();
        let order = order_by(&distinct, first_rows.len())?;
        let mut rank_of = vec![0; order.len()];
        order
            .iter()
            .enumerate()
            .for_each(|(rank, &group)| rank_of[group as usize] = rank as u32);
        of_row
            .iter_mut()
            .for_each(|group| *group = rank_of[*group as usize]);
        Ok(Self {
            of_row,
            first_rows: order
                .iter()
                .map(|&group| first_rows[group as usize])
                .collect(),
        })
    }

    pub fn count(&self) -> usize {
        self.first_rows.len()
    }

    pub fn members(&self) -> Vec<Vec<u32>> {
        let mut members = vec![Vec::new(); self.count()];
        self.of_row
            .iter()
            .enumerate()
            .for_each(|(row, &group)| members[group as usize].push(row as u32));
        members
    }

    /// A key's value in each group.
    pub fn key(&self, key: &Vector) -> Vector {
        key.pick(&Picks::List(&self.first_rows))
    }
}
