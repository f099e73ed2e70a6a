//! The arithmetic that a factorisation needs, in plain or extended precision.

use super::kernels::dot;
use qd::Quad;
use std::ops::{Add, Div, Mul, Sub};

pub trait Real:
    Copy
    + Send
    + Sync
    + From<f64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
{
    /// The nearest `f64`.
    fn rounded(self) -> f64;

    /// The square root.
    fn root(self) -> Self;

    fn dot(a: &[Self], b: &[Self]) -> Self;
}

impl Real for f64 {
    fn rounded(self) -> f64 {
        self
    }

    fn root(self) -> f64 {
        self.sqrt()
    }

    #[inline(always)]
    fn dot(a: &[f64], b: &[f64]) -> f64 {
        dot(a, b)
    }
}

impl Real for Quad {
    fn rounded(self) -> f64 {
        self.0 + self.1
    }

    fn root(self) -> Quad {
        if self.0 > 0.0 {
            self.sqrt()
        } else {
            Quad::ZERO
        }
    }

    #[inline(always)]
    fn dot(a: &[Quad], b: &[Quad]) -> Quad {
        a.iter()
            .zip(b)
            .fold(Quad::ZERO, |sum, (&x, &y)| sum + x * y)
    }
}
