//! Algebra on matrices as small as one level's effects. There is one for each level, so they are
//! slices, by columns, and nothing is allocated.

use crate::numeric::matrix::Matrix;
use crate::numeric::stats::order;

/// `out = left · right`, where `right` is `k` × `k`.
#[inline(always)]
pub fn multiply(k: usize, left: &[f64], right: &[f64], out: &mut [f64]) {
    let rows = left.len() / k;
    for column in 0..k {
        let out = &mut out[column * rows..][..rows];
        let factor = right[column * k];
        for (sum, value) in out.iter_mut().zip(left) {
            *sum = factor * value;
        }
        for inner in 1..k {
            let factor = right[column * k + inner];
            for (sum, value) in out.iter_mut().zip(&left[inner * rows..]) {
                *sum += factor * value;
            }
        }
    }
}

#[inline(always)]
pub fn transpose(k: usize, matrix: &mut [f64]) {
    for column in 0..k {
        for row in 0..column {
            matrix.swap(column * k + row, row * k + column);
        }
    }
}

/// The eigenvalues of a symmetric matrix, from the largest, and their vectors.
pub fn eigen(matrix: &Matrix) -> (Vec<f64>, Matrix) {
    if matrix.is_empty() {
        return (Vec::new(), Matrix::zeros(0, 0));
    }
    let eigen = ((matrix + matrix.transpose()) / 2.0).symmetric_eigen();
    let descending = order((-&eigen.eigenvalues).as_slice());
    let values = descending.iter().map(|&i| eigen.eigenvalues[i]).collect();
    (values, eigen.eigenvectors.select_columns(&descending))
}

/// `matrix` with each column times its factor.
pub fn scaled_columns(mut matrix: Matrix, factors: impl IntoIterator<Item = f64>) -> Matrix {
    for (mut column, factor) in matrix.column_iter_mut().zip(factors) {
        column *= factor;
    }
    matrix
}
