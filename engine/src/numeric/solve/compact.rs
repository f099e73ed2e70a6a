//! Cholesky's factor of cross-products that have a diagonal block, in time and room that grow with
//! the block's width and not with a power of it.
//!
//! The slots keep their order, so this is the very factor that the full matrix has. After the slots
//! that lead it, what is left of the block is a diagonal less a matrix of low rank. Its factor is
//! then *semiseparable*: level j's coordinate along an earlier level's axis is that axis's
//! *generator* times j's coordinates along the leading axes (Gill, Golub, Murray and Saunders, 1974).

use crate::context::Context;
use crate::error::Result;
use crate::numeric::kernels::vectorised;
use crate::numeric::real::Real;
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CompactTriangle<T> {
    /// The slots of the diagonal block.
    pub levels: Range<usize>,
    pub kept: Vec<usize>,
    /// As those of a `Triangle`, except that a level's lacks its coordinates along earlier levels.
    pub columns: Vec<Vec<T>>,
    /// One for each level that is kept.
    pub generators: Vec<Vec<T>>,
}

impl<T: Real> CompactTriangle<T> {
    /// Keeps the slots of which more than `floors` remains. Also gives what remains of the last.
    pub fn new(
        levels: Range<usize>,
        cross: &impl Fn(usize, usize) -> T,
        floors: &[f64],
        context: &Context,
    ) -> Result<(Self, f64)> {
        let mut triangle = Self {
            levels,
            kept: Vec::new(),
            columns: Vec::new(),
            generators: Vec::new(),
        };
        // The identity plus the square of each generator so far.
        let mut spread = Vec::new();
        let mut remaining = T::from(0.0);
        for (slot, &floor) in floors.iter().enumerate() {
            context.checkpoint()?;
            if slot == triangle.levels.start {
                let leading = triangle.kept.len();
                spread = (0..leading).map(|axis| T::unit(axis, leading)).collect();
            }
            let is_level = triangle.levels.contains(&slot);
            let axes = match is_level {
                true => &triangle.kept[..spread.len()],
                false => &triangle.kept[..],
            };
            let mut column: Vec<T> = axes.iter().map(|&other| cross(other, slot)).collect();
            triangle.substitute(&mut column);
            let weighted = match is_level {
                true => products(&spread, &column),
                false => column.clone(),
            };
            remaining = (cross(slot, slot) - T::dot(&column, &weighted)).root();
            if remaining.rounded() > floor {
                column.push(remaining);
                triangle.kept.push(slot);
                if is_level {
                    let negated = |&value: &T| T::from(0.0) - value / remaining;
                    let generator: Vec<T> = weighted.iter().map(negated).collect();
                    add_square(&mut spread, &generator);
                    triangle.generators.push(generator);
                }
            }
            triangle.columns.push(column);
        }
        Ok((triangle, remaining.rounded()))
    }

    /// The positions of the levels among the kept slots.
    pub fn level_axes(&self) -> Range<usize> {
        let leading = self.kept.partition_point(|&slot| slot < self.levels.start);
        leading..leading + self.generators.len()
    }

    /// A kept slot's diagonal entry, and the rest of its column.
    #[inline(always)]
    fn parts_of(&self, axis: usize) -> (T, &[T]) {
        let parts = self.columns[self.kept[axis]].split_last();
        let (diagonal, above) = parts.expect("a kept column ends with its diagonal entry");
        (*diagonal, above)
    }

    /// Turns a vector's products with the first kept slots into its coordinates along their axes.
    pub fn substitute(&self, values: &mut [T]) {
        let level_axes = self.level_axes();
        // What the axes so far take from a level, for each of its leading coordinates.
        let mut taken = Vec::new();
        vectorised(
            #[inline(always)]
            || {
                for axis in 0..values.len() {
                    let (diagonal, above) = self.parts_of(axis);
                    if !level_axes.contains(&axis) {
                        values[axis] = (values[axis] - T::dot(above, values)) / diagonal;
                        continue;
                    }
                    if axis == level_axes.start {
                        taken = values[..axis].to_vec();
                    }
                    values[axis] = (values[axis] - T::dot(above, &taken)) / diagonal;
                    let generator = &self.generators[axis - level_axes.start];
                    T::add_scaled(&mut taken, values[axis], generator);
                }
            },
        );
    }

