//! The symmetric matrix of cross-products.
//!
//! Two levels of a factor have no product with each other. Those of a wide one are held as blocks,
//! and the matrix then grows with the number of levels and not with its square.

use super::kernels::{add_scaled, all_finite, dot, vectorised};
use super::level_blocks::{LevelBlocks, Place};
use super::matrix::{Matrix, column_of};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::ops::{AddAssign, Index};
use std::sync::Arc;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cross {
    levels: Arc<LevelBlocks>,
    /// Each level's block in turn, padded to the widest.
    within: Vec<f64>,
    /// A row for every slot, and a column for each of the border.
    border: Matrix,
}

impl Cross {
    pub fn zeros(size: usize, levels: Arc<LevelBlocks>) -> Self {
        Self {
            within: vec![0.0; levels.blocks().len() * levels.widest().pow(2)],
            border: Matrix::zeros(size, size - levels.slot_count()),
            levels,
        }
    }

    pub fn levels(&self) -> &Arc<LevelBlocks> {
        &self.levels
    }

    pub fn size(&self) -> usize {
        self.border.nrows()
    }

    pub fn border_width(&self) -> usize {
        self.border.ncols()
    }

    fn border_slots(&self) -> impl Iterator<Item = usize> + '_ {
        self.levels.border(self.size())
    }

    /// Each pair of slots whose product can be other than zero, once.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        let partners = move |b: usize| {
            let is_partner = move |&a: &usize| a <= b || self.levels.level_of(a).is_some();
            (0..self.size()).filter(is_partner).map(move |a| (a, b))
        };
        let of_border = self.border_slots().flat_map(partners);
        of_border.chain(self.pairs_within())
    }

    /// Those that lie in a block.
    fn pairs_within(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        self.levels.blocks().iter().flat_map(|block| {
            let partners = move |at: usize| block[..=at].iter().map(move |&a| (a, block[at]));
            (0..block.len()).flat_map(partners)
        })
    }

    /// Where `within` has the product of two slots; `None` unless they are of one level.
    #[inline]
    fn index_within(&self, a: Place, b: Place) -> Option<usize> {
        let Place::Block { level, position } = a else {
            return None;
        };
        let Place::Block {
            level: other_level,
            position: other,
        } = b
        else {
            return None;
        };
        let width = self.levels.widest();
        let index = (level * width + position.max(other)) * width + position.min(other);
        (level == other_level).then_some(index)
    }

    /// In either order. The product of two levels stays zero.
    #[inline]
    pub fn set(&mut self, a: usize, b: usize, value: f64) {
        let places = (self.levels.place(a), self.levels.place(b));
        if let Place::Border { position } = places.0 {
            self.border[(b, position)] = value;
        }
        if let Place::Border { position } = places.1 {
            self.border[(a, position)] = value;
        }
        if let Some(index) = self.index_within(places.0, places.1) {
            self.within[index] = value;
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

    /// Of only these slots, which ascend.
    pub fn restricted_to(&self, slots: &[usize]) -> Self {
        let mut part = Self::zeros(slots.len(), self.levels.restricted_to(slots).into());
        for (a, b) in Vec::from_iter(part.pairs()) {
            part.set(a, b, self[(slots[a], slots[b])]);
        }
        part
    }

    pub fn is_finite(&self) -> bool {
        all_finite(self.border.as_slice()) && all_finite(&self.within)
    }

    /// The sum of squares of this combination of the slots.
    pub fn quadratic_form(&self, weights: &[f64]) -> f64 {
        // The border holds a level's products only on one side of the diagonal.
        let mut mirrored = Cow::from(weights);
        for &slot in self.levels.blocks().iter().flatten() {
            mirrored.to_mut()[slot] *= 2.0;
        }
        vectorised(
            #[inline(always)]
            || {
                let mut total = 0.0;
                for (index, slot) in self.border_slots().enumerate() {
                    if weights[slot] != 0.0 {
                        total += weights[slot] * dot(column_of(&self.border, index), &mirrored);
                    }
                }
                for (a, b) in self.pairs_within() {
                    let copies = if a == b { 1.0 } else { 2.0 };
                    total += copies * self[(a, b)] * weights[a] * weights[b];
                }
                total
            },
        )
    }

    /// Each slot's product with this combination of them all.
    pub fn times(&self, weights: &[f64]) -> Vec<f64> {
        let mut products = vec![0.0; weights.len()];
        if !self.levels.is_empty() {
            for (index, slot) in self.border_slots().enumerate() {
                add_scaled(&mut products, weights[slot], column_of(&self.border, index));
            }
        }
        for block in self.levels.blocks() {
            for &a in block {
                products[a] += block
                    .iter()
                    .map(|&b| self[(a, b)] * weights[b])
                    .sum::<f64>();
            }
        }
        for (index, slot) in self.border_slots().enumerate() {
            products[slot] = dot(column_of(&self.border, index), weights);
        }
        products
    }

    /// After multiplying each slot by its factor.
    pub fn scaled(&self, factors: &[f64]) -> Self {
        let mut scaled = self.clone();
        for (a, b) in self.pairs() {
            scaled.set(a, b, self[(a, b)] * factors[a] * factors[b]);
        }
        scaled
    }

    /// With any blocks written out.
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
            levels: Arc::default(),
            within: Vec::new(),
            border: symmetric,
        }
    }
}

