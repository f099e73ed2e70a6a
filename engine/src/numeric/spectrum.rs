//! Singular values and eigenvalues, behind guards for the inputs that nalgebra panics on.

use super::columns::NARROW_BLOCK_ROWS;
use super::kernels::{add_scaled, all_finite, dot};
use super::matrix::{Matrix, is_quick_to_decompose};
use super::parallel::blocks;
use super::qr::upper_factor;
use super::real::Real;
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
/// An SVD's time grows with the cube of the width; past this, Lanczos's method is much faster.
const MAX_SVD_COLUMNS: usize = 60;
/// It is slower than this only where the largest values are close, and then any of them will do.
const MAX_LANCZOS_STEPS: usize = 60;
/// A gain per step well past the digits that are shown of a condition number.
const LANCZOS_TOLERANCE: f64 = 1e-10;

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

/// A matrix that is known by what it and its transpose do to a vector.
pub struct Operator<'a> {
    pub width: usize,
    pub times: &'a dyn Fn(&[f64]) -> Vec<f64>,
    pub transposed_times: &'a dyn Fn(&[f64]) -> Vec<f64>,
}

impl Operator<'_> {
    /// The largest singular value. A condition number is this of a matrix times this of its inverse,
    /// which stays accurate where the smallest singular value would be lost in rounding.
    pub fn spectral_norm(&self, context: &Context) -> Result<f64> {
        if self.width > MAX_SVD_COLUMNS {
            return self.norm_by_lanczos(context);
        }
        let column = |index| DVector::from_vec((self.times)(&f64::unit(index, self.width)));
        let columns: Vec<DVector<f64>> = (0..self.width).map(column).collect();
        let scale = columns.iter().map(DVector::amax).fold(0.0, f64::max);
        if scale == 0.0 || !columns.iter().all(|it| all_finite(it.as_slice())) {
            return Ok(f64::NAN);
        }
        let scaled = Matrix::from_columns(&columns) / scale;
        Ok(scale * scaled.singular_values().max())
    }

    /// Golub and Kahan's bidiagonal matrix has the largest singular value after a few steps.
    fn norm_by_lanczos(&self, context: &Context) -> Result<f64> {
        // An irregular start is unlikely to be orthogonal to the first singular vector.
        let mut right = Vec::from_iter((0..self.width).map(|index| 1.5 + (index as f64).sin()));
        normalise(&mut right);
        let (mut left, mut above) = (Vec::new(), 0.0);
        let mut bidiagonal = Matrix::zeros(0, 1);
        let mut norm = 0.0;
        for step in 0..MAX_LANCZOS_STEPS {
            context.checkpoint()?;
            let earlier = std::mem::replace(&mut left, (self.times)(&right));
            add_scaled(&mut left, -above, &earlier);
            let diagonal = normalise(&mut left);
            let earlier = std::mem::replace(&mut right, (self.transposed_times)(&left));
            add_scaled(&mut right, -diagonal, &earlier);
            above = normalise(&mut right);
            bidiagonal = bidiagonal.resize(step + 1, step + 2, 0.0);
            (bidiagonal[(step, step)], bidiagonal[(step, step + 1)]) = (diagonal, above);
            let scale = bidiagonal.amax();
            if scale == 0.0 || !all_finite(bidiagonal.as_slice()) {
                return Ok(f64::NAN);
            }
            let earlier = norm;
            norm = scale * (&bidiagonal / scale).singular_values().max();
            if norm - earlier <= LANCZOS_TOLERANCE * norm {
                break;
            }
        }
        Ok(norm)
    }
}

/// Gives the length that it had, even where the square of that could not be held.
fn normalise(vector: &mut [f64]) -> f64 {
    let scale = vector.iter().map(|value| value.abs()).fold(0.0, f64::max);
    if scale == 0.0 {
        return 0.0;
    }
    let squares: f64 = vector.iter().map(|value| (value / scale).powi(2)).sum();
    let length = scale * squares.sqrt();
    vector.iter_mut().for_each(|value| *value /= length);
    length
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_norm_of_a_diagonal_matrix_is_its_largest_entry_at_any_width() {
        for width in [3, 400] {
            let times = |vector: &[f64]| {
                let entries = vector.iter().enumerate();
                Vec::from_iter(entries.map(|(index, value)| 6e150 * value / (index + 2) as f64))
            };
            let operator = Operator {
                width,
                times: &times,
                transposed_times: &times,
            };
            let norm = operator.spectral_norm(&Context::default()).unwrap();
            assert!((norm / 3e150 - 1.0).abs() < 1e-9, "{norm}");
        }
    }
}
