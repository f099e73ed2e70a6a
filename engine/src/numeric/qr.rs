//! A matrix as orthonormal columns times a triangle, in steps that can be interrupted.

use super::householder::{Reflector, reflected_onto};
use super::matrix::{Matrix, is_quick_to_decompose, to_columns};
use super::triangular::{Triangle, padded};
use crate::context::Context;
use crate::error::Result;

/// Some columns as Q times R. One that adds nothing at all to those before it gets no axis.
pub struct OrthonormalBasis {
    /// R.
    pub triangle: Triangle<f64>,
    reflectors: Vec<Reflector<f64>>,
    height: usize,
}

impl OrthonormalBasis {
    pub fn of(columns: &Matrix, context: &Context) -> Result<Self> {
        let floors = least_floors(columns);
        let mut reflectors = Vec::new();
        let keep = |more| reflectors.extend(more);
        Ok(Self {
            triangle: Triangle::by_reflecting(to_columns(columns), &floors, context, keep)?,
            reflectors,
            height: columns.nrows(),
        })
    }

    /// Q.
    pub fn axes(&self, context: &Context) -> Result<Matrix> {
        let axes = 0..self.reflectors.len();
        reflected_onto(&self.reflectors, axes, self.height, context)
    }

    /// The orthonormal columns that complete Q to a square.
    pub fn complement(&self, context: &Context) -> Result<Matrix> {
        let axes = self.reflectors.len()..self.height;
        reflected_onto(&self.reflectors, axes, self.height, context)
    }

    /// R, as a matrix.
    pub fn coordinates(&self) -> Matrix {
        padded(&self.triangle.columns, self.reflectors.len())
    }
}

/// Far under rounding, and yet enough that no reflector's square underflows.
fn least_floors(columns: &Matrix) -> Vec<f64> {
    let lengths = columns.column_iter().map(|column| column.norm());
    lengths
        .map(|length| f64::EPSILON.powi(2) * length)
        .collect()
}

/// R of the QR factorisation, with no more rows than columns.
pub fn upper_factor(matrix: Matrix, context: &Context) -> Result<Matrix> {
    if is_quick_to_decompose(&matrix) {
        return Ok(matrix.qr().unpack_r());
    }
    // Later columns have nothing left, once there is an axis for every row.
    let mut floors = least_floors(&matrix);
    floors.truncate(matrix.nrows());
    let triangle = Triangle::from_columns(to_columns(&matrix), &floors, context)?;
    Ok(padded(&triangle.columns, floors.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_basis_gives_its_columns_back_and_its_complement_is_orthogonal_to_them() {
        let columns = Matrix::from_column_slice(3, 3, &[1., 2., 2., 0., 0., 0., 3., 0., 4.]);
        let context = Context::default();
        let basis = OrthonormalBasis::of(&columns, &context).unwrap();
        let axes = basis.axes(&context).unwrap();
        assert!((&axes * basis.coordinates() - &columns).amax() < 1e-14);
        let rest = basis.complement(&context).unwrap();
        assert_eq!((axes.ncols(), rest.ncols()), (2, 1));
        assert!(rest.tr_mul(&columns).amax() < 1e-14 && (rest.norm() - 1.0).abs() < 1e-14);
    }

    #[test]
    fn a_large_factor_keeps_the_cross_products_whether_tall_or_wide() {
        for (height, width) in [(400, 200), (200, 400)] {
            let entry = |i: usize, j: usize| ((i * i + 3 * j) as f64 * j as f64).sin();
            let matrix = Matrix::from_fn(height, width, entry);
            assert!(!is_quick_to_decompose(&matrix));
            let factor = upper_factor(matrix.clone(), &Context::default()).unwrap();
            assert_eq!(factor.shape(), (200, width));
            assert!((factor.tr_mul(&factor) - matrix.tr_mul(&matrix)).amax() < 1e-10);
        }
    }
}
