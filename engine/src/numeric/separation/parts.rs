//! Rows that share no coordinate are separable independently, as those of different levels mostly are.

use crate::context::require_memory;
use crate::error::Result;
use crate::numeric::levels::DisjointSets;
use crate::numeric::matrix::Matrix;
use crate::numeric::sparse::SparseVector;
use std::collections::{BTreeMap, BTreeSet};

/// The given rows in sets that no coordinate links. Rows of zeros are in none.
pub fn unlinked(rows: &[SparseVector], among: &[usize], dimension: usize) -> Vec<Vec<usize>> {
    let first_of = |row: usize| rows[row].entries().next().map(|entry| entry.0 as u32);
    let mut sets = DisjointSets::new(dimension);
    for &row in among {
        for (coordinate, _) in rows[row].entries() {
            sets.merge(first_of(row).unwrap_or_default(), coordinate as u32);
        }
    }
    let mut parts: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
    for &row in among {
        if let Some(first) = first_of(row) {
            parts.entry(sets.find(first)).or_default().push(row);
        }
    }
    parts.into_values().collect()
}

/// Without the coordinates that most rows have. Those of a baseline level link all the other levels.
/// `None` if there is no such coordinate.
pub fn without_common_coordinates(
    rows: &[SparseVector],
    dimension: usize,
) -> Option<Vec<SparseVector>> {
    let mut counts = vec![0; dimension];
    for (coordinate, _) in rows.iter().flat_map(SparseVector::entries) {
        counts[coordinate] += 1;
    }
    let is_rare = |coordinate: usize| 2 * counts[coordinate] <= rows.len();
    let simpler = rows.iter().map(|row| row.only(is_rare));
    (!(0..dimension).all(is_rare)).then(|| simpler.collect())
}

/// A column for each row of the part, in the coordinates that any of them has.
pub fn written_out(rows: &[SparseVector], part: &[usize]) -> Result<Matrix> {
    let entries = part.iter().flat_map(|&row| rows[row].entries());
    let coordinates = Vec::from_iter(BTreeSet::from_iter(entries.map(|entry| entry.0)));
    require_room(part.len(), coordinates.len())?;
    let mut columns = Matrix::zeros(coordinates.len(), part.len());
    for (column, &row) in part.iter().enumerate() {
        for (coordinate, value) in rows[row].entries() {
            columns[(coordinates.partition_point(|&it| it < coordinate), column)] = value;
        }
    }
    Ok(columns)
}

pub fn require_room(rows: usize, coordinates: usize) -> Result<()> {
    let numbers = 2.0 * rows as f64 * coordinates as f64;
    require_memory(numbers, "the test for separation")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_come_apart_once_the_coordinate_of_all_is_left_out() {
        let rows = [[1., 2., 0.], [1., 0., 3.], [1., 4., 0.], [1., 0., 0.]];
        let rows = rows.map(|row| SparseVector::of_dense(&row));
        let all = [0, 1, 2, 3];
        assert_eq!(unlinked(&rows, &all, 3), [all]);
        let rare = without_common_coordinates(&rows, 3).unwrap();
        assert_eq!(unlinked(&rare, &all, 3), [vec![0, 2], vec![1]]);
        assert_eq!(written_out(&rare, &[0, 2]).unwrap().as_slice(), [2., 4.]);
    }
}
