//! Mends a two-way clustered meat, which is a difference of sums of squares and so may give some
//! combinations a negative variance. Negative eigenvalues become zero (Cameron, Gelbach and Miller
//! 2011), which can only raise a variance.

use super::covariance::Covariance;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::Matrix;
use crate::numeric::columns::in_parallel;
use crate::numeric::matrix::{product_in_steps, to_columns};
use crate::numeric::qr::OrthonormalBasis;
use crate::numeric::solve::Solution;
use crate::numeric::spectrum::symmetric_eigen;
use crate::numeric::triangular::{Triangle, padded};

/// An eigenvalue within this share of the whole is zero but for rounding.
const EIGENVALUE_ROUNDING: f64 = 1e-12;
/// Where the coefficients' scales differ by more than this, the eigenvalues of their covariance
/// lose the smaller variances altogether.
const MOST_UNEQUAL_SCALES: f64 = 1e6;

/// Gives orthonormal columns that span what is left with no variance; none if nothing was negative.
///
/// The constant of a model that absorbs effects is no coefficient, and its meat is negative as a
/// rule, so `sets_constant_aside` keeps it from moving the others.
pub fn clip(
    meat: &mut Matrix,
    bread: &Solution,
    classic: &Covariance,
    sets_constant_aside: bool,
    context: &Context,
) -> Result<Matrix> {
    let first = usize::from(sets_constant_aside && bread.is_kept(0));
    let size = bread.rank() - first;
    let block = |matrix: &Matrix| matrix.view((first, first), (size, size)).into_owned();
    let to_coefficients = block(&classic.whitened_coefficients(&bread.kept));
    let mut inner = block(meat);
    let flattened = clip_as_coefficients(&mut inner, &to_coefficients, context)?;
    let of_constant = meat.get(0).map_or(0.0, |it| it.max(0.0));
    *meat = inner
        .insert_rows(0, first, 0.0)
        .insert_columns(0, first, 0.0);
    if first > 0 {
        meat[(0, 0)] = of_constant;
    }
    Ok(flattened.insert_rows(0, first, 0.0))
}

/// The convention is to clip the covariance of the coefficients themselves. Where rounding rules
/// that out, it is done in the orthonormal basis.
fn clip_as_coefficients(
    meat: &mut Matrix,
    to_coefficients: &Matrix,
    context: &Context,
) -> Result<Matrix> {
    if !is_indefinite(meat, context)? {
        return Ok(Matrix::zeros(meat.nrows(), 0));
    }
    let product = |left: &Matrix, right: &Matrix| product_in_steps(left, right, context);
    let scales = to_coefficients
        .map(|it| it * it)
        .column_sum()
        .map(f64::sqrt);
    let (deficit, flattened) = if scales.max() <= MOST_UNEQUAL_SCALES * scales.min() {
        let transposed = to_coefficients.transpose();
        let covariance = product(&product(to_coefficients, meat)?, &transposed)?;
        let deficit = deficit_root(covariance, context)?;
        let flattened = product(&transposed, &deficit)?;
        (solved(to_coefficients, &deficit, context)?, flattened)
    } else {
        let deficit = deficit_root(meat.clone(), context)?;
        (deficit.clone(), deficit)
    };
    *meat += product(&deficit, &deficit.transpose())?;
    OrthonormalBasis::of(&flattened, context)?.axes(context)
}

fn is_indefinite(meat: &Matrix, context: &Context) -> Result<bool> {
    if meat.is_empty() || !meat.iter().all(|value| value.is_finite()) {
        return Ok(false);
    }
    // Lifted past its rounding, any other has Cholesky's factor.
    let size = meat.nrows();
    let lift = EIGENVALUE_ROUNDING * meat.norm().max(f64::MIN_POSITIVE);
    let lifted = meat + Matrix::from_diagonal_element(size, size, lift);
    let factor = Triangle::from_cross_products(&lifted, &vec![0.0; size], context)?;
    Ok(factor.kept.len() < size)
}

/// A root of what lifts the negative eigenvalues to zero.
fn deficit_root(matrix: Matrix, context: &Context) -> Result<Matrix> {
    let mut eigen = symmetric_eigen(matrix, context)?;
    let values = &eigen.eigenvalues;
    let negative: Vec<usize> = (0..values.len()).filter(|&at| values[at] < 0.0).collect();
    for &at in &negative {
        eigen
            .eigenvectors
            .column_mut(at)
            .scale_mut((-values[at]).sqrt());
    }
    Ok(eigen.eigenvectors.select_columns(&negative))
}

/// The X of `square` · X = `sides`.
fn solved(square: &Matrix, sides: &Matrix, context: &Context) -> Result<Matrix> {
    let size = square.ncols();
    let columns = [to_columns(square), to_columns(sides)].concat();
    let triangle = Triangle::from_columns(columns, &vec![0.0; size], context)?;
    let solutions = in_parallel(&triangle.columns[size..], |side| {
        context.checkpoint()?;
        Ok(triangle.solve(&side[..triangle.kept.len()]))
    })?;
    Ok(padded(&solutions, size))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_negative_part_goes() {
        for scales in [[1.0, 1.0], [1.0, 1e-9]] {
            // Its eigenvalues are 3, along (1, 1), and −1, along (1, −1).
            let mut meat = Matrix::from_row_slice(2, 2, &[1.0, 2.0, 2.0, 1.0]);
            let to_coefficients = Matrix::from_partial_diagonal(2, 2, &scales);
            let flattened =
                clip_as_coefficients(&mut meat, &to_coefficients, &Context::default()).unwrap();
            assert!(meat.add_scalar(-1.5).amax() < 1e-12);
            assert_eq!(flattened.ncols(), 1);
            assert!(flattened.sum().abs() < 1e-12);
        }
    }
}
