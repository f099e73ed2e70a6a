//! Singular values and eigenvalues, by nalgebra, behind guards for the inputs that it panics on.

use super::Matrix;
use super::kernels::{add_scaled, all_finite, dot};
use crate::context::checkpoint;
use crate::error::Result;
use nalgebra::DVector;

/// The eigenvalues of XᵀX, largest first, each with its eigenvector as a column.
pub struct Spectrum {
    pub values: Vec<f64>,
    pub vectors: Matrix,
    /// Each eigenvector's product with Xᵀy.
    xty: Vec<f64>,
    /// The number of values that are more than rounding.
    pub rank: usize,
}

impl Spectrum {
    fn new(values: Vec<f64>, vectors: Matrix, xty: Vec<f64>, rounding: f64) -> Self {
        Self {
            rank: values
                .iter()
                .filter(|value| **value > rounding * values[0])
                .count(),
            values,
            vectors,
            xty,
        }
    }

    /// From X itself, which keeps the small values accurate.
    pub fn of_columns(matrix: &Matrix, response: &[f64]) -> Result<Self> {
        if !all_finite(matrix.as_slice()) {
            refuse!("the columns hold values too large to work with"; "change their units");
        }
        let width = matrix.ncols();
        if matrix.is_empty() {
            return Ok(Self::new(
                Vec::new(),
                Matrix::zeros(width, 0),
                Vec::new(),
                0.0,
            ));
        }
        let mut reduced = Matrix::zeros(0, width + 1);
        for rows in super::columns::blocks(0..matrix.nrows(), 504.max(2 * width)) {
            checkpoint()?;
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
        let svd = reduced.columns(0, width).into_owned().svd(true, true);
        let (left, right) = svd.u.zip(svd.v_t).expect("both were asked for");
        let xty = left
            .tr_mul(&reduced.column(width))
            .component_mul(&svd.singular_values);
        Ok(Self::new(
            svd.singular_values
                .iter()
                .map(|value| value * value)
                .collect(),
            right.transpose(),
            xty.as_slice().to_vec(),
            1e-24,
        ))
    }

    pub fn of_cross_products(cross: &Matrix, with_response: &[f64]) -> Self {
        if cross.is_empty() {
            return Self::new(Vec::new(), cross.clone(), Vec::new(), 0.0);
        }
        let eigen = cross.clone().symmetric_eigen();
        let order = super::stats::order((-&eigen.eigenvalues).as_slice());
        let vectors = eigen.eigenvectors.select_columns(&order);
        let xty = vectors
            .column_iter()
            .map(|vector| dot(vector.as_slice(), with_response))
            .collect();
        Self::new(
            order
                .iter()
                .map(|&index| eigen.eigenvalues[index].max(0.0))
                .collect(),
            vectors,
            xty,
            1e-13,
        )
    }

    /// Σ filter(value) · v vᵀXᵀy over the first `count` eigenvectors. A filter of 1/value gives least squares.
    pub fn combination(&self, filter: impl Fn(f64) -> f64, count: usize) -> Vec<f64> {
        let mut sum = vec![0.0; self.vectors.nrows()];
        (0..self.rank.min(count)).for_each(|index| {
            add_scaled(
                &mut sum,
                filter(self.values[index]) * self.xty[index],
                self.vectors.column(index).as_slice(),
            )
        });
        sum
    }

    /// Least squares on the first eigenvectors, for each of these counts of them.
    pub fn running_combinations(&self, counts: std::ops::RangeInclusive<usize>) -> Vec<Vec<f64>> {
        let mut sum = self.combination(f64::recip, counts.start().saturating_sub(1));
        let extend = |count: usize| {
            if (1..=self.rank).contains(&count) {
                add_scaled(
                    &mut sum,
                    self.xty[count - 1] / self.values[count - 1],
                    self.vectors.column(count - 1).as_slice(),
                );
            }
            sum.clone()
        };
        counts.map(extend).collect()
    }
}

/// The largest singular value. A condition number is this of a matrix times this of its inverse, which stays accurate
/// where the smallest singular value would be lost in rounding.
pub fn spectral_norm(matrix: &Matrix) -> Result<f64> {
    const LARGEST_FOR_SVD: usize = 250;
    let scale = if matrix.is_empty() {
        0.0
    } else {
        matrix.amax()
    };
    if scale == 0.0 || !all_finite(matrix.as_slice()) {
        return Ok(f64::NAN);
    }
    let matrix = matrix / scale;
    if matrix.ncols() <= LARGEST_FOR_SVD {
        return Ok(scale * matrix.singular_values().max());
    }
    let mut direction =
        DVector::from_fn(matrix.ncols(), |index, _| 1.5 + (index as f64).sin()).normalize();
    let mut square = 0.0;
    for _ in 0..500 {
        checkpoint()?;
        direction = matrix.tr_mul(&(&matrix * direction));
        let previous = std::mem::replace(&mut square, direction.normalize_mut());
        if square - previous <= 1e-10 * square {
            break;
        }
    }
    Ok(scale * square.sqrt())
}
