//! The coordinates of each shifted slot, and last of the response, in an orthonormal basis of the
//! kept slots: a matrix with a row for each axis.

use super::compact::CompactTriangle;
use super::level_products::LevelProducts;
use crate::numeric::kernels::{add_scaled, dot};
use crate::numeric::matrix::{Matrix, by_columns, column_of};
use crate::numeric::real::Real;
use nalgebra::DVector;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::sync::Arc;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Coordinates {
    Full(Arc<Matrix>),
    /// With the products that it is the factor of.
    Compact(Arc<CompactTriangle<f64>>, Arc<LevelProducts>),
}

impl From<Matrix> for Coordinates {
    fn from(matrix: Matrix) -> Self {
        Self::Full(Arc::new(matrix))
    }
}

impl Coordinates {
    fn shape(&self) -> (usize, usize) {
        match self {
            Self::Full(matrix) => matrix.shape(),
            Self::Compact(triangle, _) => (triangle.kept.len(), triangle.columns.len()),
        }
    }

    pub(super) fn level_products(&self) -> Option<&Arc<LevelProducts>> {
        match self {
            Self::Full(_) => None,
            Self::Compact(_, products) => Some(products),
        }
    }

    /// Of a slot's column.
    pub fn length(&self, slot: usize) -> f64 {
        match self {
            Self::Compact(_, products) if products.levels().level_of(slot).is_some() => {
                products.length(slot)
            }
            _ => self.column(slot).norm(),
        }
    }

    pub fn of_slot(&self, slot: usize) -> Vec<f64> {
        match self {
            Self::Full(matrix) => column_of(matrix, slot).to_vec(),
            Self::Compact(triangle, _) => triangle.times(&f64::unit(slot, slot + 1)),
        }
    }

    pub fn column(&self, slot: usize) -> DVector<f64> {
        self.of_slot(slot).into()
    }

    pub fn columns(&self, slots: &[usize]) -> Matrix {
        by_columns((self.shape().0, slots.len()), &|at| self.of_slot(slots[at]))
    }

    /// Of a combination of the first slots.
    pub fn of_combination(&self, weights: &[f64]) -> Vec<f64> {
        let matrix = match self {
            Self::Full(matrix) => matrix,
            Self::Compact(triangle, _) => return triangle.times(weights),
        };
        let mut coordinates = vec![0.0; matrix.nrows()];
        for (slot, &weight) in weights.iter().enumerate().filter(|it| *it.1 != 0.0) {
            add_scaled(&mut coordinates, weight, column_of(matrix, slot));
        }
        coordinates
    }

    /// Each slot's product with the vector that has these coordinates.
    pub fn products_with(&self, coordinates: &[f64]) -> Vec<f64> {
        match self {
            Self::Full(matrix) => (0..matrix.ncols())
                .map(|slot| dot(column_of(matrix, slot), coordinates))
                .collect(),
            Self::Compact(triangle, _) => triangle.transposed_times(coordinates),
        }
    }

    /// A compact one is written out, for which `Solution::require_room_in_full` asks.
    pub fn matrix(&self) -> Cow<'_, Matrix> {
        match self {
            Self::Full(matrix) => Cow::Borrowed(matrix),
            Self::Compact(..) => Cow::Owned(by_columns(self.shape(), &|slot| self.of_slot(slot))),
        }
    }
}