    /// The combination of the kept slots that has these coordinates.
    pub fn solve(&self, coordinates: &[T]) -> Vec<T> {
        let level_axes = self.level_axes();
        let zero = T::from(0.0);
        let mut values = coordinates.to_vec();
        // The leading coordinates of the later levels' part.
        let mut later = vec![zero; level_axes.start];
        vectorised(
            #[inline(always)]
            || {
                for axis in (0..values.len()).rev() {
                    let (diagonal, above) = self.parts_of(axis);
                    if !level_axes.contains(&axis) {
                        let value = values[axis] / diagonal;
                        values[axis] = value;
                        if value.rounded() != 0.0 {
                            T::add_scaled(&mut values, zero - value, above);
                        }
                        continue;
                    }
                    let generator = &self.generators[axis - level_axes.start];
                    values[axis] = (values[axis] - T::dot(generator, &later)) / diagonal;
                    T::add_scaled(&mut later, values[axis], above);
                    if axis == level_axes.start {
                        T::add_scaled(&mut values, T::from(-1.0), &later);
                    }
                }
            },
        );
        values
    }

    pub fn rounded(self) -> CompactTriangle<f64> {
        let round = |vectors: Vec<Vec<T>>| {
            let round = |vector: Vec<T>| vector.into_iter().map(T::rounded).collect();
            vectors.into_iter().map(round).collect()
        };
        CompactTriangle {
            levels: self.levels,
            kept: self.kept,
            columns: round(self.columns),
            generators: round(self.generators),
        }
    }
}

impl CompactTriangle<f64> {
    /// The coordinates of a combination of the first slots.
    pub fn times(&self, weights: &[f64]) -> Vec<f64> {
        let level_axes = self.level_axes();
        let mut coordinates = vec![0.0; self.kept.len()];
        let mut later = vec![0.0; level_axes.start];
        let mut axis = level_axes.end;
        for (slot, column) in self.columns.iter().enumerate().rev() {
            let weight = *weights.get(slot).unwrap_or(&0.0);
            if !self.levels.contains(&slot) {
                if weight != 0.0 {
                    f64::add_scaled(&mut coordinates, weight, column);
                }
                continue;
            }
            if let Some(diagonal) = column.get(level_axes.start) {
                axis -= 1;
                let generator = &self.generators[axis - level_axes.start];
                coordinates[axis] += weight * diagonal + f64::dot(generator, &later);
            }
            f64::add_scaled(&mut later, weight, column);
        }
        f64::add_scaled(&mut coordinates, 1.0, &later);
        coordinates
    }

    /// Each slot's product with the vector that has these coordinates.
    pub fn transposed_times(&self, coordinates: &[f64]) -> Vec<f64> {
        let leading = self.level_axes().start;
        let mut taken = coordinates[..leading].to_vec();
        let mut level_axes = coordinates[leading..].iter().zip(&self.generators);
        let mut products = Vec::with_capacity(self.columns.len());
        for (slot, column) in self.columns.iter().enumerate() {
            if !self.levels.contains(&slot) {
                products.push(f64::dot(column, coordinates));
                continue;
            }
            let mut product = f64::dot(column, &taken);
            if let Some(diagonal) = column.get(leading)
                && let Some((&coordinate, generator)) = level_axes.next()
            {
                product += diagonal * coordinate;
                f64::add_scaled(&mut taken, coordinate, generator);
            }
            products.push(product);
        }
        products
    }

