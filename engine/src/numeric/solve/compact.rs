//! Cholesky's factor of cross-products that have a block for each of many levels, in time and room
//! that grow with the levels and not with a power of them.
//!
//! The slots keep their order, so this is the very factor that the full matrix has. A level's slot
//! is taken as its *own part*: what the earlier slots of its block leave of it. All own parts are
//! orthogonal, so what the border leaves of their products is a diagonal less a matrix of low rank.
//! The factor of that is *semiseparable*: an own part's coordinate along an earlier one's axis is
//! that axis's *generator* times its coordinates along the border's axes (Gill, Golub, Murray and
//! Saunders, 1974).

use crate::numeric::kernels::{add_scaled, dot, vectorised};
use crate::numeric::real::Real;
use crate::numeric::sparse::SparseVector;
use serde::{Deserialize, Serialize};

/// Of a column's length. Own parts are orthogonal, so one that is dependent and not zero needs the
/// border, and has more than this along it.
const ROUNDING: f64 = 1e-13;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CompactTriangle<T> {
    pub kept: Vec<usize>,
    /// One for each slot, and last for the response.
    pub(super) columns: Vec<Column<T>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Column<T> {
    /// The coordinates along the earlier axes. Those of an own part are along the border's alone.
    pub above: Vec<T>,
    /// Zero unless the slot is kept.
    pub diagonal: T,
    /// `None` in the border.
    pub own: Option<OwnPart<T>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct OwnPart<T> {
    /// It is the slot plus these multiples of its block's earlier slots, each given by its axis.
    pub earlier: Vec<(usize, T)>,
    /// Empty unless the slot is kept.
    pub generator: Vec<T>,
}

impl<T> Column<T> {
    pub(super) fn earlier(&self) -> &[(usize, T)] {
        self.own.as_ref().map_or(&[], |own| &own.earlier)
    }
}

impl<T: Real> CompactTriangle<T> {
    #[inline(always)]
    pub(super) fn column_at(&self, axis: usize) -> &Column<T> {
        &self.columns[self.kept[axis]]
    }

    /// The response's coordinates.
    pub fn response(&self) -> &[T] {
        &self.columns[self.columns.len() - 1].above
    }

    /// The logarithm of the determinant of the kept slots' cross-products.
    pub fn log_determinant(&self) -> f64 {
        let diagonal = (0..self.kept.len()).map(|axis| self.column_at(axis).diagonal.rounded());
        2.0 * diagonal.map(f64::ln).sum::<f64>()
    }

    /// Turns a vector's products with the first kept slots into its coordinates along their axes.
    /// Gives what those take from a later own part, for each of its coordinates along the border.
    pub fn substitute(&self, values: &mut [T]) -> Vec<T> {
        for axis in (0..values.len()).rev() {
            for &(earlier, multiple) in self.column_at(axis).earlier() {
                values[axis] = values[axis] + multiple * values[earlier];
            }
        }
        let mut taken = Vec::new();
        vectorised(
            #[inline(always)]
            || {
                for axis in 0..values.len() {
                    let column = self.column_at(axis);
                    let known = if column.own.is_some() {
                        &taken
                    } else {
                        &*values
                    };
                    values[axis] = (values[axis] - T::dot(&column.above, known)) / column.diagonal;
                    match &column.own {
                        Some(own) => T::add_scaled(&mut taken, values[axis], &own.generator),
                        None => taken.push(values[axis]),
                    }
                }
            },
        );
        taken
    }

    /// The combination of the first kept slots that has these coordinates.
    pub fn solve(&self, coordinates: &[T]) -> Vec<T> {
        let zero = T::from(0.0);
        let mut values = coordinates.to_vec();
        let mut later = vec![zero; self.border_axes(values.len())];
        vectorised(
            #[inline(always)]
            || {
                for axis in (0..values.len()).rev() {
                    let column = self.column_at(axis);
                    if let Some(own) = &column.own {
                        values[axis] =
                            (values[axis] - T::dot(&own.generator, &later)) / column.diagonal;
                        T::add_scaled(&mut later, values[axis], &column.above);
                        continue;
                    }
                    let value = (values[axis] - later.pop().unwrap_or(zero)) / column.diagonal;
                    values[axis] = value;
                    if value.rounded() != 0.0 {
                        T::add_scaled(&mut values, zero - value, &column.above);
                    }
                }
            },
        );
        for axis in 0..values.len() {
            for &(earlier, multiple) in self.column_at(axis).earlier() {
                values[earlier] = values[earlier] + multiple * values[axis];
            }
        }
        values
    }

    /// How many of the first axes are the border's.
    fn border_axes(&self, among: usize) -> usize {
        let is_border = |axis: &usize| self.column_at(*axis).own.is_none();
        (0..among).filter(is_border).count()
    }

    pub fn rounded(self) -> CompactTriangle<f64> {
        let round = |values: Vec<T>| values.into_iter().map(T::rounded).collect();
        let round_own = |own: OwnPart<T>| OwnPart {
            earlier: Vec::from_iter(own.earlier.iter().map(|it| (it.0, it.1.rounded()))),
            generator: round(own.generator),
        };
        let columns = self.columns.into_iter().map(|column| Column {
            above: round(column.above),
            diagonal: column.diagonal.rounded(),
            own: column.own.map(round_own),
        });
        CompactTriangle {
            columns: columns.collect(),
            kept: self.kept,
        }
    }
}

impl CompactTriangle<f64> {
    /// For a slot of this length that was left out, the combination of its level's earlier slots that
    /// it equals, if there is one. Its own part is then zero, and so has nothing along the border.
    pub fn within_level(&self, slot: usize, length: f64) -> Option<SparseVector> {
        let column = &self.columns[slot];
        let earlier = column.own.as_ref()?.earlier.iter();
        let sources = earlier.map(|&(axis, multiple)| (self.kept[axis], -multiple));
        let is_zero = dot(&column.above, &column.above).sqrt() <= ROUNDING * length;
        is_zero.then(|| sources.collect())
    }

    /// The coordinates of a combination of the first slots.
    pub fn times(&self, weights: &[f64]) -> Vec<f64> {
        let mut weights = weights.to_vec();
        weights.resize(self.columns.len(), 0.0);
        let mut axis = self.kept.len();
        let mut coordinates = vec![0.0; axis];
        // The later own parts' coordinates along the border.
        let mut later = vec![0.0; self.border_axes(axis)];
        for (slot, column) in self.columns.iter().enumerate().rev() {
            let weight = weights[slot];
            if column.diagonal > 0.0 {
                axis -= 1;
                coordinates[axis] += weight * column.diagonal
                    + match &column.own {
                        Some(own) => dot(&own.generator, &later),
                        None => later.pop().unwrap_or(0.0),
                    };
            }
            if weight != 0.0 {
                let sum = match column.own {
                    Some(_) => &mut later,
                    None => &mut coordinates,
                };
                add_scaled(sum, weight, &column.above);
                for &(earlier, multiple) in column.earlier() {
                    weights[self.kept[earlier]] -= multiple * weight;
                }
            }
        }
        coordinates
    }

    /// Each slot's product with the vector that has these coordinates.
    pub fn transposed_times(&self, coordinates: &[f64]) -> Vec<f64> {
        // As `substitute` gives it.
        let mut taken = Vec::new();
        let mut along_axes = coordinates.iter();
        let mut products: Vec<f64> = Vec::with_capacity(self.columns.len());
        for column in &self.columns {
            let known = if column.own.is_some() {
                &taken
            } else {
                coordinates
            };
            let mut product = dot(&column.above, known);
            if column.diagonal > 0.0
                && let Some(&coordinate) = along_axes.next()
            {
                product += column.diagonal * coordinate;
                match &column.own {
                    Some(own) => add_scaled(&mut taken, coordinate, &own.generator),
                    None => taken.push(coordinate),
                }
            }
            for &(earlier, multiple) in column.earlier() {
                product -= multiple * products[self.kept[earlier]];
            }
            products.push(product);
        }
        products
    }
}
