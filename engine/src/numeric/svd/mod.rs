//! The singular value decomposition.
//!
//! nalgebra's cannot be interrupted, so a large matrix goes by the method of Golub and Kahan (1965)
//! in short parallel steps: reflections make it bidiagonal, and rotations then make that diagonal.

mod bidiagonal;
mod rotations;
mod sweeps;

use super::householder::reflect;
use super::matrix::{Matrix, is_quick_to_decompose};
use super::stats::order;
use crate::context::{Context, require_memory};
use crate::error::Result;
use bidiagonal::Reduction;
use nalgebra::DVector;
use rotations::Rotated;

/// The matrix, its reflectors, and its singular vectors before and after rotating.
const COPIES_HELD: f64 = 4.0;

pub struct Svd {
    /// Largest first; as many as the shorter side has.
    pub values: Vec<f64>,
    /// The right singular vectors, as columns.
    pub right: Matrix,
    /// Some vector's product with each left singular vector.
    pub along_left: Vec<f64>,
}

impl Svd {
    /// The matrix must be finite, and not empty.
    pub fn of(matrix: Matrix, vector: &[f64], context: &Context) -> Result<Self> {
        if !is_quick_to_decompose(&matrix) {
            return Self::in_steps(matrix, vector, context);
        }
        let svd = matrix.svd(true, true);
        let (left, right) = svd.u.zip(svd.v_t).expect("both were asked for");
        Ok(Self {
            values: svd.singular_values.data.into(),
            right: right.transpose(),
            along_left: left.tr_mul(&DVector::from_column_slice(vector)).data.into(),
        })
    }

    fn in_steps(mut matrix: Matrix, vector: &[f64], context: &Context) -> Result<Self> {
        require_memory(COPIES_HELD * matrix.len() as f64, "this decomposition")?;
        let scale = matrix.amax().max(f64::MIN_POSITIVE);
        matrix /= scale;
        let is_wide = matrix.nrows() < matrix.ncols();
        let tall = if is_wide { matrix.transpose() } else { matrix };
        let reduction = Reduction::of(tall, context)?;
        let count = reduction.bidiagonal.diagonal.len();

        // Transposing has swapped the sides.
        let mut vector = vector.to_vec();
        let right = if is_wide {
            reflect(&reduction.of_rows, &mut vector[1..]);
            reduction.left_basis(context)?
        } else {
            reflect(&reduction.of_columns, &mut vector);
            reduction.right_basis(context)?
        };
        let mut right = Rotated::new(&right);
        let mut along_left = Rotated::new(&Matrix::from_row_slice(1, count, &vector[..count]));
        let sides = match is_wide {
            true => [&mut right, &mut along_left],
            false => [&mut along_left, &mut right],
        };
        let signed = reduction.bidiagonal.diagonalise(sides, context)?;

        let descending = order(&Vec::from_iter(signed.iter().map(|value| -value.abs())));
        let along_left = along_left.finish(context)?;
        let along = |&at: &usize| along_left[at] * signed[at].signum();
        let value = |&at: &usize| scale * signed[at].abs();
        Ok(Self {
            values: descending.iter().map(value).collect(),
            right: right.finish(context)?.select_columns(&descending),
            along_left: descending.iter().map(along).collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn irregular(height: usize, width: usize) -> Matrix {
        Matrix::from_fn(height, width, |i, j| {
            ((i * i + 7 * j + 1) as f64 * j as f64).sin()
        })
    }

    #[track_caller]
    fn assert_as_nalgebra(matrix: Matrix) {
        let vector = DVector::from_fn(matrix.nrows(), |row, _| (row as f64).cos());
        let context = Context::default();
        let own = Svd::in_steps(matrix.clone(), vector.as_slice(), &context).unwrap();
        let values = DVector::from_vec(own.values);
        let tolerance = 1e-12 * values[0].max(1.0);
        assert!((&values - matrix.singular_values()).amax() < tolerance);
        assert!(own.right.tr_mul(&own.right).is_identity(1e-12));
        let scaled_left = &matrix * &own.right;
        let squares = Matrix::from_diagonal(&values.component_mul(&values));
        assert!((scaled_left.tr_mul(&scaled_left) - squares).amax() <= tolerance * values[0]);
        let products = DVector::from_vec(own.along_left).component_mul(&values);
        assert!((scaled_left.tr_mul(&vector) - products).amax() < 10.0 * tolerance);
    }

    #[test]
    fn the_steps_give_what_nalgebra_does_for_any_shape() {
        for (height, width) in [(1, 1), (1, 5), (5, 1), (70, 70), (150, 40), (40, 150)] {
            assert_as_nalgebra(irregular(height, width).add_scalar(0.5));
        }
    }

    #[test]
    fn zeros_and_repeated_values_do_not_stop_the_steps() {
        let mut dependent = irregular(60, 40);
        for column in [7, 20, 39] {
            dependent.set_column(column, &(dependent.column(2) - dependent.column(3)));
        }
        assert_as_nalgebra(dependent.transpose());
        assert_as_nalgebra(dependent);
        assert_as_nalgebra(Matrix::zeros(5, 4));
        assert_as_nalgebra(Matrix::identity(40, 40).add_scalar(-0.025));
    }

    #[test]
    fn an_interruption_stops_the_steps() {
        let context = Context::default();
        context.interrupt();
        assert!(Svd::in_steps(irregular(5, 4), &[0.0; 5], &context).is_err());
    }
}
