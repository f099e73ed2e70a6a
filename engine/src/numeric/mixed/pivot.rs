//! The inverse of one level's pivot, K = (G⁻¹ + S)⁻¹, for a G that may be singular.
//!
//! With G = Λ J Λᵀ it is Λ (J + ΛᵀSΛ)⁻¹ Λᵀ. The signs J let a difference step over the boundary.
//! K is kept as H D⁻¹ Hᵀ, since multiplying by K itself would square the loss of digits where one
//! variance is far above another.

use super::small::{eigen, multiply, scaled_columns, transpose};
use crate::numeric::matrix::Matrix;

pub struct Pivot {
    k: usize,
    /// Λ and J.
    root: Matrix,
    signs: Vec<f64>,
    /// H, and the diagonal of D.
    pub half: Vec<f64>,
    pub diagonal: Vec<f64>,
    inner: Vec<f64>,
    spare: Vec<f64>,
}

impl Pivot {
    pub fn new(covariance: &Matrix) -> Self {
        let k = covariance.nrows();
        let (variances, axes) = eigen(covariance);
        Self {
            k,
            root: scaled_columns(axes, variances.iter().map(|variance| variance.abs().sqrt())),
            signs: variances.iter().map(|variance| variance.signum()).collect(),
            half: vec![0.0; k * k],
            diagonal: vec![0.0; k],
            inner: vec![0.0; k * k],
            spare: vec![0.0; k * k],
        }
    }

    /// Finds H and D for this S.
    #[inline(always)]
    pub fn factorise(&mut self, square: &[f64]) {
        let k = self.k;
        self.half.copy_from_slice(self.root.as_slice());
        multiply(k, square, &self.half, &mut self.spare);
        transpose(k, &mut self.spare);
        multiply(k, &self.spare, &self.half, &mut self.inner);
        for a in 0..k {
            self.diagonal[a] = self.signs[a] + self.inner[a * k + a];
            for b in a + 1..k {
                let factor = self.inner[a * k + b] / self.diagonal[a];
                for row in b..k {
                    self.inner[b * k + row] -= factor * self.inner[a * k + row];
                }
                for row in 0..k {
                    self.half[b * k + row] -= factor * self.half[a * k + row];
                }
            }
        }
    }

    /// log |I + S G|.
    #[inline(always)]
    pub fn log_determinant(&self) -> f64 {
        let signed = self.diagonal.iter().zip(&self.signs);
        signed.map(|(entry, sign)| (entry * sign).ln()).sum()
    }

    /// Writes K, and the shrinkage I − S K.
    #[inline(always)]
    pub fn expand(&mut self, square: &[f64], inverse: &mut [f64], shrinkage: &mut [f64]) {
        let k = self.k;
        multiply(k, square, &self.half, &mut self.spare);
        for column in 0..k {
            for row in 0..k {
                let (mut entry, mut left) = (0.0, f64::from(row == column));
                for a in 0..k {
                    let factor = self.half[a * k + column] / self.diagonal[a];
                    entry += self.half[a * k + row] * factor;
                    left -= self.spare[a * k + row] * factor;
                }
                inverse[column * k + row] = entry;
                shrinkage[column * k + row] = left;
            }
        }
    }
}
