//! Makes a [`CompactTriangle`], a slot at a time.

use super::compact::{Column, CompactTriangle, OwnPart};
use crate::context::Context;
use crate::error::Result;
use crate::numeric::kernels::vectorised;
use crate::numeric::level_blocks::LevelBlocks;
use crate::numeric::real::Real;

/// Gives the product of two slots.
pub(super) trait Product<T>: Fn(usize, usize) -> T {}

impl<T, F: Fn(usize, usize) -> T> Product<T> for F {}

pub(super) struct Factoring<T> {
    pub triangle: CompactTriangle<T>,
    border: Vec<BorderAxis<T>>,
    /// By level, the axes of its slots.
    level_axes: Vec<Vec<usize>>,
    /// The identity plus the square of each generator so far.
    spread: Vec<Vec<T>>,
}

struct BorderAxis<T> {
    slot: usize,
    /// As `substitute` gives it for this slot.
    taken: Vec<T>,
}

impl<T: Real> CompactTriangle<T> {
    /// Keeps the slots of which more than `floors` remains. Also gives what remains of the last.
    pub(super) fn new(
        levels: &LevelBlocks,
        product: &impl Product<T>,
        floors: &[f64],
        context: &Context,
    ) -> Result<(Self, f64)> {
        let mut factoring = Factoring::new(levels);
        let mut remaining = 0.0;
        for (slot, &floor) in floors.iter().enumerate() {
            context.checkpoint()?;
            remaining = factoring.push(levels.level_of(slot), floor, product);
        }
        Ok((factoring.triangle, remaining))
    }

    /// Of the own part of `slot`, which has these `earlier` multiples, with another slot.
    pub(super) fn own_product(
        &self,
        (slot, earlier): (usize, &[(usize, T)]),
        other: usize,
        product: &impl Product<T>,
    ) -> T {
        let add =
            |sum, &(axis, multiple): &(usize, T)| sum + multiple * product(self.kept[axis], other);
        earlier.iter().fold(product(slot, other), add)
    }

    pub(super) fn coordinates_of(&self, slot: usize, product: &impl Product<T>) -> Vec<T> {
        let mut values = Vec::from_iter(self.kept.iter().map(|&other| product(other, slot)));
        self.substitute(&mut values);
        values
    }

    /// Gives a slot that was left out its coordinates along every axis, the later ones too.
    pub(super) fn complete(&mut self, slot: usize, product: &impl Product<T>) {
        self.columns[slot] = Column {
            above: self.coordinates_of(slot, product),
            diagonal: T::from(0.0),
            own: None,
        };
    }
}

impl<T: Real> Factoring<T> {
    pub fn new(levels: &LevelBlocks) -> Self {
        Self {
            triangle: CompactTriangle {
                kept: Vec::new(),
                columns: Vec::new(),
            },
            border: Vec::new(),
            level_axes: vec![Vec::new(); levels.blocks().len()],
            spread: Vec::new(),
        }
    }

    /// Adds the next slot, which is kept if more than `floor` remains of it. Gives what does.
    pub fn push(&mut self, level: Option<usize>, floor: f64, product: &impl Product<T>) -> f64 {
        let slot = self.triangle.columns.len();
        match level {
            Some(level) => self.add_to_level(level, slot, floor, product),
            None => self.add_to_border(slot, floor, product),
        }
    }

    fn add_to_border(&mut self, slot: usize, floor: f64, product: &impl Product<T>) -> f64 {
        let (zero, triangle) = (T::from(0.0), &mut self.triangle);
        let mut above = Vec::from_iter(triangle.kept.iter().map(|&other| product(other, slot)));
        let taken = triangle.substitute(&mut above);
        let remaining = (product(slot, slot) - T::dot(&above, &above)).root();
        let mut diagonal = zero;
        if remaining.rounded() > floor {
            diagonal = remaining;
            triangle.kept.push(slot);
            self.border.push(BorderAxis { slot, taken });
            let size = self.border.len();
            self.spread.iter_mut().for_each(|row| row.push(zero));
            self.spread.push(T::unit(size - 1, size));
        }
        triangle.columns.push(Column {
            above,
            diagonal,
            own: None,
        });
        remaining.rounded()
    }

    fn add_to_level(
        &mut self,
        level: usize,
        slot: usize,
        floor: f64,
        product: &impl Product<T>,
    ) -> f64 {
        let zero = T::from(0.0);
        let earlier = self.earlier_multiples(level, slot, product);
        let product = |other| (self.triangle).own_product((slot, &earlier), other, product);
        let mut above = Vec::with_capacity(self.border.len());
        for axis in &self.border {
            let left = product(axis.slot) - T::dot(&axis.taken, &above);
            above.push(left / self.triangle.columns[axis.slot].diagonal);
        }
        let weighted = products(&self.spread, &above);
        let remaining = (product(slot) - T::dot(&above, &weighted)).root();
        let (mut diagonal, mut generator) = (zero, Vec::new());
        if remaining.rounded() > floor {
            diagonal = remaining;
            generator.extend(weighted.iter().map(|&value| zero - value / remaining));
            add_square(&mut self.spread, &generator);
            self.level_axes[level].push(self.triangle.kept.len());
            self.triangle.kept.push(slot);
        }
        self.triangle.columns.push(Column {
            above,
            diagonal,
            own: Some(OwnPart { earlier, generator }),
        });
        remaining.rounded()
    }

