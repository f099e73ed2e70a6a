//! Singular values and eigenvalues, by nalgebra, behind guards for the inputs that it panics on.

use super::columns::NARROW_BLOCK_ROWS;
use super::kernels::{add_scaled, all_finite, dot};
use super::matrix::Matrix;
use super::parallel::blocks;
use super::stats::order;
use crate::context::Context;
use crate::error::Result;
use nalgebra::DVector;
use std::ops::RangeInclusive;

/// Singular values under 1e-12 of the largest are rounding, and eigenvalues are their squares.
const SVD_ROUNDING: f64 = 1e-24;
/// Eigenvalues of cross-products are good to some hundreds of roundings of the largest.
const EIGEN_ROUNDING: f64 = 1e-13;
/// An SVD's time grows with the cube of the width; past this, power iteration is much faster.
const MAX_SVD_COLUMNS: usize = 250;
/// Power iteration is slower than this only where the largest values are close, and then any of
/// them will do.
const MAX_POWER_ITERATIONS: usize = 500;
/// A gain per iteration well past the digits that are shown of a condition number.
const POWER_TOLERANCE: f64 = 1e-10;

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
        let svd = reduced.columns(0, width).into_owned().svd(true, true);
        let (u, v_t) = svd.u.zip(svd.v_t).expect("both were asked for");
        let singular = svd.singular_values;
        let values = singular.iter().map(|value| value * value).collect();
        let xty = u.tr_mul(&reduced.column(width)).component_mul(&singular);
        let xty = xty.as_slice().to_vec();
        Ok(Self::new(values, v_t.transpose(), xty, SVD_ROUNDING))
    }

    /// From XᵀX and Xᵀy.
    pub fn of_cross_products(xtx: &Matrix, xty: &[f64]) -> Self {
        if xtx.is_empty() {
            return Self::empty(0);
        }
        let eigen = xtx.clone().symmetric_eigen();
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
        Self::new(values, vectors, rotated_xty, EIGEN_ROUNDING)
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
        reduced = reduced.qr().unpack_r();
    }
    Ok(reduced)
}

/// The largest singular value. A condition number is this of a matrix times this of its inverse,
/// which stays accurate where the smallest singular value would be lost in rounding.
pub fn spectral_norm(matrix: &Matrix, context: &Context) -> Result<f64> {
    if matrix.is_empty() || !all_finite(matrix.as_slice()) {
        return Ok(f64::NAN);
    }
    let scale = matrix.amax();
    if scale == 0.0 {
        return Ok(f64::NAN);
    }
    let scaled = matrix / scale;
    let norm = if scaled.ncols() <= MAX_SVD_COLUMNS {
        scaled.singular_values().max()
    } else {
        norm_by_power_iteration(&scaled, context)?
    };
    Ok(scale * norm)
}

fn norm_by_power_iteration(matrix: &Matrix, context: &Context) -> Result<f64> {
    // An irregular start is unlikely to be orthogonal to the first singular vector.
    let start = DVector::from_fn(matrix.ncols(), |index, _| 1.5 + (index as f64).sin());
    let mut direction = start.normalize();
    let mut eigenvalue = 0.0;
    for _ in 0..MAX_POWER_ITERATIONS {
        context.checkpoint()?;
        let previous = eigenvalue;
        direction = matrix.tr_mul(&(matrix * direction));
        eigenvalue = direction.normalize_mut();
        if eigenvalue - previous <= POWER_TOLERANCE * eigenvalue {
            break;
        }
    }
    Ok(eigenvalue.sqrt())
}
