//! Sequential minimal optimisation of ½βᵀKβ − yᵀβ + ε Σ|β|, with Σβ = 0 and |β| ≤ C.
//!
//! Pairs are chosen by second-order gain (Fan, Chen and Lin, 2005). Points that have settled at a bound are shrunk out
//! of the problem. Each round ends by computing every residual afresh, which gives the duality gap.

use super::kernel::{Kernel, Tiles};
use crate::context::checkpoint;
use crate::error::Result;
use crate::estimators::features::point;
use crate::numeric::Matrix;
use crate::numeric::columns::{blocks, in_parallel};
use crate::numeric::kernels::{add_scaled, dot, vectorised};

const CACHE_BYTES: usize = 400 << 20;

pub struct Problem<'a> {
    pub points: &'a Matrix,
    pub target: &'a [f64],
    pub kernel: Kernel,
    pub cost: f64,
    pub epsilon: f64,
}

pub struct Solution {
    pub weights: Vec<f64>,
    pub bias: f64,
    /// The target less the fit.
    pub residuals: Vec<f64>,
    /// The duality gap over the primal objective.
    pub gap: f64,
}

/// A weighted sum of kernels, without the bias.
pub enum Expansion {
    Plane(Vec<f64>),
    Kernels {
        kernel: Kernel,
        tiles: Tiles,
        weights: Vec<f64>,
    },
}

impl Expansion {
    pub fn new(kernel: Kernel, points: &Matrix, weights: &[f64]) -> Self {
        let support: Vec<usize> = (0..weights.len())
            .filter(|&index| weights[index] != 0.0)
            .collect();
        if kernel != Kernel::Linear {
            return Self::Kernels {
                kernel,
                tiles: Tiles::new(points, &support),
                weights: support.iter().map(|&index| weights[index]).collect(),
            };
        }
        let mut normal = vec![0.0; points.nrows()];
        support
            .iter()
            .for_each(|&index| add_scaled(&mut normal, weights[index], point(points, index)));
        Self::Plane(normal)
    }

    pub fn at(&self, points: &Matrix) -> Result<Vec<f64>> {
        let one = |index: usize| match self {
            Self::Plane(normal) => dot(normal, point(points, index)),
            Self::Kernels {
                kernel,
                tiles,
                weights,
            } => kernel.weighted_sum(point(points, index), tiles, weights),
        };
        let parts: Vec<_> = blocks(0..points.ncols(), 256).collect();
        Ok(in_parallel(&parts, |part| {
            checkpoint().map(|()| part.clone().map(one).collect::<Vec<f64>>())
        })?
        .concat())
    }
}

impl Problem<'_> {
    /// What to add to a residual to get the gain from raising its weight, and the loss from lowering it.
    fn margins(&self, weight: f64) -> (f64, f64) {
        let up = if weight >= self.cost {
            f64::NEG_INFINITY
        } else if weight < 0.0 {
            self.epsilon
        } else {
            -self.epsilon
        };
        let down = if weight <= -self.cost {
            f64::INFINITY
        } else if weight > 0.0 {
            -self.epsilon
        } else {
            self.epsilon
        };
        (up, down)
    }

    pub fn solve(&self) -> Result<Solution> {
        let count = self.target.len();
        // A small problem is solved almost to rounding, since that costs nothing.
        let wanted_gap = if count <= 2000 { 1e-10 } else { 1e-4 };
        let (mut weights, mut residuals) = (vec![0.0; count], self.target.to_vec());
        let (mut tolerance, mut steps_left) = (1e-3, 2_000_000.max(200 * count));
        loop {
            let mut working = Working::new(self, &weights, &residuals);
            let (highest, lowest) = working.extremes();
            let free: Vec<f64> = (0..count)
                .filter(|&at| working.up[at] == working.down[at])
                .map(|at| residuals[at] + working.up[at])
                .collect();
            let bias = if free.is_empty() {
                Some(highest.midpoint(lowest))
                    .filter(|bias| bias.is_finite())
                    .unwrap_or(0.0)
            } else {
                crate::numeric::stats::mean(&free)
            };
            let curvature = dot(&weights, self.target) - dot(&weights, &residuals);
            let primal = curvature / 2.0
                + self.cost
                    * residuals
                        .iter()
                        .map(|residual| ((residual - bias).abs() - self.epsilon).max(0.0))
                        .sum::<f64>();
            let dual = dot(&weights, self.target)
                - curvature / 2.0
                - self.epsilon * weights.iter().map(|weight| weight.abs()).sum::<f64>();
            let gap = if primal > 0.0 {
                ((primal - dual) / primal).max(0.0)
            } else {
                0.0
            };
            while highest - lowest <= tolerance && gap > wanted_gap && tolerance > 1e-11 {
                tolerance /= 10.0;
            }
            if !primal.is_finite() {
                refuse!("the kernel's values are too large to work with"; "lower degree= or gamma=");
            }
            if gap <= wanted_gap || highest - lowest <= tolerance || steps_left == 0 {
                return Ok(Solution {
                    weights,
                    bias,
                    residuals: residuals.iter().map(|residual| residual - bias).collect(),
                    gap,
                });
            }
            steps_left = steps_left.saturating_sub(count);
            working.optimise(tolerance, &mut weights, &mut steps_left)?;
            drop(working);
            residuals = Expansion::new(self.kernel, self.points, &weights)
                .at(self.points)?
                .iter()
                .zip(self.target)
                .map(|(fit, target)| target - fit)
                .collect();
        }
    }
}

