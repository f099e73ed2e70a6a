//! Singular values and eigenvalues, by nalgebra, behind guards for the inputs that it panics on.

use super::Matrix;
use super::kernels::all_finite;
use crate::context::checkpoint;
use crate::error::Result;
use nalgebra::DVector;

/// The eigenvalues of XᵀX, largest first, each with its eigenvector as a column.
pub struct Spectrum {
    pub values: Vec<f64>,
    pub vectors: Matrix,
}

impl Spectrum {
    /// From X itself, which keeps the small values accurate.
    pub fn of_columns(matrix: &Matrix) -> Result<Self> {
        if !all_finite(matrix.as_slice()) {
            refuse!("the columns hold values too large to work with"; "change their units");
        }
        if matrix.is_empty() {
            return Ok(Self { values: Vec::new(), vectors: Matrix::zeros(matrix.ncols(), 0) });
        }
        let mut reduced = Matrix::zeros(0, matrix.ncols());
        for rows in super::columns::blocks(0..matrix.nrows(), 504.max(2 * matrix.ncols())) {
            checkpoint()?;
            let height = reduced.nrows();
            reduced = reduced.insert_rows(height, rows.len(), 0.0);
            reduced.rows_mut(height, rows.len()).copy_from(&matrix.rows(rows.start, rows.len()));
            reduced = reduced.qr().unpack_r();
        }
        let svd = reduced.svd(false, true);
        let vectors = svd.v_t.expect("it was asked for").transpose();
        Ok(Self { values: svd.singular_values.iter().map(|value| value * value).collect(), vectors })
    }

    pub fn of_cross_products(cross: &Matrix) -> Self {
        if cross.is_empty() {
            return Self { values: Vec::new(), vectors: cross.clone() };
        }
        let eigen = cross.clone().symmetric_eigen();
        let mut order: Vec<usize> = (0..cross.ncols()).collect();
        order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
        let values = order.iter().map(|&index| eigen.eigenvalues[index].max(0.0)).collect();
        Self { values, vectors: eigen.eigenvectors.select_columns(&order) }
    }
}

/// The largest singular value. A condition number is this of a matrix times this of its inverse, which stays accurate
/// where the smallest singular value would be lost in rounding.
pub fn spectral_norm(matrix: &Matrix) -> Result<f64> {
    const LARGEST_FOR_SVD: usize = 250;
    let scale = if matrix.is_empty() { 0.0 } else { matrix.amax() };
    if scale == 0.0 || !all_finite(matrix.as_slice()) {
        return Ok(f64::NAN);
    }
    let matrix = matrix / scale;
    if matrix.ncols() <= LARGEST_FOR_SVD {
        return Ok(scale * matrix.singular_values().max());
    }
    let mut direction = DVector::from_fn(matrix.ncols(), |index, _| 1.5 + (index as f64).sin()).normalize();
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
