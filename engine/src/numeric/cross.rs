//! The symmetric matrix of cross-products.
//!
//! No row is at two levels of a factor, so the levels' block is diagonal. A wide one is held as
//! such, and the matrix then grows with the number of levels and not with its square.

use super::kernels::{all_finite, dot, vectorised};
use super::matrix::{Matrix, column_of};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::ops::{AddAssign, Index, Range};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cross {
    /// The slots of the diagonal block, if there is one.
    levels: Range<usize>,
    /// Its diagonal.
    squares: Vec<f64>,
    /// A row for every slot, and a column for each that is not a level.
    border: Matrix,
}

impl Cross {
    pub fn zeros(size: usize, levels: Range<usize>) -> Self {
        Self {
            squares: vec![0.0; levels.len()],
            border: Matrix::zeros(size, size - levels.len()),
            levels,
        }
    }

    pub fn levels(&self) -> Range<usize> {
        self.levels.clone()
    }

    pub fn size(&self) -> usize {
        self.border.nrows()
    }

    /// The number of slots that are not levels.
    pub fn border_width(&self) -> usize {
        self.border.ncols()
    }

    /// Those slots, in order.
    fn border_slots(&self) -> impl Iterator<Item = usize> + use<> {
        (0..self.levels.start).chain(self.levels.end..self.size())
    }

    /// Each pair of slots whose product can be other than zero, once.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        let partners = |b: usize| {
            let earlier = self.border_slots().take_while(move |&a| a <= b);
            earlier.chain(self.levels()).map(move |a| (a, b))
        };
        let squares = self.levels().map(|level| (level, level));
        self.border_slots().flat_map(partners).chain(squares)
    }

    /// `None` for a level.
    #[inline]
    fn column_for(&self, slot: usize) -> Option<usize> {
        match slot {
            _ if slot >= self.levels.end => Some(slot - self.levels.len()),
            _ => (slot < self.levels.start).then_some(slot),
        }
    }

    /// Of one of [`Self::pairs`], in either order.
    #[inline]
    pub fn set(&mut self, a: usize, b: usize, value: f64) {
        let columns = (self.column_for(a), self.column_for(b));
        if let Some(column) = columns.0 {
            self.border[(b, column)] = value;
        }
        if let Some(column) = columns.1 {
            self.border[(a, column)] = value;
        }
        if columns == (None, None) {
            self.squares[a - self.levels.start] = value;
        }
    }

    /// Likewise.
    #[inline]
    pub fn add_at(&mut self, a: usize, b: usize, value: f64) {
        self.set(a, b, self[(a, b)] + value);
    }

    /// The products after adding `moves` to the slots, of which the first is the constant. No level
    /// may move.
    pub fn moved(&self, moves: &[f64]) -> Self {
        let sums = self.border.column(0);
        let mut moved = self.clone();
        for (mut column, b) in moved.border.column_iter_mut().zip(self.border_slots()) {
            for (a, product) in column.iter_mut().enumerate() {
                let mixed = moves[a] * sums[b] + moves[b] * sums[a];
                *product += mixed + moves[a] * moves[b] * sums[0];
            }
        }
        moved
    }

    /// Of only these slots, which ascend. The diagonal block stays one for those that are in it.
    pub fn restricted_to(&self, slots: &[usize]) -> Self {
        let position = |bound: usize| slots.partition_point(|&slot| slot < bound);
        let levels = position(self.levels.start)..position(self.levels.end);
        let mut part = Self::zeros(slots.len(), levels);
        for (a, b) in Vec::from_iter(part.pairs()) {
            part.set(a, b, self[(slots[a], slots[b])]);
        }
        part
    }

    pub fn is_finite(&self) -> bool {
        all_finite(self.border.as_slice()) && all_finite(&self.squares)
    }

    /// The sum of squares of this combination of the slots.
    pub fn quadratic_form(&self, weights: &[f64]) -> f64 {
        let of_levels = &weights[self.levels()];
        vectorised(
            #[inline(always)]
            || {
                let mut total = 0.0;
                for (index, slot) in self.border_slots().enumerate() {
                    if weights[slot] != 0.0 {
                        let column = column_of(&self.border, index);
                        let mirrored = dot(&column[self.levels()], of_levels);
                        total += weights[slot] * (dot(column, weights) + mirrored);
                    }
                }
                for (square, weight) in self.squares.iter().zip(of_levels) {
                    total += square * weight * weight;
                }
                total
            },
        )
    }

    /// With any diagonal block written out.
    pub fn matrix(&self) -> Cow<'_, Matrix> {
        if self.levels.is_empty() {
            return Cow::Borrowed(&self.border);
        }
        let size = self.size();
        Cow::Owned(Matrix::from_fn(size, size, |a, b| self[(a, b)]))
    }
}

impl From<Matrix> for Cross {
    fn from(symmetric: Matrix) -> Self {
        Self {
            levels: 0..0,
            squares: Vec::new(),
            border: symmetric,
        }
    }
}

impl Index<(usize, usize)> for Cross {
    type Output = f64;

    #[inline]
    fn index(&self, (a, b): (usize, usize)) -> &f64 {
        match (self.column_for(a), self.column_for(b)) {
            (_, Some(column)) => &self.border[(a, column)],
            (Some(column), None) => &self.border[(b, column)],
            (None, None) if a == b => &self.squares[a - self.levels.start],
            (None, None) => &0.0,
        }
    }
}

impl AddAssign<&Cross> for Cross {
    fn add_assign(&mut self, other: &Cross) {
        self.border += &other.border;
        for (square, other) in self.squares.iter_mut().zip(&other.squares) {
            *square += other;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A constant, two levels and a number.
    const ROWS: [[f64; 4]; 3] = [
        [1.0, 1.0, 0.0, 2.0],
        [1.0, 0.0, 1.0, 3.0],
        [1.0, 0.0, 1.0, 5.0],
    ];

    fn of_rows(rows: [[f64; 4]; 3], levels: Range<usize>) -> Cross {
        let mut cross = Cross::zeros(4, levels);
        for (a, b) in Vec::from_iter(cross.pairs()) {
            rows.iter()
                .for_each(|row| cross.add_at(a, b, row[a] * row[b]));
        }
        cross
    }

    #[test]
    fn a_diagonal_block_changes_no_product() {
        let (compact, full) = (of_rows(ROWS, 1..3), of_rows(ROWS, 0..0));
        assert_eq!((compact.border_width(), full.border_width()), (2, 4));
        assert_eq!(compact.matrix(), full.matrix());
        assert_eq!(compact[(3, 2)], 8.0);
        // The rows' values are 1, 1 and -1.
        assert_eq!(compact.quadratic_form(&[1.0, 2.0, 3.0, -1.0]), 3.0);
    }

    #[test]
    fn moving_a_column_gives_the_products_of_the_moved_rows() {
        let moved = of_rows(ROWS, 1..3).moved(&[0.0, 0.0, 0.0, 10.0]);
        let rows = ROWS.map(|[constant, a, b, x]| [constant, a, b, x + 10.0]);
        assert_eq!(moved.matrix(), of_rows(rows, 0..0).matrix());
    }
}
