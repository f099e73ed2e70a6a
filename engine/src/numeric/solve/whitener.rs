//! The matrix W that takes a shifted row of a design to its coordinates in the orthonormal basis of
//! the kept slots. It has a row for each slot and a column for each axis, and (XᵀX)⁻¹ = WWᵀ.

use super::compact::CompactTriangle;
use super::eliminated::LevelsEliminated;
use crate::error::Result;
use crate::numeric::columns::Columns;
use crate::numeric::kernels::{add_scaled, dot};
use crate::numeric::linear::squared_lengths;
use crate::numeric::matrix::{Matrix, by_columns, column_of, product, row_squares};
use crate::numeric::real::Real;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::sync::Arc;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Whitener {
    Full(Arc<Matrix>),
    /// The inverse of this triangle, which is applied by substitution. Lengths are the same in any
    /// orthonormal basis, so they come from the other, in which they are quicker.
    Compact(Arc<CompactTriangle<f64>>, Arc<LevelsEliminated>),
    /// That other basis itself, as covariances have it.
    Eliminated(Arc<LevelsEliminated>),
}

impl From<Matrix> for Whitener {
    fn from(matrix: Matrix) -> Self {
        Self::Full(Arc::new(matrix))
    }
}

impl Whitener {
    /// `None` for one that is held in full. For a `Compact` one, it is not the basis that `whiten` and
    /// `combination` work in.
    pub fn eliminated(&self) -> Option<&Arc<LevelsEliminated>> {
        match self {
            Self::Full(_) => None,
            Self::Compact(_, eliminated) | Self::Eliminated(eliminated) => Some(eliminated),
        }
    }

    pub fn slots(&self) -> usize {
        match self {
            Self::Full(matrix) => matrix.nrows(),
            Self::Compact(_, eliminated) | Self::Eliminated(eliminated) => eliminated.own.len(),
        }
    }

    pub fn rank(&self) -> usize {
        match self {
            Self::Full(matrix) => matrix.ncols(),
            Self::Compact(_, eliminated) | Self::Eliminated(eliminated) => eliminated.rank(),
        }
    }

    /// Wc: by slot, the combination that has these coordinates.
    pub fn combination(&self, coordinates: &[f64]) -> Vec<f64> {
        let mut weights = vec![0.0; self.slots()];
        match self {
            Self::Full(matrix) => {
                for (axis, &value) in coordinates.iter().enumerate().filter(|it| *it.1 != 0.0) {
                    add_scaled(&mut weights, value, column_of(matrix, axis));
                }
            }
            Self::Compact(triangle, _) => {
                for (&slot, weight) in triangle.kept.iter().zip(triangle.solve(coordinates)) {
                    weights[slot] = weight;
                }
            }
            Self::Eliminated(eliminated) => return eliminated.combination(coordinates),
        }
        weights
    }

    /// The same of each column.
    pub fn combinations(&self, coordinates: &Matrix) -> Matrix {
        if let Self::Full(matrix) = self {
            return &**matrix * coordinates;
        }
        let combination = |index| self.combination(column_of(coordinates, index));
        by_columns((self.slots(), coordinates.ncols()), &combination)
    }

    /// xᵀW, for a row or a gradient with a value for each slot.
    pub fn whiten(&self, row: &[f64]) -> Vec<f64> {
        match self {
            Self::Full(matrix) => (0..matrix.ncols())
                .map(|axis| dot(column_of(matrix, axis), row))
                .collect(),
            Self::Compact(triangle, _) => {
                let mut values: Vec<f64> = triangle.kept.iter().map(|&slot| row[slot]).collect();
                triangle.substitute(&mut values);
                values
            }
            Self::Eliminated(eliminated) => eliminated.whiten(row),
        }
    }

    /// The same of each row.
    pub fn whiten_rows(&self, rows: &Matrix) -> Matrix {
        match self {
            Self::Full(matrix) => product(rows, matrix),
            _ => self.whiten_columns(&rows.transpose()).transpose(),
        }
    }

    /// The same of each column.
    pub fn whiten_columns(&self, columns: &Matrix) -> Matrix {
        if let Self::Full(matrix) = self {
            return (columns.transpose() * &**matrix).transpose();
        }
        let whitened = |index| self.whiten(column_of(columns, index));
        by_columns((self.rank(), columns.ncols()), &whitened)
    }

    pub fn rows(&self, slots: &[usize]) -> Matrix {
        if let Self::Full(matrix) = self {
            return matrix.select_rows(slots);
        }
        let row = |at: usize| self.whiten(&f64::unit(slots[at], self.slots()));
        by_columns((self.rank(), slots.len()), &row).transpose()
    }

    /// The diagonal of WWᵀ.
    pub fn row_squares(&self) -> Vec<f64> {
        match self {
            Self::Full(matrix) => row_squares(matrix),
            Self::Compact(_, eliminated) | Self::Eliminated(eliminated) => eliminated.row_squares(),
        }
    }

    /// ‖(x − shift)ᵀW‖² for each row x.
    pub fn squared_lengths(&self, columns: &dyn Columns, shift: &[f64]) -> Result<Vec<f64>> {
        match self {
            Self::Full(matrix) => squared_lengths(columns, shift, matrix),
            Self::Compact(_, eliminated) | Self::Eliminated(eliminated) => {
                eliminated.squared_lengths(columns, shift)
            }
        }
    }

    /// A compact one is written out, for which `Solution::require_room_in_full` asks.
    pub fn matrix(&self) -> Cow<'_, Matrix> {
        if let Self::Full(matrix) = self {
            return Cow::Borrowed(matrix);
        }
        let column = |axis: usize| self.combination(&f64::unit(axis, self.rank()));
        Cow::Owned(by_columns((self.slots(), self.rank()), &column))
    }
}