/// The points still in play, packed together.
struct Working<'a> {
    problem: &'a Problem<'a>,
    members: Vec<usize>,
    residuals: Vec<f64>,
    up: Vec<f64>,
    down: Vec<f64>,
    diagonal: Vec<f64>,
    tiles: Tiles,
    /// Each member's kernel row, empty if not cached, and when it was last used.
    rows: Vec<(Vec<f32>, usize)>,
    cached: Vec<usize>,
    scores: Vec<f64>,
}

/// The position of the first greatest value.
#[inline(always)]
fn position_of_greatest(values: &[f64]) -> usize {
    let (mut best, mut best_chunk) = (f64::NEG_INFINITY, 0);
    for (index, chunk) in values.chunks(256).enumerate() {
        let (groups, rest) = chunk.as_chunks::<16>();
        let mut lanes = [f64::NEG_INFINITY; 16];
        for group in groups {
            for lane in 0..16 {
                lanes[lane] = if group[lane] > lanes[lane] {
                    group[lane]
                } else {
                    lanes[lane]
                };
            }
        }
        for &value in lanes.iter().chain(rest) {
            if value > best {
                (best, best_chunk) = (value, index);
            }
        }
    }
    256 * best_chunk
        + values[256 * best_chunk..]
            .iter()
            .position(|value| *value == best)
            .unwrap_or(0)
}

impl<'a> Working<'a> {
    fn new(problem: &'a Problem, weights: &[f64], residuals: &[f64]) -> Self {
        let members: Vec<usize> = (0..weights.len()).collect();
        let (up, down): (Vec<f64>, Vec<f64>) = weights
            .iter()
            .map(|&weight| problem.margins(weight))
            .unzip();
        Self {
            problem,
            residuals: residuals.to_vec(),
            scores: residuals
                .iter()
                .zip(&up)
                .map(|(residual, up)| residual + up)
                .collect(),
            diagonal: members
                .iter()
                .map(|&index| problem.kernel.with_itself(point(problem.points, index)))
                .collect(),
            tiles: Tiles::new(problem.points, &members),
            rows: vec![(Vec::new(), 0); members.len()],
            cached: Vec::new(),
            members,
            up,
            down,
        }
    }

    /// The best gain from raising a weight, and the least loss from lowering one. At the optimum the first is no more.
    fn extremes(&self) -> (f64, f64) {
        let each = self.residuals.iter().zip(self.up.iter().zip(&self.down));
        each.fold(
            (f64::NEG_INFINITY, f64::INFINITY),
            |(highest, lowest), (residual, (up, down))| {
                (highest.max(residual + up), lowest.min(residual + down))
            },
        )
    }

    fn load_row(&mut self, at: usize, now: usize) {
        if self.rows[at].0.is_empty() {
            let is_full =
                self.cached.len() > 2 && 4 * self.members.len() * self.cached.len() > CACHE_BYTES;
            let oldest = (0..self.cached.len())
                .filter(|_| is_full)
                .min_by_key(|&place| self.rows[self.cached[place]].1);
            let mut row = oldest.map_or(Vec::new(), |place| {
                std::mem::take(&mut self.rows[self.cached.swap_remove(place)].0)
            });
            self.problem.kernel.row(
                point(self.problem.points, self.members[at]),
                &self.tiles,
                &mut row,
            );
            self.rows[at].0 = row;
            self.cached.push(at);
        }
        self.rows[at].1 = now;
    }

