//! The eigenvalues and eigenvectors of cross-products.

use super::columns::NARROW_BLOCK_ROWS;
use super::kernels::{add_scaled, all_finite, dot};
use super::matrix::{Matrix, is_quick_to_decompose};
use super::parallel::blocks;
use super::qr::upper_factor;
use super::stats::order;
use super::svd::Svd;
use crate::context::Context;
use crate::error::Result;
use nalgebra::{DVector, Dyn, SymmetricEigen};
use std::ops::RangeInclusive;

/// Singular values under 1e-12 of the largest are rounding, and eigenvalues are their squares.
const SVD_ROUNDING: f64 = 1e-24;
/// Eigenvalues of cross-products are good to some hundreds of roundings of the largest.
const EIGEN_ROUNDING: f64 = 1e-13;

/// The eigenvalues of XᵀX, largest first, each with its eigenvector as a column.
pub struct Spectrum {
    pub values: Vec<f64>,
    pub vectors: Matrix,
    /// Each eigenvector's product with Xᵀy.
    pub xty: Vec<f64>,
    /// The number of values that are more than rounding.
    pub rank: usize,
}

impl Spectrum {
    fn new(values: Vec<f64>, vectors: Matrix, xty: Vec<f64>, rounding: f64) -> Self {
        let rank = values
            .iter()
            .filter(|&&value| value > rounding * values[0])
            .count();
        Self {
            values,
            vectors,
            xty,
            rank,
        }
    }

    fn empty(width: usize) -> Self {
        Self::new(Vec::new(), Matrix::zeros(width, 0), Vec::new(), 0.0)
    }

    /// From X itself, which keeps the small values accurate.
    pub fn of_columns(matrix: &Matrix, response: &[f64], context: &Context) -> Result<Self> {
        if !all_finite(matrix.as_slice()) {
            refuse!("the columns hold values too large to work with"; "change their units");
        }
        let width = matrix.ncols();
        if matrix.is_empty() {
            return Ok(Self::empty(width));
        }
        let reduced = triangular_factor(matrix, response, context)?;
        let svd = Svd::of(
            reduced.columns(0, width).into_owned(),
            reduced.column(width).as_slice(),
            context,
        )?;
        let values = svd.values.iter().map(|value| value * value).collect();
        let pairs = svd.values.iter().zip(&svd.along_left);
        let xty = pairs.map(|(value, along)| value * along).collect();
        Ok(Self::new(values, svd.right, xty, SVD_ROUNDING))
    }

    /// From XᵀX and Xᵀy.
    pub fn of_cross_products(xtx: &Matrix, xty: &[f64], context: &Context) -> Result<Self> {
        if xtx.is_empty() {
            return Ok(Self::empty(0));
        }
        let eigen = symmetric_eigen(xtx.clone(), context)?;
        let descending = order((-&eigen.eigenvalues).as_slice());
        let values = descending
            .iter()
            .map(|&index| eigen.eigenvalues[index].max(0.0))
            .collect();
        let vectors = eigen.eigenvectors.select_columns(&descending);
        let rotated_xty = vectors
            .column_iter()
            .map(|vector| dot(vector.as_slice(), xty))
            .collect();
        Ok(Self::new(values, vectors, rotated_xty, EIGEN_ROUNDING))
    }

    /// Σ filter(value) · v vᵀXᵀy over the first `count` eigenvectors. A filter of 1/value gives
    /// least squares.
    pub fn combination(&self, filter: impl Fn(f64) -> f64, count: usize) -> Vec<f64> {
        let mut sum = vec![0.0; self.vectors.nrows()];
        for index in 0..self.rank.min(count) {
            let weight = filter(self.values[index]) * self.xty[index];
            add_scaled(&mut sum, weight, self.vectors.column(index).as_slice());
        }
        sum
    }

    /// The trace of the hat matrix, once `ridge` is added to every eigenvalue.
    pub fn effective_count(&self, ridge: f64) -> f64 {
        let values = self.values.iter().take(self.rank);
        values.map(|value| value / (value + ridge)).sum()
    }

    /// Least squares on the first eigenvectors, for each of these counts of them.
    pub fn running_combinations(&self, counts: RangeInclusive<usize>) -> Vec<Vec<f64>> {
        let mut sum = self.combination(f64::recip, counts.start().saturating_sub(1));
        let mut combinations = Vec::new();
        for count in counts {
            if (1..=self.rank).contains(&count) {
                let index = count - 1;
                let weight = self.xty[index] / self.values[index];
                add_scaled(&mut sum, weight, self.vectors.column(index).as_slice());
            }
            combinations.push(sum.clone());
        }
        combinations
    }
}

/// In no particular order. The matrix must not be empty.
pub fn symmetric_eigen(matrix: Matrix, context: &Context) -> Result<SymmetricEigen<f64, Dyn>> {
    if is_quick_to_decompose(&matrix) {
        return Ok(matrix.symmetric_eigen());
    }
    // With no eigenvalue below zero, they are the singular values.
    let lift = matrix.norm();
    let size = matrix.nrows();
    let lifted = matrix + Matrix::from_diagonal_element(size, size, lift);
    let svd = Svd::of(lifted, &vec![0.0; size], context)?;
    Ok(SymmetricEigen {
        eigenvalues: DVector::from_vec(svd.values).add_scalar(-lift),
        eigenvectors: svd.right,
    })
}

/// R of the QR factorisation of the matrix with the response as a last column, block by block.
fn triangular_factor(matrix: &Matrix, response: &[f64], context: &Context) -> Result<Matrix> {
    let width = matrix.ncols();
    let mut reduced = Matrix::zeros(0, width + 1);
    for rows in blocks(0..matrix.nrows(), NARROW_BLOCK_ROWS.max(2 * width)) {
        context.checkpoint()?;
        let height = reduced.nrows();
        reduced = reduced.insert_rows(height, rows.len(), 0.0);
        reduced
            .view_mut((height, 0), (rows.len(), width))
            .copy_from(&matrix.rows(rows.start, rows.len()));
        reduced
            .view_mut((height, width), (rows.len(), 1))
            .copy_from_slice(&response[rows]);
        reduced = upper_factor(reduced, context)?;
    }
    Ok(reduced)
}