impl Index<(usize, usize)> for Cross {
    type Output = f64;

    #[inline]
    fn index(&self, (a, b): (usize, usize)) -> &f64 {
        match (self.levels.place(a), self.levels.place(b)) {
            (_, Place::Border { position }) => &self.border[(a, position)],
            (Place::Border { position }, _) => &self.border[(b, position)],
            (a, b) => self.index_within(a, b).map_or(&0.0, |at| &self.within[at]),
        }
    }
}

impl AddAssign<&Cross> for Cross {
    fn add_assign(&mut self, other: &Cross) {
        self.border += &other.border;
        for (product, other) in self.within.iter_mut().zip(&other.within) {
            *product += other;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A constant, two levels, a number, and its product with the second level.
    const ROWS: [[f64; 5]; 3] = [
        [1.0, 1.0, 0.0, 2.0, 0.0],
        [1.0, 0.0, 1.0, 3.0, 3.0],
        [1.0, 0.0, 1.0, 5.0, 5.0],
    ];
    const LEVELS: [Option<usize>; 5] = [None, Some(0), Some(1), None, Some(1)];

    fn of_rows(rows: [[f64; 5]; 3], levels: &[Option<usize>]) -> Cross {
        let mut cross = Cross::zeros(5, LevelBlocks::new(levels.to_vec()).into());
        for (a, b) in Vec::from_iter(cross.pairs()) {
            rows.iter()
                .for_each(|row| cross.add_at(a, b, row[a] * row[b]));
        }
        cross
    }

    #[test]
    fn blocks_change_no_product() {
        let (compact, full) = (of_rows(ROWS, &LEVELS), of_rows(ROWS, &[]));
        assert_eq!((compact.border_width(), full.border_width()), (2, 5));
        assert_eq!(compact.matrix(), full.matrix());
        assert_eq!((compact[(3, 2)], compact[(2, 4)]), (8.0, 8.0));
        // The rows' values are 1, 4 and 4.
        assert_eq!(compact.quadratic_form(&[1.0, 2.0, 3.0, -1.0, 1.0]), 33.0);
        assert_eq!(
            compact.times(&[1.0, 2.0, 3.0, -1.0, 1.0]),
            [9.0, 1.0, 8.0, 34.0, 32.0]
        );
    }

    #[test]
    fn moving_a_column_gives_the_products_of_the_moved_rows() {
        let moved = of_rows(ROWS, &LEVELS).moved(&[0.0, 0.0, 0.0, 10.0, 0.0]);
        let rows = ROWS.map(|[constant, a, b, x, bx]| [constant, a, b, x + 10.0, bx]);
        assert_eq!(moved.matrix(), of_rows(rows, &[]).matrix());
    }
}