    /// Takes out the points that no pair would move, if they are enough to repay the repacking.
    fn shrink(&mut self) {
        let (highest, lowest) = self.extremes();
        let stays = |&at: &usize| {
            self.residuals[at] + self.up[at] >= lowest
                || self.residuals[at] + self.down[at] <= highest
        };
        let kept: Vec<usize> = (0..self.members.len()).filter(stays).collect();
        if 3 * kept.len() > 2 * self.members.len() || kept.len() < 2 {
            return;
        }
        fn packed<T: Copy>(values: &[T], kept: &[usize]) -> Vec<T> {
            kept.iter().map(|&at| values[at]).collect()
        }
        for values in [
            &mut self.residuals,
            &mut self.up,
            &mut self.down,
            &mut self.diagonal,
            &mut self.scores,
        ] {
            *values = packed(values, &kept);
        }
        self.members = packed(&self.members, &kept);
        self.tiles = Tiles::new(self.problem.points, &self.members);
        let repack = |(row, used): (Vec<f32>, usize)| {
            (
                if row.is_empty() {
                    row
                } else {
                    packed(&row, &kept)
                },
                used,
            )
        };
        self.rows = std::mem::take(&mut self.rows)
            .into_iter()
            .enumerate()
            .filter(|(at, _)| kept.binary_search(at).is_ok())
            .map(|(_, row)| repack(row))
            .collect();
        self.cached = (0..kept.len())
            .filter(|&at| !self.rows[at].0.is_empty())
            .collect();
    }

    fn optimise(
        &mut self,
        tolerance: f64,
        weights: &mut [f64],
        steps_left: &mut usize,
    ) -> Result<()> {
        let between_shrinks = self.members.len().min(200);
        for step in 0..*steps_left {
            checkpoint()?;
            if step % between_shrinks == 0 {
                self.shrink();
            }
            *steps_left -= 1;
            if !vectorised(
                #[inline(always)]
                || self.improve_a_pair(tolerance, weights, step),
            ) {
                break;
            }
        }
        Ok(())
    }

    /// `scores` holds each gain from raising a weight, before and after. Gives `false` once no pair is worth moving.
    #[inline(always)]
    fn improve_a_pair(&mut self, tolerance: f64, weights: &mut [f64], now: usize) -> bool {
        let (rising, count) = (position_of_greatest(&self.scores), self.members.len());
        let highest = self.scores[rising];
        self.load_row(rising, now);
        let (scores, residuals, down, diagonal, row) = (
            &mut self.scores[..count],
            &self.residuals[..count],
            &self.down[..count],
            &self.diagonal[..count],
            &self.rows[rising].0[..count],
        );
        let (own, mut is_worthwhile) = (diagonal[rising], false);
        let curvature = |other: f64, product: f32| {
            let value = own + other - 2.0 * f64::from(product);
            if value > 1e-6 * own + 1e-12 {
                value
            } else {
                1e-6 * own + 1e-12
            }
        };
        for at in 0..count {
            let slope = highest - residuals[at] - down[at];
            is_worthwhile |= slope > tolerance;
            scores[at] = if slope > 0.0 {
                slope * slope / curvature(diagonal[at], row[at])
            } else {
                0.0
            };
        }
        if !is_worthwhile {
            return false;
        }
        let falling = position_of_greatest(scores);
        let (raised, lowered) = (
            weights[self.members[rising]],
            weights[self.members[falling]],
        );
        // A weight stops at zero, where the penalty has its kink, and at the bounds.
        let (ceiling, floor) = (
            if raised < 0.0 { 0.0 } else { self.problem.cost },
            if lowered > 0.0 {
                0.0
            } else {
                -self.problem.cost
            },
        );
        let step = ((highest - residuals[falling] - down[falling])
            / curvature(diagonal[falling], row[falling]))
        .min(ceiling - raised)
        .min(lowered - floor);
        for (at, weight) in [
            (
                rising,
                if step == ceiling - raised {
                    ceiling
                } else {
                    raised + step
                },
            ),
            (
                falling,
                if step == lowered - floor {
                    floor
                } else {
                    lowered - step
                },
            ),
        ] {
            weights[self.members[at]] = weight;
            (self.up[at], self.down[at]) = self.problem.margins(weight);
        }
        self.load_row(falling, now);
        let (scores, residuals, up) = (
            &mut self.scores[..count],
            &mut self.residuals[..count],
            &self.up[..count],
        );
        let (first, second) = (
            &self.rows[rising].0[..count],
            &self.rows[falling].0[..count],
        );
        for at in 0..count {
            residuals[at] -= step * (f64::from(first[at]) - f64::from(second[at]));
            scores[at] = residuals[at] + up[at];
        }
        true
    }
}
