//! Columns in single precision. Products with all of a large matrix take as long as reading it does,
//! and most are needed only well enough to see that they are small.

use crate::numeric::Matrix;
use crate::numeric::kernels::dot;
use crate::numeric::matrix::column_of;
use pulp::{Arch, Simd, WithSimd};

/// Columns are padded with zeros to a multiple of so many rows, which fill [`SUMS`] of the widest vectors.
const PADDING: usize = 32;
/// Several running sums keep the processor from waiting.
const SUMS: usize = 4;

pub struct RoughColumns {
    values: Vec<f32>,
    lengths: Vec<f64>,
}

/// A product that is out by no more than `error`. Either may be missing or infinite.
pub struct RoughProduct {
    pub value: f64,
    pub error: f64,
}

fn append_narrowed(values: &[f64], out: &mut Vec<f32>) {
    out.extend(values.iter().map(|&value| value as f32));
    out.resize(out.len().next_multiple_of(PADDING), 0.0);
}

impl RoughColumns {
    pub fn of(matrix: &Matrix) -> Self {
        let mut values =
            Vec::with_capacity(matrix.nrows().next_multiple_of(PADDING) * matrix.ncols());
        let mut lengths = Vec::with_capacity(matrix.ncols());
        for column in (0..matrix.ncols()).map(|index| column_of(matrix, index)) {
            append_narrowed(column, &mut values);
            lengths.push(dot(column, column).sqrt());
        }
        Self { values, lengths }
    }

    /// Of each of these columns with a vector.
    pub fn products(&self, columns: &[usize], vector: &[f64]) -> Vec<RoughProduct> {
        let mut other = Vec::new();
        append_narrowed(vector, &mut other);
        let values = Arch::new().dispatch(RoughDots {
            values: &self.values,
            columns,
            other: &other,
        });
        let other_length = dot(vector, vector).sqrt();
        // Each term is rounded thrice, and again in each sum that it goes through.
        let rounding = (other.len() / SUMS + PADDING) as f64 * f64::from(f32::EPSILON);
        let underflow = other.len() as f64 * f64::from(f32::MIN_POSITIVE);
        let with_error = |(&column, value): (&usize, f32)| {
            let length = self.lengths[column];
            RoughProduct {
                value: value.into(),
                error: rounding * length * other_length + underflow * (1.0 + length + other_length),
            }
        };
        columns.iter().zip(values).map(with_error).collect()
    }
}

struct RoughDots<'a> {
    values: &'a [f32],
    columns: &'a [usize],
    other: &'a [f32],
}

impl WithSimd for RoughDots<'_> {
    type Output = Vec<f32>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<f32> {
        let other = S::as_simd_f32s(self.other).0.as_chunks::<SUMS>().0;
        let mut products = Vec::with_capacity(self.columns.len());
        for &column in self.columns {
            let values = S::as_simd_f32s(&self.values[column * self.other.len()..]).0;
            let mut sums = [simd.splat_f32s(0.0); SUMS];
            for (left, right) in values.as_chunks::<SUMS>().0.iter().zip(other) {
                for at in 0..SUMS {
                    sums[at] = simd.mul_add_e_f32s(left[at], right[at], sums[at]);
                }
            }
            let [a, b, c, d] = sums;
            let total = simd.add_f32s(simd.add_f32s(a, b), simd.add_f32s(c, d));
            products.push(simd.reduce_sum_f32s(total));
        }
        products
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_error_covers_rounding_and_underflow_and_owns_up_to_overflow() {
        let scales = [1.0, 1e-60, 1e60];
        let matrix = Matrix::from_fn(70, 3, |row, column| scales[column] * (row as f64).sin());
        let vector = Vec::from_iter((0..70).map(|row| f64::from(row).cos() / 3.0));
        let rough = RoughColumns::of(&matrix).products(&[0, 1, 2], &vector);
        for (column, product) in rough[..2].iter().enumerate() {
            let exact = dot(column_of(&matrix, column), &vector);
            assert!((product.value - exact).abs() <= product.error);
        }
        assert!(rough[0].error < 1e-3);
        assert!(!rough[2].value.is_finite());
    }
}
