//! Mends a two-way clustered meat, which is a difference of sums of squares and so may give some
//! combinations a negative variance. Negative eigenvalues become zero (Cameron, Gelbach and Miller
//! 2011), which can only raise a variance.

use crate::numeric::Matrix;
use crate::numeric::solve::Solution;

/// An eigenvalue within this share of the largest is zero but for rounding.
const EIGENVALUE_ROUNDING: f64 = 1e-12;
/// Where the coefficients' scales differ by more than this, the eigenvalues of their covariance
/// lose the smaller variances altogether.
const MOST_UNEQUAL_SCALES: f64 = 1e6;

pub struct Clipped {
    pub meat: Matrix,
    /// Orthonormal columns that span what is left with no variance; none if nothing was negative.
    pub flattened: Matrix,
}

/// The constant of a model that absorbs effects is no coefficient, and its meat is negative as a
/// rule, so `sets_constant_aside` keeps it from moving the others.
pub fn clipped(meat: &Matrix, bread: &Solution, sets_constant_aside: bool) -> Clipped {
    let first = usize::from(sets_constant_aside && bread.is_kept(0));
    let size = bread.rank() - first;
    let block = |matrix: &Matrix| matrix.view((first, first), (size, size)).into_owned();
    let to_coefficients = block(&bread.root().select_rows(&bread.kept));
    let inner = clipped_as_coefficients(block(meat), &to_coefficients);
    let mut whole = inner.meat.insert_rows(0, first, 0.0);
    whole = whole.insert_columns(0, first, 0.0);
    if first > 0 {
        whole[(0, 0)] = meat[(0, 0)].max(0.0);
    }
    Clipped {
        meat: whole,
        flattened: inner.flattened.insert_rows(0, first, 0.0),
    }
}

/// The convention is to clip the covariance of the coefficients themselves. Where rounding rules
/// that out, it is done in the orthonormal basis.
fn clipped_as_coefficients(meat: Matrix, to_coefficients: &Matrix) -> Clipped {
    let size = meat.nrows();
    if !is_indefinite(&meat) {
        let flattened = Matrix::zeros(size, 0);
        return Clipped { meat, flattened };
    }
    let scales = to_coefficients
        .map(|it| it * it)
        .column_sum()
        .map(f64::sqrt);
    let inverse = to_coefficients.clone().try_inverse();
    let Some(inverse) = inverse.filter(|_| scales.max() <= MOST_UNEQUAL_SCALES * scales.min())
    else {
        return without_negative_eigenvalues(meat);
    };
    let covariance = to_coefficients * meat * to_coefficients.transpose();
    let clipped = without_negative_eigenvalues(covariance);
    let mut flattened = to_coefficients.tr_mul(&clipped.flattened);
    if !flattened.is_empty() {
        flattened = flattened.qr().q();
    }
    Clipped {
        meat: &inverse * clipped.meat * inverse.transpose(),
        flattened,
    }
}

fn is_indefinite(meat: &Matrix) -> bool {
    if meat.is_empty() || !meat.iter().all(|value| value.is_finite()) {
        return false;
    }
    let eigenvalues = meat.symmetric_eigenvalues();
    eigenvalues.min() < -EIGENVALUE_ROUNDING * eigenvalues.amax()
}

fn without_negative_eigenvalues(matrix: Matrix) -> Clipped {
    let mut eigen = matrix.symmetric_eigen();
    let indices = 0..eigen.eigenvalues.len();
    let negative: Vec<usize> = indices.filter(|&at| eigen.eigenvalues[at] < 0.0).collect();
    eigen.eigenvalues.apply(|value| *value = value.max(0.0));
    Clipped {
        meat: eigen.recompose(),
        flattened: eigen.eigenvectors.select_columns(&negative),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_negative_part_goes() {
        // Its eigenvalues are 3, along (1, 1), and −1, along (1, −1).
        let meat = Matrix::from_row_slice(2, 2, &[1.0, 2.0, 2.0, 1.0]);
        for scales in [[1.0, 1.0], [1.0, 1e-9]] {
            let to_coefficients = Matrix::from_partial_diagonal(2, 2, &scales);
            let clipped = clipped_as_coefficients(meat.clone(), &to_coefficients);
            assert!(clipped.meat.add_scalar(-1.5).amax() < 1e-12);
            assert_eq!(clipped.flattened.ncols(), 1);
            assert!(clipped.flattened.sum().abs() < 1e-12);
        }
    }
}
