//! Kernels, evaluated for one point against many at a time.

use crate::estimators::features::point;
use crate::numeric::Matrix;
use crate::numeric::kernels::{dot, vectorised};
use std::f64::consts::{LN_2, LOG2_E};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kernel {
    Linear,
    Polynomial {
        gamma: f64,
        degree: i32,
        constant: f64,
    },
    Gaussian {
        gamma: f64,
    },
}

/// The points that are taken at once: their sums fill half the registers of AVX2.
const TILE: usize = 32;

/// Points in tiles of [`TILE`], feature by feature within a tile, which is the order that vector
/// instructions want.
#[derive(Clone, Default)]
pub struct Tiles {
    values: Vec<[f64; TILE]>,
    features: usize,
    count: usize,
}

impl Tiles {
    pub fn new(points: &Matrix, chosen: &[usize]) -> Self {
        let features = points.nrows();
        let mut values = Vec::with_capacity(chosen.len().div_ceil(TILE) * features);
        for members in chosen.chunks(TILE) {
            for feature in 0..features {
                let mut coordinates = [0.0; TILE];
                for (coordinate, &index) in coordinates.iter_mut().zip(members) {
                    *coordinate = point(points, index)[feature];
                }
                values.push(coordinates);
            }
        }
        Self {
            values,
            features,
            count: chosen.len(),
        }
    }

    pub fn points(&self) -> Matrix {
        Matrix::from_fn(self.features, self.count, |feature, index| {
            self.values[index / TILE * self.features + feature][index % TILE]
        })
    }

    #[inline(always)]
    fn squared_distances(&self, tile: usize, point: &[f64]) -> [f64; TILE] {
        let mut sums = [0.0; TILE];
        for (others, coordinate) in self.values[tile * self.features..].iter().zip(point) {
            for lane in 0..TILE {
                let gap = others[lane] - coordinate;
                sums[lane] += gap * gap;
            }
        }
        sums
    }

    #[inline(always)]
    fn dot_products(&self, tile: usize, point: &[f64]) -> [f64; TILE] {
        let mut sums = [0.0; TILE];
        for (others, coordinate) in self.values[tile * self.features..].iter().zip(point) {
            for lane in 0..TILE {
                sums[lane] += others[lane] * coordinate;
            }
        }
        sums
    }
}

/// e to a power that is at most 0, to within 1e-14, in operations that vectorise: a power of two
/// times the Taylor series of the remainder.
#[inline(always)]
fn exp_of_negative(x: f64) -> f64 {
    /// Smaller results count for nothing, and would be slow as 32-bit subnormal numbers.
    const LOWEST_POWER: f64 = -80.0;
    /// Adding this leaves the nearest whole number in the low bits.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    const EXPONENT_BIAS: u64 = 1023;
    const FRACTION_BITS: u32 = 52;
    const INVERSE_FACTORIALS: [f64; 12] = [
        1.0,
        1.0,
        0.5,
        1.0 / 6.0,
        1.0 / 24.0,
        1.0 / 120.0,
        1.0 / 720.0,
        1.0 / 5040.0,
        1.0 / 40320.0,
        1.0 / 362880.0,
        1.0 / 3628800.0,
        1.0 / 39916800.0,
    ];
    let x = if x < LOWEST_POWER { LOWEST_POWER } else { x };
    let rounded = x * LOG2_E + ROUNDER;
    let power_of_two = rounded.to_bits().wrapping_add(EXPONENT_BIAS) << FRACTION_BITS;
    let rest = x - (rounded - ROUNDER) * LN_2;

    // Estrin's scheme, whose products do not wait for one another as Horner's do.
    let square = rest * rest;
    let fourth = square * square;
    let two_terms = |at: usize| INVERSE_FACTORIALS[at] + INVERSE_FACTORIALS[at + 1] * rest;
    let four_terms = |at: usize| two_terms(at) + two_terms(at + 2) * square;
    let series = four_terms(0) + (four_terms(4) + four_terms(8) * fourth) * fourth;
    series * f64::from_bits(power_of_two)
}

impl Kernel {
    pub fn gamma(self) -> Option<f64> {
        match self {
            Self::Linear => None,
            Self::Polynomial { gamma, .. } | Self::Gaussian { gamma } => Some(gamma),
        }
    }

    pub fn with_itself(self, point: &[f64]) -> f64 {
        match self {
            Self::Linear => dot(point, point),
            Self::Polynomial {
                gamma,
                degree,
                constant,
            } => (gamma * dot(point, point) + constant).powi(degree),
            Self::Gaussian { .. } => 1.0,
        }
    }

    #[inline(always)]
    fn with_tile(self, point: &[f64], tiles: &Tiles, tile: usize) -> [f64; TILE] {
        match self {
            Self::Linear => tiles.dot_products(tile, point),
            Self::Polynomial {
                gamma,
                degree,
                constant,
            } => {
                let products = tiles.dot_products(tile, point);
                let mut powers = [1.0; TILE];
                for _ in 0..degree {
                    for lane in 0..TILE {
                        powers[lane] *= gamma * products[lane] + constant;
                    }
                }
                powers
            }
            Self::Gaussian { gamma } => {
                let mut values = tiles.squared_distances(tile, point);
                for value in &mut values {
                    *value = exp_of_negative(-gamma * *value);
                }
                values
            }
        }
    }

    /// Against every point, in single precision: the solver's cache holds twice as many, and checks
    /// in double.
    pub fn row(self, point: &[f64], tiles: &Tiles, row: &mut Vec<f32>) {
        row.resize(tiles.count, 0.0);
        vectorised(
            #[inline(always)]
            || {
                for (tile, part) in row.chunks_mut(TILE).enumerate() {
                    let values = self.with_tile(point, tiles, tile);
                    for (out, value) in part.iter_mut().zip(&values) {
                        *out = *value as f32;
                    }
                }
            },
        );
    }

    /// Σ coefficient · kernel(point, other).
    pub fn combination(self, point: &[f64], tiles: &Tiles, coefficients: &[f64]) -> f64 {
        vectorised(
            #[inline(always)]
            || {
                let mut sums = [0.0; TILE];
                for (tile, part) in coefficients.chunks(TILE).enumerate() {
                    let values = self.with_tile(point, tiles, tile);
                    for ((sum, value), coefficient) in sums.iter_mut().zip(&values).zip(part) {
                        *sum += value * coefficient;
                    }
                }
                sums.iter().sum()
            },
        )
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_vector_exponential_matches_the_library() {
        for step in 0..8000 {
            let x = -f64::from(step) / 100.0;
            assert!(
                (super::exp_of_negative(x) / x.exp() - 1.0).abs() < 3e-14,
                "{x}"
            );
        }
    }
}
