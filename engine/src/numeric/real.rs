//! The arithmetic that a factorisation needs, in plain or extended precision.

use super::kernels::{TILE_COLUMNS, TILE_ROWS, Tile, dot, dots};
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

    /// The square root; zero for what rounding has left below zero.
    fn root(self) -> Self;

    /// Over the length of the shorter.
    fn dot(a: &[Self], b: &[Self]) -> Self;

    /// Of each left vector with each right one. All have one length.
    fn dots(left: [&[Self]; TILE_ROWS], right: [&[Self]; TILE_COLUMNS]) -> Tile<Self> {
        left.map(|a| right.map(|b| Self::dot(a, b)))
    }

    /// `out += factor * values`, over the length of the shorter.
    #[inline(always)]
    fn add_scaled(out: &mut [Self], factor: Self, values: &[Self]) {
        for (sum, &value) in out.iter_mut().zip(values) {
            *sum = *sum + factor * value;
        }
    }

    /// The vector that is 1 at `axis`.
    fn unit(axis: usize, length: usize) -> Vec<Self> {
        let mut unit = vec![Self::from(0.0); length];
        unit[axis] = Self::from(1.0);
        unit
    }
}

impl Real for f64 {
    fn rounded(self) -> f64 {
        self
    }

    fn root(self) -> f64 {
        if self < 0.0 { 0.0 } else { self.sqrt() }
    }

    #[inline(always)]
    fn dot(a: &[f64], b: &[f64]) -> f64 {
        dot(a, b)
    }

    fn dots(left: [&[f64]; TILE_ROWS], right: [&[f64]; TILE_COLUMNS]) -> Tile<f64> {
        dots(left, right)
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
