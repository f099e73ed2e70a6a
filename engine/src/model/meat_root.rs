//! A square root of a meat that is held in full.

use crate::context::Context;
use crate::error::Result;
use crate::numeric::Matrix;
use crate::numeric::matrix::product_in_steps;
use crate::numeric::spectrum::symmetric_eigen;
use crate::numeric::triangular::{Triangle, padded};

/// The meat has no variance in a direction of which less than this share remains after the others.
/// It is made of cross-products, which cannot see much under the root of the rounding error.
const MEAT_RANK_FLOOR: f64 = 1e-7;
/// Dividing by a smaller remainder would spread its rounding over the directions after it.
const WEAK_REMAINDER: f64 = 1e-3;

/// A lower triangle if the meat has full rank. If not, its weak directions are taken last.
pub(super) fn meat_root(meat: &Matrix, context: &Context) -> Result<Matrix> {
    let root_of = |it: Triangle<f64>| padded(&it.columns, it.kept.len()).transpose();
    let plain = triangle_of(meat, MEAT_RANK_FLOOR, context)?;
    let is_weak =
        |&axis: &usize| plain.remaining[axis] <= WEAK_REMAINDER * meat[(axis, axis)].sqrt();
    if plain.kept.len() == meat.nrows() || !plain.kept.iter().any(is_weak) {
        return Ok(root_of(plain));
    }
    let strong = triangle_of(meat, WEAK_REMAINDER, context)?;
    let weak = (0..meat.nrows()).filter(|axis| strong.kept.binary_search(axis).is_err());
    let weak: Vec<usize> = weak.collect();
    let order = [strong.kept, weak].concat();
    let reordered = Matrix::from_fn(order.len(), order.len(), |a, b| meat[(order[a], order[b])]);
    let root = root_of(triangle_of(&reordered, MEAT_RANK_FLOOR, context)?);
    let mut places = Vec::from_iter(0..order.len());
    places.sort_by_key(|&place| order[place]);
    Ok(root.select_rows(&places))
}

/// Passes over each direction of which less than this share remains after those before it.
fn triangle_of(meat: &Matrix, least_share: f64, context: &Context) -> Result<Triangle<f64>> {
    let diagonal = meat.diagonal();
    let floor = |variance: &f64| least_share * variance.max(0.0).sqrt();
    let floors: Vec<f64> = diagonal.iter().map(floor).collect();
    Triangle::from_cross_products(meat, &floors, context)
}

/// Rounding can lift a direction that has no variance above the floor, and a test along it would be huge.
pub(super) fn with_rank_of_at_most(root: Matrix, rank: usize, context: &Context) -> Result<Matrix> {
    if root.ncols() <= rank || !root.iter().all(|value| value.is_finite()) {
        return Ok(root);
    }
    let eigen = symmetric_eigen(
        product_in_steps(&root.transpose(), &root, context)?,
        context,
    )?;
    let mut largest_first = Vec::from_iter(0..root.ncols());
    largest_first.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    let leading = eigen.eigenvectors.select_columns(&largest_first[..rank]);
    product_in_steps(&root, &leading, context)
}
