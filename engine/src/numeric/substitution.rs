//! Forward substitution for many right-hand sides at once, so that a large triangle is read once for
//! them all.

use super::kernels::{TILE_COLUMNS, TILE_ROWS};
use super::real::Real;
use std::array::from_fn;

/// So many sides of a few thousand entries stay in the second-level cache.
pub const SIDES_AT_ONCE: usize = 8 * TILE_COLUMNS;

/// Turns each side g into the w of Rᵀw = g. `triangle` has R's columns, each cut at the diagonal.
/// The sides are as long as it is wide, and zero before `start`.
pub fn substitute<T: Real>(triangle: &[&[T]], start: usize, sides: &mut [Vec<T>]) {
    for first in (start..triangle.len()).step_by(TILE_ROWS) {
        let columns = &triangle[first..triangle.len().min(first + TILE_ROWS)];
        // A tile that overhangs the edge repeats the last column, and those sums are not used.
        let left = from_fn(|a| &columns[a.min(columns.len() - 1)][start..first]);
        for some in sides.chunks_mut(TILE_COLUMNS) {
            let right = from_fn(|b| &some[b.min(some.len() - 1)][start..first]);
            let known = T::dots(left, right);
            for (b, side) in some.iter_mut().enumerate() {
                for (a, column) in columns.iter().enumerate() {
                    let at = first + a;
                    let within = T::dot(&column[first..at], &side[first..at]);
                    side[at] = (side[at] - known[a][b] - within) / column[at];
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::kernels::dot;

    #[test]
    fn every_side_is_solved_whatever_the_overhang() {
        let entry = |row: usize, column: usize| ((row + 2 * column) % 5) as f64;
        let column = |j: usize| Vec::from_iter((0..j).map(|i| entry(i, j)).chain([2.0]));
        let columns: Vec<Vec<f64>> = (0..15).map(column).collect();
        let triangle: Vec<&[f64]> = columns.iter().map(Vec::as_slice).collect();
        let solution = |j: usize| Vec::from_iter((0..15).map(|i| f64::from(i > 0) * entry(j, i)));
        let solutions: Vec<Vec<f64>> = (0..4).map(solution).collect();
        let side = |w: &Vec<f64>| Vec::from_iter(triangle.iter().map(|column| dot(column, w)));
        let mut sides: Vec<Vec<f64>> = solutions.iter().map(side).collect();
        substitute(&triangle, 1, &mut sides);
        assert_eq!(sides, solutions);
    }
}
