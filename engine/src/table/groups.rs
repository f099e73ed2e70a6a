//! Rows grouped by the values of some keys.

use super::order::{FEWEST_ROWS_FOR_THREADS, key_columns, order_by};
use super::vector::Vector;
use crate::error::Result;
use crate::numeric::columns::Picks;
use polars::prelude::{
    ChunkAgg, Column, DataFrame, DataType, GroupPositions, GroupsIndicator, GroupsType,
};
use std::ops::Range;

/// Missing is a key like any other.
pub struct Groups {
    /// Each row's group.
    pub of_row: Vec<u32>,
    /// Each group's first row.
    pub first_rows: Vec<u32>,
    /// All rows, group after group.
    rows: Vec<u32>,
    /// Where each group starts in `rows`, and where the last one ends.
    bounds: Vec<u32>,
}

impl Groups {
    /// Numbered in the sorted order of their keys.
    pub fn new(keys: &[Vector], height: usize) -> Result<Self> {
        let keys = key_columns(keys);
        let partition = partition(&keys, height)?;
        let first_rows = first_rows(&partition);
        let mut group_keys = Vec::new();
        for key in &keys {
            group_keys.push(key.take_slice(&first_rows)?);
        }
        let order = order_by(&group_keys, vec![false; keys.len()], first_rows.len())?;
        Ok(Self::numbered(&partition, &order, height))
    }

    /// Numbered in the order of their first rows.
    pub fn by_appearance(keys: &[Vector], height: usize) -> Result<Self> {
        Self::of_columns(&key_columns(keys), height)
    }

    /// As [`Groups::by_appearance`].
    pub(super) fn of_columns(keys: &[Column], height: usize) -> Result<Self> {
        let partition = partition(keys, height)?;
        let first_rows = first_rows(&partition);
        let mut order: Vec<u32> = (0..first_rows.len() as u32).collect();
        order.sort_unstable_by_key(|&part| first_rows[part as usize]);
        Ok(Self::numbered(&partition, &order, height))
    }

    fn numbered(partition: &GroupsType, order: &[u32], height: usize) -> Self {
        let mut groups = Self {
            of_row: vec![0; height],
            first_rows: Vec::with_capacity(order.len()),
            rows: Vec::with_capacity(height),
            bounds: Vec::with_capacity(order.len() + 1),
        };
        groups.bounds.push(0);
        for (group, &part) in order.iter().enumerate() {
            let start = groups.rows.len();
            match partition.get(part as usize) {
                GroupsIndicator::Idx((_, rows)) => groups.rows.extend_from_slice(rows),
                GroupsIndicator::Slice([first, size]) => groups.rows.extend(first..first + size),
            }
            for &row in &groups.rows[start..] {
                groups.of_row[row as usize] = group as u32;
            }
            groups.first_rows.push(groups.rows[start]);
            groups.bounds.push(groups.rows.len() as u32);
        }
        groups
    }

    pub fn count(&self) -> usize {
        self.first_rows.len()
    }

    /// All rows, group after group, and ascending within each.
    pub fn rows(&self) -> &[u32] {
        &self.rows
    }

    /// A group's place in [`Groups::rows`]. It is never empty.
    pub fn range(&self, group: usize) -> Range<usize> {
        self.bounds[group] as usize..self.bounds[group + 1] as usize
    }

    pub fn rows_of(&self, group: usize) -> &[u32] {
        &self.rows[self.range(group)]
    }

    /// Each group's rows.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        (0..self.count()).map(|group| self.rows_of(group))
    }

    /// A copy of each group's rows.
    pub fn members(&self) -> Vec<Vec<u32>> {
        self.iter().map(<[u32]>::to_vec).collect()
    }

    /// A key's value in each group.
    pub fn key(&self, key: &Vector) -> Vector {
        key.pick(&Picks::List(&self.first_rows))
    }
}

/// The groups in no particular order. Without keys, any rows are one group.
fn partition(keys: &[Column], height: usize) -> Result<GroupPositions> {
    if keys.is_empty() || height < 2 {
        let whole = Vec::from_iter((height > 0).then_some([0, height as u32]));
        return Ok(GroupsType::new_slice(whole, false, true).into_sliceable());
    }
    let frame = DataFrame::empty_with_height(height);
    let uses_threads = height >= FEWEST_ROWS_FOR_THREADS;
    let keys = packed(keys)?.map_or_else(|| keys.to_vec(), |key| vec![key]);
    let grouped = frame.group_by_with_series(keys, uses_threads, false)?;
    Ok(grouped.into_groups())
}

/// Several keys of whole numbers as the digits of one, if it can hold them. Polars compares several
/// keys as rows of bytes, which is slower.
fn packed(keys: &[Column]) -> Result<Option<Column>> {
    if keys.len() < 2 || !keys.iter().all(|key| key.dtype().is_integer()) {
        return Ok(None);
    }
    let mut numbers = vec![0; keys[0].len()];
    let mut place: u64 = 1;
    for key in keys {
        let key = key.strict_cast(&DataType::Int64)?;
        let key = key.i64()?;
        let (least, greatest) = key.min_max().unwrap_or_default();
        // The digit 0 is for a missing value.
        let base = greatest.abs_diff(least).checked_add(2);
        let Some(next_place) = base.and_then(|base| place.checked_mul(base)) else {
            return Ok(None);
        };
        for (number, value) in numbers.iter_mut().zip(key.iter()) {
            *number += place * value.map_or(0, |value| value.abs_diff(least) + 1);
        }
        place = next_place;
    }
    Ok(Some(Column::new("packed".into(), numbers)))
}

fn first_rows(partition: &GroupsType) -> Vec<u32> {
    partition.iter().map(|part| part.first()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zeros_are_one_group_and_missing_comes_last() {
        let key = Vector::numbers([f64::NAN, 0.0, 2.0, -0.0, -1.0, -f64::NAN]);
        for keys in [vec![key.clone()], vec![key.clone(), key]] {
            let groups = Groups::new(&keys, 6).unwrap();
            assert_eq!(groups.of_row, [3, 1, 2, 1, 0, 3]);
            assert_eq!(groups.first_rows, [4, 1, 2, 0]);
            assert_eq!(groups.rows(), [4, 1, 3, 2, 0, 5]);
            assert_eq!(groups.range(1), 1..3);
        }
    }

    #[test]
    fn whole_numbers_are_told_apart_past_the_reach_of_a_float() {
        let key = Vector::wholes([i64::MAX, i64::MAX - 1, i64::MAX].map(Some));
        assert_eq!(Groups::new(&[key], 3).unwrap().of_row, [1, 0, 1]);
    }

    #[test]
    fn several_whole_keys_are_told_apart_whatever_their_range() {
        for far in [9, i64::MAX] {
            let first = Vector::wholes([Some(-3), None, Some(far), Some(-3), Some(-3), None]);
            let second = Vector::wholes([Some(1), Some(1), None, Some(1), None, Some(1)]);
            let groups = Groups::new(&[first, second], 6).unwrap();
            assert_eq!(groups.of_row, [0, 3, 2, 0, 1, 3]);
        }
    }

    #[test]
    fn without_keys_any_rows_are_one_group() {
        assert_eq!(Groups::new(&[], 2).unwrap().members(), [[0, 1]]);
        assert_eq!(Groups::new(&[], 0).unwrap().count(), 0);
    }
}
