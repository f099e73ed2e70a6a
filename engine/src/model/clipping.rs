//! Mends a two-way clustered meat, which is a difference of sums of squares and so may give some
//! combinations a negative variance. Negative eigenvalues become zero (Cameron, Gelbach and Miller
//! 2011), which can only raise a variance.

use super::covariance::Covariance;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::Matrix;
use crate::numeric::columns::in_parallel;
use crate::numeric::matrix::{product_in_steps, row_squares, square_in_steps, to_columns};
use crate::numeric::qr::OrthonormalBasis;
use crate::numeric::solve::Solution;
use crate::numeric::spectrum::symmetric_eigen;
use crate::numeric::stats::range;
use crate::numeric::triangular::{Triangle, padded};
use std::borrow::Cow;

/// An eigenvalue within this share of the whole is zero but for rounding.
const EIGENVALUE_ROUNDING: f64 = 1e-12;
/// Where the coefficients' scales differ by more than this, the eigenvalues of their covariance
/// lose the smaller variances altogether.
const MOST_UNEQUAL_SCALES: f64 = 1e6;
/// An eigenvalue under this share of the largest has lost over a third of its digits.
const SMALL_EIGENVALUE: f64 = 1e-6;
/// So many more rounds reach the squares of the most unequal scales.
const REFINEMENTS: usize = 2;

/// Gives orthonormal columns that span what is left with no variance; none if nothing was negative.
///
/// The constant of a model that absorbs effects is no coefficient, and its meat is negative as a
/// rule, so `sets_constant_aside` keeps it from moving the others. Its axis is the first, since no
/// levels are eliminated beside absorbed effects.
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
    let scales = row_squares(to_coefficients).into_iter().map(f64::sqrt);
    let (least, most) = range(&Vec::from_iter(scales));
    let to_coefficients = match most <= MOST_UNEQUAL_SCALES * least {
        true => Cow::Borrowed(to_coefficients),
        false => Cow::Owned(Matrix::identity(meat.nrows(), meat.nrows())),
    };
    let (values, vectors) = graded_eigen(meat, &to_coefficients.transpose(), REFINEMENTS, context)?;
    let (negative, others): (Vec<usize>, Vec<usize>) =
        (0..values.len()).partition(|&at| values[at] < 0.0);
    let mut root = vectors.select_columns(&others);
    for (mut column, at) in root.column_iter_mut().zip(others) {
        column *= values[at].sqrt();
    }
    *meat = square_in_steps(&solved(&to_coefficients, &root, context)?, context)?;
    let flattened = vectors.select_columns(&negative);
    let flattened = product_in_steps(&to_coefficients.transpose(), &flattened, context)?;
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

/// The eigenvalues and eigenvectors of the covariance of these columns of whitened gradients. The
/// small ones, which rounding would lose beside the large, are found again among themselves.
fn graded_eigen(
    meat: &Matrix,
    gradients: &Matrix,
    refinements: usize,
    context: &Context,
) -> Result<(Vec<f64>, Matrix)> {
    let product = |left: &Matrix, right: &Matrix| product_in_steps(left, right, context);
    let covariance = product(&gradients.transpose(), &product(meat, gradients)?)?;
    let eigen = symmetric_eigen(covariance, context)?;
    let least = SMALL_EIGENVALUE * eigen.eigenvalues.amax();
    let (mut values, mut vectors): (Vec<f64>, _) =
        (eigen.eigenvalues.data.into(), eigen.eigenvectors);
    let small = Vec::from_iter((0..values.len()).filter(|&at| values[at].abs() < least));
    if refinements > 0 && !small.is_empty() {
        let span = vectors.select_columns(&small);
        let (own_values, within) =
            graded_eigen(meat, &product(gradients, &span)?, refinements - 1, context)?;
        let own_vectors = product(&span, &within)?;
        for (position, at) in small.into_iter().enumerate() {
            values[at] = own_values[position];
            vectors.set_column(at, &own_vectors.column(position));
        }
    }
    Ok((values, vectors))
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
