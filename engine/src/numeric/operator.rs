//! The largest singular value of a matrix that is never written out.

use super::kernels::{add_scaled, all_finite};
use super::matrix::Matrix;
use super::real::Real;
use crate::context::Context;
use crate::error::Result;
use nalgebra::DVector;

/// An SVD's time grows with the cube of the width; past this, Lanczos's method is much faster.
const MAX_SVD_COLUMNS: usize = 60;
/// It is slower than this only where the largest values are close, and then any of them will do.
const MAX_LANCZOS_STEPS: usize = 60;
/// A gain per step well past the digits that are shown of a condition number.
const LANCZOS_TOLERANCE: f64 = 1e-10;

/// A matrix that is known by what it and its transpose do to a vector.
pub struct Operator<'a> {
    pub width: usize,
    pub times: &'a dyn Fn(&[f64]) -> Vec<f64>,
    pub transposed_times: &'a dyn Fn(&[f64]) -> Vec<f64>,
}

impl Operator<'_> {
    /// The largest singular value. A condition number is this of a matrix times this of its inverse,
    /// which stays accurate where the smallest singular value would be lost in rounding.
    pub fn spectral_norm(&self, context: &Context) -> Result<f64> {
        if self.width > MAX_SVD_COLUMNS {
            return self.norm_by_lanczos(context);
        }
        let column = |index| DVector::from_vec((self.times)(&f64::unit(index, self.width)));
        let columns: Vec<DVector<f64>> = (0..self.width).map(column).collect();
        let scale = columns.iter().map(DVector::amax).fold(0.0, f64::max);
        if scale == 0.0 || !columns.iter().all(|it| all_finite(it.as_slice())) {
            return Ok(f64::NAN);
        }
        let scaled = Matrix::from_columns(&columns) / scale;
        Ok(scale * scaled.singular_values().max())
    }

    /// Golub and Kahan's bidiagonal matrix has the largest singular value after a few steps.
    fn norm_by_lanczos(&self, context: &Context) -> Result<f64> {
        // An irregular start is unlikely to be orthogonal to the first singular vector.
        let mut right = Vec::from_iter((0..self.width).map(|index| 1.5 + (index as f64).sin()));
        normalise(&mut right);
        let (mut left, mut above) = (Vec::new(), 0.0);
        let mut bidiagonal = Matrix::zeros(0, 1);
        let mut norm = 0.0;
        for step in 0..MAX_LANCZOS_STEPS {
            context.checkpoint()?;
            let earlier = std::mem::replace(&mut left, (self.times)(&right));
            add_scaled(&mut left, -above, &earlier);
            let diagonal = normalise(&mut left);
            let earlier = std::mem::replace(&mut right, (self.transposed_times)(&left));
            add_scaled(&mut right, -diagonal, &earlier);
            above = normalise(&mut right);
            bidiagonal = bidiagonal.resize(step + 1, step + 2, 0.0);
            (bidiagonal[(step, step)], bidiagonal[(step, step + 1)]) = (diagonal, above);
            let scale = bidiagonal.amax();
            if scale == 0.0 || !all_finite(bidiagonal.as_slice()) {
                return Ok(f64::NAN);
            }
            let earlier = norm;
            norm = scale * (&bidiagonal / scale).singular_values().max();
            if norm - earlier <= LANCZOS_TOLERANCE * norm {
                break;
            }
        }
        Ok(norm)
    }
}

/// Gives the length that it had, even where the square of that could not be held.
fn normalise(vector: &mut [f64]) -> f64 {
    let scale = vector.iter().map(|value| value.abs()).fold(0.0, f64::max);
    if scale == 0.0 {
        return 0.0;
    }
    let squares: f64 = vector.iter().map(|value| (value / scale).powi(2)).sum();
    let length = scale * squares.sqrt();
    vector.iter_mut().for_each(|value| *value /= length);
    length
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_norm_of_a_diagonal_matrix_is_its_largest_entry_at_any_width() {
        for width in [3, 400] {
            let times = |vector: &[f64]| {
                let entries = vector.iter().enumerate();
                Vec::from_iter(entries.map(|(index, value)| 6e150 * value / (index + 2) as f64))
            };
            let operator = Operator {
                width,
                times: &times,
                transposed_times: &times,
            };
            let norm = operator.spectral_norm(&Context::default()).unwrap();
            assert!((norm / 3e150 - 1.0).abs() < 1e-9, "{norm}");
        }
    }
}
