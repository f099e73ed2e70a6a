//! The matrix W that takes a shifted row of a design to its coordinates in the orthonormal basis of
//! the kept slots. It has a row for each slot and a column for each axis, and (XᵀX)⁻¹ = WWᵀ.

use super::compact::CompactTriangle;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::columns::{Columns, per_row};
use crate::numeric::kernels::{add_scaled, dot};
use crate::numeric::linear::squared_lengths;
use crate::numeric::matrix::{Matrix, by_columns, column_of, product, row_squares};
use crate::numeric::parallel::in_parallel;
use crate::numeric::real::Real;
use crate::numeric::triangular::Triangle;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::sync::Arc;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Whitener {
    Full(Arc<Matrix>),
    /// The inverse of this triangle, which is applied by substitution.
    Compact(Arc<CompactTriangle<f64>>, Arc<LevelsEliminated>),
}

/// WWᵀ as a diagonal plus `shared` times its transpose, from which a variance takes a few products.
#[derive(Debug, Serialize, Deserialize)]
pub struct LevelsEliminated {
    /// By slot: the reciprocal of a kept level's sum of squares, and zero for the others.
    pub diagonal: Vec<f64>,
    /// A row for each slot, and a column for each kept one that is not a level.
    pub shared: Matrix,
}

impl LevelsEliminated {
    /// A level's row of `shared` is minus its means of the other slots times their rows.
    pub(super) fn new<T: Real>(
        triangle: &CompactTriangle<T>,
        cross: &impl Fn(usize, usize) -> T,
        context: &Context,
    ) -> Result<Self> {
        let (kept, level_axes) = (&triangle.kept, triangle.level_axes());
        let others = Vec::from_iter((0..level_axes.start).chain(level_axes.end..kept.len()));
        let whitener_rows = in_parallel(&others, |&axis| {
            context.checkpoint()?;
            let mut row = T::unit(axis, kept.len());
            triangle.substitute(&mut row);
            Ok(row)
        })?;
        let floors = vec![0.0; others.len()];
        let rows = Triangle::from_columns(whitener_rows, &floors, context)?.columns;

        let slots = triangle.columns.len() - 1;
        let mut diagonal = vec![0.0; slots];
        let mut shared = Matrix::zeros(slots, others.len());
        let mut write = |slot: usize, row: &[T]| {
            for (column, value) in row.iter().enumerate() {
                shared[(slot, column)] = value.rounded();
            }
        };
        for (&axis, row) in others.iter().zip(&rows) {
            write(kept[axis], row);
        }
        for &level in &kept[level_axes] {
            context.checkpoint()?;
            let reciprocal = T::from(1.0) / cross(level, level);
            let mut own = vec![T::from(0.0); others.len()];
            for (&axis, row) in others.iter().zip(&rows) {
                let mean = cross(kept[axis], level) * reciprocal;
                T::add_scaled(&mut own, T::from(0.0) - mean, row);
            }
            write(level, &own);
            diagonal[level] = reciprocal.rounded();
        }
        Ok(Self { diagonal, shared })
    }
}

impl From<Matrix> for Whitener {
    fn from(matrix: Matrix) -> Self {
        Self::Full(Arc::new(matrix))
    }
}

impl Whitener {
    pub fn slots(&self) -> usize {
        match self {
            Self::Full(matrix) => matrix.nrows(),
            Self::Compact(_, eliminated) => eliminated.diagonal.len(),
        }
    }

    pub fn rank(&self) -> usize {
        match self {
            Self::Full(matrix) => matrix.ncols(),
            Self::Compact(triangle, _) => triangle.kept.len(),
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
        }
    }

    /// The same of each row.
    pub fn whiten_rows(&self, rows: &Matrix) -> Matrix {
        match self {
            Self::Full(matrix) => product(rows, matrix),
            Self::Compact(..) => self.whiten_columns(&rows.transpose()).transpose(),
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
            Self::Compact(_, eliminated) => {
                let mut squares = row_squares(&eliminated.shared);
                add_scaled(&mut squares, 1.0, &eliminated.diagonal);
                squares
            }
        }
    }

    /// ‖(x − shift)ᵀW‖² for each row x.
    pub fn squared_lengths(&self, columns: &dyn Columns, shift: &[f64]) -> Result<Vec<f64>> {
        let eliminated = match self {
            Self::Full(matrix) => return squared_lengths(columns, shift, matrix),
            Self::Compact(_, eliminated) => eliminated,
        };
        let mut lengths = per_row(columns, |picks, block, out| {
            columns.fill(&picks, block)?;
            for (row, slot, value) in block.coded() {
                out[row] += eliminated.diagonal[slot] * value * value;
            }
            Ok(())
        })?;
        let shared = squared_lengths(columns, shift, &eliminated.shared)?;
        add_scaled(&mut lengths, 1.0, &shared);
        Ok(lengths)
    }

    /// A compact one is written out, for which `Solution::require_room_in_full` asks.
    pub fn matrix(&self) -> Cow<'_, Matrix> {
        if let Self::Full(matrix) = self {
            return Cow::Borrowed(matrix);
        }
        let column = |axis: usize| self.combination(&f64::unit(axis, axis + 1));
        Cow::Owned(by_columns((self.slots(), self.rank()), &column))
    }
}
