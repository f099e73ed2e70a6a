//! Kernels, evaluated for one point against many at a time.

use crate::estimators::features::point;
use crate::numeric::Matrix;
use crate::numeric::kernels::{dot, vectorised};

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

const TILE: usize = 32;

/// Points in tiles of [`TILE`], feature by feature within a tile, which is the order that vector instructions want.
#[derive(Clone, Default)]
pub struct Tiles {
    values: Vec<[f64; TILE]>,
    features: usize,
    pub count: usize,
}

impl Tiles {
    pub fn new(points: &Matrix, chosen: &[usize]) -> Self {
        let tile = |members: &[usize], feature: usize| {
            std::array::from_fn(|lane| {
                members
                    .get(lane)
                    .map_or(0.0, |&index| point(points, index)[feature])
            })
        };
        let values = chosen
            .chunks(TILE)
            .flat_map(|members| (0..points.nrows()).map(move |feature| tile(members, feature)))
            .collect();
        Self {
            values,
            features: points.nrows(),
            count: chosen.len(),
        }
    }
}

/// e to a power that is at most 0, to within 1e-14, in operations that vectorise.
#[inline(always)]
fn exp_of_negative(x: f64) -> f64 {
    // Adding this leaves the nearest whole number in the low bits.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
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
    // Smaller results count for nothing, and would be slow as 32-bit subnormal numbers.
    let x = if x < -80.0 { -80.0 } else { x };
    let shifted = x * std::f64::consts::LOG2_E + ROUNDER;
    let rest = x - (shifted - ROUNDER) * std::f64::consts::LN_2;
    let (c, square) = (&INVERSE_FACTORIALS, rest * rest);
    let fourth = square * square;
    let quad = |at: usize| (c[at] + c[at + 1] * rest) + (c[at + 2] + c[at + 3] * rest) * square;
    (quad(0) + (quad(4) + quad(8) * fourth) * fourth)
        * f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52)
}

impl Kernel {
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
    fn tile(self, point: &[f64], tiles: &Tiles, index: usize) -> [f64; TILE] {
        let mut sums = [0.0; TILE];
        let features = tiles.values[index * tiles.features..].iter().zip(point);
        if let Self::Gaussian { gamma } = self {
            for (others, own) in features {
                for lane in 0..TILE {
                    sums[lane] += (others[lane] - own) * (others[lane] - own);
                }
            }
            for sum in &mut sums {
                *sum = exp_of_negative(-gamma * *sum);
            }
            return sums;
        }
        for (others, own) in features {
            for lane in 0..TILE {
                sums[lane] += others[lane] * own;
            }
        }
        if let Self::Polynomial {
            gamma,
            degree,
            constant,
        } = self
        {
            let bases = std::mem::replace(&mut sums, [1.0; TILE]);
            for _ in 0..degree {
                for lane in 0..TILE {
                    sums[lane] *= gamma * bases[lane] + constant;
                }
            }
        }
        sums
    }

    /// Against every point, in single precision: the solver's cache holds twice as many, and checks in double.
    pub fn row(self, point: &[f64], tiles: &Tiles, row: &mut Vec<f32>) {
        row.resize(tiles.count, 0.0);
        vectorised(
            #[inline(always)]
            || {
                for (index, out) in row.chunks_mut(TILE).enumerate() {
                    for (out, value) in out.iter_mut().zip(&self.tile(point, tiles, index)) {
                        *out = *value as f32;
                    }
                }
            },
        );
    }

    /// Σ weight · kernel(point, other).
    pub fn weighted_sum(self, point: &[f64], tiles: &Tiles, weights: &[f64]) -> f64 {
        vectorised(
            #[inline(always)]
            || {
                let mut sums = [0.0; TILE];
                for (index, weights) in weights.chunks(TILE).enumerate() {
                    for ((sum, value), weight) in sums
                        .iter_mut()
                        .zip(&self.tile(point, tiles, index))
                        .zip(weights)
                    {
                        *sum += value * weight;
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