    /// Whether its parts fit together, as those from a file may not. It has a column for each of so
    /// many slots, and one for the response.
    pub fn is_sound(&self, slots: usize) -> bool {
        let kept_before = |slot: usize| self.kept.partition_point(|&other| other < slot);
        let leading = kept_before(self.levels.start);
        let has_its_length = |(slot, column): (usize, &Vec<f64>)| {
            let is_kept = self.kept.binary_search(&slot).is_ok();
            let above = match self.levels.contains(&slot) {
                true => leading,
                false => kept_before(slot),
            };
            column.len() == above + usize::from(is_kept)
        };
        self.kept.is_sorted_by(|a, b| a < b)
            && kept_before(slots) == self.kept.len()
            && self.levels.start <= self.levels.end
            && self.levels.end <= slots
            && self.columns.len() == slots + 1
            && self.columns.iter().enumerate().all(has_its_length)
            && self.generators.len() == kept_before(self.levels.end) - leading
            && self.generators.iter().all(|it| it.len() == leading)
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
    use super::*;
    use crate::numeric::Matrix;
    use crate::numeric::triangular::{Triangle, padded};
    use nalgebra::DVector;

    /// A constant, a number that the second level's row settles, four levels of which one has no
    /// row, another number, and the response.
    const ROWS: [[f64; 8]; 7] = [
        [1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 3.0, 2.0],
        [1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 7.0],
        [1.0, 2.0, 1.0, 0.0, 0.0, 0.0, 4.0, 1.0],
        [1.0, 2.0, 1.0, 0.0, 0.0, 0.0, 1.0, 8.0],
        [1.0, 5.0, 0.0, 1.0, 0.0, 0.0, 5.0, 2.0],
        [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 9.0, 8.0],
        [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 2.0, 1.0],
    ];

    fn both() -> (CompactTriangle<f64>, f64, Triangle<f64>) {
        let rows = Matrix::from_fn(7, 8, |row, slot| ROWS[row][slot]);
        let cross = rows.tr_mul(&rows);
        let mut floors = [1e-6; 8];
        floors[7] = f64::INFINITY;
        let context = Context::default();
        let (compact, remaining) =
            CompactTriangle::new(2..6, &|a, b| cross[(a, b)], &floors, &context).unwrap();
        let full = Triangle::from_cross_products(&cross, &floors, &context).unwrap();
        (compact, remaining, full)
    }

    #[track_caller]
    fn assert_close(actual: &[f64], expected: &[f64]) {
        let is_close = actual
            .iter()
            .zip(expected)
            .all(|(a, b)| (a - b).abs() < 1e-12);
        assert!(
            is_close && actual.len() == expected.len(),
            "{actual:?} is not {expected:?}"
        );
    }

    #[test]
    fn it_keeps_the_slots_and_gives_the_estimates_of_the_full_factor() {
        let (compact, remaining, full) = both();
        assert_eq!(compact.kept, [0, 1, 2, 5, 6]);
        assert_eq!(compact.kept, full.kept);
        assert_close(&[remaining], &full.remaining[7..]);
        assert_close(&compact.columns[7], &full.columns[7]);
        let response = &full.columns[7];
        assert_close(&compact.solve(response), &full.solve(response));
    }

    #[test]
    fn its_products_are_those_of_the_full_factor() {
        let (compact, _, full) = both();
        let full = padded(&full.columns, 5);
        let weights = DVector::from_fn(8, |slot, _| slot as f64 - 2.5);
        assert_close(
            &compact.times(weights.as_slice()),
            (&full * &weights).as_slice(),
        );
        let coordinates = DVector::from_fn(5, |axis, _| 1.5 - axis as f64);
        let products = compact.transposed_times(coordinates.as_slice());
        assert_close(&products, full.tr_mul(&coordinates).as_slice());
    }

    #[test]
    fn one_with_a_part_missing_is_not_sound() {
        let (mut compact, ..) = both();
        assert!(compact.is_sound(7) && !compact.is_sound(6));
        compact.generators.pop();
        assert!(!compact.is_sound(7));
    }
}