    /// Takes off the slot's projection on each own part that its level has so far.
    fn earlier_multiples(
        &self,
        level: usize,
        slot: usize,
        product: &impl Product<T>,
    ) -> Vec<(usize, T)> {
        let triangle = &self.triangle;
        let mut multiples: Vec<(usize, T)> = Vec::new();
        for &axis in &self.level_axes[level] {
            let own = (triangle.kept[axis], triangle.column_at(axis).earlier());
            let square = triangle.own_product(own, own.0, product);
            let factor = T::from(0.0) - triangle.own_product(own, slot, product) / square;
            for (sum, &(_, multiple)) in multiples.iter_mut().zip(own.1) {
                sum.1 = sum.1 + factor * multiple;
            }
            multiples.push((axis, factor));
        }
        multiples
    }
}

fn products<T: Real>(symmetric: &[Vec<T>], vector: &[T]) -> Vec<T> {
    let mut products = Vec::with_capacity(symmetric.len());
    vectorised(
        #[inline(always)]
        || {
            for row in symmetric {
                products.push(T::dot(row, vector));
            }
        },
    );
    products
}

fn add_square<T: Real>(symmetric: &mut [Vec<T>], vector: &[T]) {
    vectorised(
        #[inline(always)]
        || {
            for (row, &value) in symmetric.iter_mut().zip(vector) {
                T::add_scaled(row, value, vector);
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use super::super::LevelsEliminated;
    use super::*;
    use crate::numeric::Matrix;
    use crate::numeric::triangular::{Triangle, padded};
    use nalgebra::DVector;

    /// A constant, a number that the second level's row settles, four levels of which one has no
    /// row, another number, its products with three levels, and the response.
    const ROWS: [[f64; 11]; 10] = [
        [1., 0., 0., 0., 0., 0., 3., 0., 0., 0., 2.],
        [1., 0., 0., 0., 0., 0., 1., 0., 0., 0., 7.],
        [1., 0., 0., 0., 0., 0., 2., 0., 0., 0., 3.],
        [1., 2., 1., 0., 0., 0., 4., 4., 0., 0., 1.],
        [1., 2., 1., 0., 0., 0., 1., 1., 0., 0., 8.],
        [1., 2., 1., 0., 0., 0., 6., 6., 0., 0., 5.],
        [1., 5., 0., 1., 0., 0., 5., 0., 5., 0., 2.],
        [1., 0., 0., 0., 0., 1., 9., 0., 0., 9., 8.],
        [1., 0., 0., 0., 0., 1., 2., 0., 0., 2., 1.],
        [1., 0., 0., 0., 0., 1., 3., 0., 0., 3., 4.],
    ];

    fn levels() -> LevelBlocks {
        let of_slots = [0, 0, 1, 2, 3, 4, 0, 1, 2, 4];
        LevelBlocks::new(of_slots.map(|level| (level > 0).then_some(level)))
    }

    fn cross() -> Matrix {
        let rows = Matrix::from_fn(10, 11, |row, slot| ROWS[row][slot]);
        rows.tr_mul(&rows)
    }

    fn both() -> (CompactTriangle<f64>, f64, Triangle<f64>) {
        let (cross, context) = (cross(), Context::default());
        let mut floors = [1e-5; 11];
        floors[10] = f64::INFINITY;
        let (compact, remaining) =
            CompactTriangle::new(&levels(), &|a, b| cross[(a, b)], &floors, &context).unwrap();
        let full = Triangle::from_cross_products(&cross, &floors, &context).unwrap();
        (compact, remaining, full)
    }

    #[track_caller]
    fn assert_close(actual: &[f64], expected: &[f64]) {
        let mut pairs = actual.iter().zip(expected);
        assert!(
            pairs.all(|(a, b)| (a - b).abs() < 1e-11) && actual.len() == expected.len(),
            "{actual:?} is not {expected:?}"
        );
    }

    #[test]
    fn it_keeps_the_slots_and_gives_the_estimates_of_the_full_factor() {
        let (compact, remaining, full) = both();
        assert_eq!(compact.kept, [0, 1, 2, 5, 6, 7, 9]);
        assert_eq!(compact.kept, full.kept);
        assert_close(&[remaining], &full.remaining[10..]);
        let response = &full.columns[10];
        assert_close(compact.response(), response);
        assert_close(&compact.solve(response), &full.solve(response));
    }

    #[test]
    fn its_products_are_those_of_the_full_factor() {
        let (compact, _, full) = both();
        let full = padded(&full.columns, 7);
        let weights = DVector::from_fn(11, |slot, _| slot as f64 - 2.5);
        let coordinates = compact.times(weights.as_slice());
        assert_close(&coordinates, (&full * &weights).as_slice());
        let coordinates = DVector::from_fn(7, |axis, _| 1.5 - axis as f64);
        let products = compact.transposed_times(coordinates.as_slice());
        assert_close(&products, full.tr_mul(&coordinates).as_slice());
    }

    #[test]
    fn eliminating_its_levels_gives_another_orthonormal_basis() {
        let (cross, context) = (cross(), Context::default());
        let product = |a, b| cross[(a, b)];
        let basis = LevelsEliminated::new(&both().0, 10, &levels(), &product, &context).unwrap();
        assert_eq!((basis.level_axes, basis.rank()), (4, 7));
        let axis = |axis| DVector::from_vec(basis.combination(&f64::unit(axis, 7)));
        let axes = Matrix::from_columns(&Vec::from_iter((0..7).map(axis)));
        assert!((axes.transpose() * cross.view((0, 0), (10, 10)) * &axes).is_identity(1e-11));
        let row = DVector::from_column_slice(&ROWS[4][..10]);
        assert_close(&basis.whiten(row.as_slice()), axes.tr_mul(&row).as_slice());
    }
}
