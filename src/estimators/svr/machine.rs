//! From a design to the solver's problem, and from its solution back to the response's units.

use super::expansion::Expansion;
use super::kernel::Kernel;
use super::problem::Problem;
use super::smo::{self, Solution};
use crate::error::Result;
use crate::estimators::features::{Scaler, canonical_order, point, weight_of, weighted_sd};
use crate::numeric::columns::Columns;
use crate::numeric::linear::Linear;
use crate::numeric::stats::weighted_mean;

/// A relative duality gap above this, ten times the widest that the solver aims at, is a failure.
const CONVERGED_GAP: f64 = 1e-3;

pub struct Svr {
    /// Its `gamma` is replaced by the one below.
    pub kernel: Kernel,
    /// By default one over the number of columns.
    pub gamma: Option<f64>,
    /// In the response's units; by default its deviation.
    pub cost: Option<f64>,
    /// In the response's units; by default a tenth of its deviation.
    pub epsilon: Option<f64>,
}

/// A fitted function, `level + scale · expansion`, and the settings that gave it.
pub struct Machine {
    pub kernel: Kernel,
    pub cost: f64,
    pub epsilon: f64,
    /// The duality gap over the primal objective.
    pub gap: f64,
    scaler: Scaler,
    expansion: Expansion,
    level: f64,
    scale: f64,
}

/// Where each training row lies in relation to the tube, in the response's units.
pub struct Tube {
    pub residuals: Vec<f64>,
    pub is_support: Vec<bool>,
    /// How far outside it.
    pub slack: Vec<f64>,
    pub totals: TubeTotals,
}

#[derive(Default)]
pub struct TubeTotals {
    pub observations: f64,
    /// The observations that are support vectors.
    pub support: f64,
    /// The observations that have slack.
    pub outside: f64,
    /// Weighted, as in the objective.
    pub slack: f64,
}

fn sum_over(rows: &[usize], weights: Option<&[f64]>) -> f64 {
    rows.iter().map(|&row| weight_of(weights, row)).sum()
}

impl Machine {
    /// Frequencies set the scaling and the defaults. A row's slack costs C times its weight.
    pub fn fit(
        settings: &Svr,
        design: &dyn Columns,
        target: &[f64],
        frequencies: Option<&[f64]>,
        weights: Option<&[f64]>,
    ) -> Result<(Self, Tube)> {
        let (scaler, points) = Scaler::learn(design, frequencies)?;
        let default_gamma = 1.0 / points.nrows().max(1) as f64;
        let gamma = settings.gamma.unwrap_or(default_gamma);
        let kernel = settings.kernel.with_gamma(gamma);

        // Solved on a standard response, so that the tolerances do not depend on its units.
        let centre = weighted_mean(target, frequencies);
        let deviation = weighted_sd(target, frequencies);
        let scale = if deviation > 0.0 { deviation } else { 1.0 };
        let cost = settings.cost.unwrap_or(scale);
        let epsilon = settings.epsilon.unwrap_or(scale / 10.0);

        // Equal rows become one point, so that a table and its counted form are the same problem.
        let order = canonical_order(&points, target);
        let same_point = |a: usize, b: usize| point(&points, a) == point(&points, b);
        let members: Vec<&[usize]> = order
            .chunk_by(|&a, &b| target[a] == target[b] && same_point(a, b))
            .collect();
        let distinct: Vec<usize> = members.iter().map(|rows| rows[0]).collect();
        let merged_weights: Vec<f64> = members.iter().map(|rows| sum_over(rows, weights)).collect();
        let standardise = |&row: &usize| (target[row] - centre) / scale;
        let problem = Problem {
            points: &points.select_columns(&distinct),
            target: &distinct.iter().map(standardise).collect::<Vec<f64>>(),
            weights: Some(&merged_weights),
            kernel,
            cost: cost / scale,
            epsilon: epsilon / scale,
        };
        let solution = smo::solve(&problem)?;
        let machine = Self {
            kernel,
            cost,
            epsilon,
            gap: solution.gap,
            scaler,
            expansion: Expansion::new(kernel, problem.points, &solution.coefficients),
            level: centre + scale * solution.bias,
            scale,
        };
        let tube = machine.tube(&problem, &solution, &members, frequencies);
        Ok((machine, tube))
    }

    /// `members` are the rows at each of the problem's points.
    fn tube(
        &self,
        problem: &Problem,
        solution: &Solution,
        members: &[&[usize]],
        frequencies: Option<&[f64]>,
    ) -> Tube {
        let row_count = members.iter().map(|rows| rows.len()).sum();
        let mut tube = Tube {
            residuals: vec![0.0; row_count],
            is_support: vec![false; row_count],
            slack: vec![0.0; row_count],
            totals: TubeTotals::default(),
        };
        for (index, rows) in members.iter().enumerate() {
            let coefficient = solution.coefficients[index];
            let residual = self.scale * solution.residuals[index];
            // Only a coefficient at its bound has slack; the others are on or inside the tube, up
            // to the tolerance.
            let slack = if coefficient.abs() >= problem.bound(index) {
                (residual.abs() - self.epsilon).max(0.0)
            } else {
                0.0
            };
            for &row in *rows {
                tube.residuals[row] = residual;
                tube.is_support[row] = coefficient != 0.0;
                tube.slack[row] = slack;
            }
            let observations = sum_over(rows, frequencies);
            tube.totals.observations += observations;
            if coefficient != 0.0 {
                tube.totals.support += observations;
            }
            if slack > 0.0 {
                tube.totals.outside += observations;
                tube.totals.slack += weight_of(problem.weights, index) * slack;
            }
        }
        tube
    }

    pub fn has_converged(&self) -> bool {
        self.gap <= CONVERGED_GAP
    }

    pub fn predict(&self, design: &dyn Columns) -> Result<Vec<f64>> {
        let mut values = self.expansion.at(&self.scaler.apply(design)?)?;
        for value in &mut values {
            *value = self.level + self.scale * *value;
        }
        Ok(values)
    }

    /// The function in terms of the original columns, if the kernel is linear.
    pub fn linear(&self) -> Option<Linear> {
        let Expansion::Plane(normal) = &self.expansion else {
            return None;
        };
        let mut weights = vec![self.level];
        for (slope, factor) in normal.iter().zip(&self.scaler.factors) {
            weights.push(self.scale * slope * factor);
        }
        let shift = [&[0.0], &self.scaler.centres[..]].concat();
        Some(Linear { weights, shift })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::estimators::features::fixture::{Sample, assert_close};

    const GAUSSIAN: Kernel = Kernel::Gaussian { gamma: 1.0 };

    fn settings(kernel: Kernel, cost: Option<f64>) -> Svr {
        Svr {
            kernel,
            gamma: None,
            cost,
            epsilon: None,
        }
    }

    fn fit(
        settings: &Svr,
        sample: &Sample,
        frequencies: Option<&[f64]>,
        weights: Option<&[f64]>,
    ) -> (Machine, Tube) {
        Machine::fit(
            settings,
            &sample.design(),
            &sample.target,
            frequencies,
            weights,
        )
        .unwrap()
    }

    #[test]
    fn frequencies_fit_as_copies_do() {
        let sample = Sample::new(40, 3);
        let frequencies = Some(&sample.frequencies[..]);
        for kernel in [Kernel::Linear, GAUSSIAN] {
            let settings = settings(kernel, None);
            let (machine, counted) = fit(&settings, &sample, frequencies, frequencies);
            let (_, expanded) = fit(&settings, &sample.expanded(), None, None);
            assert!(machine.gap < 1e-9);
            assert_close(
                &sample.repeated(&counted.residuals),
                &expanded.residuals,
                1e-7,
            );
            assert_eq!(sample.repeated(&counted.is_support), expanded.is_support);
            let outside = expanded.slack.iter().filter(|slack| **slack > 0.0).count();
            assert_eq!(counted.totals.outside, outside as f64);
            assert_eq!(counted.totals.support, expanded.totals.support);
            assert_close(
                &[counted.totals.slack],
                &[expanded.slack.iter().sum()],
                1e-7,
            );
        }
    }

    /// Merging makes the two problems above the same, so this is the test of the bounds.
    #[test]
    fn a_weighted_point_is_solved_as_its_unmerged_copies_are() {
        let sample = Sample::new(40, 3);
        let (_, points) = Scaler::learn(&sample.design(), None).unwrap();
        let weighted = Problem {
            points: &points,
            target: &sample.target,
            weights: Some(&sample.frequencies),
            kernel: GAUSSIAN,
            cost: 0.5,
            epsilon: 0.3,
        };
        let rows: Vec<usize> = (0..40).collect();
        let copies = Problem {
            points: &points.select_columns(&sample.repeated(&rows)),
            target: &sample.repeated(&sample.target),
            weights: None,
            ..weighted
        };
        let actual = smo::solve(&weighted).unwrap().residuals;
        let expected = smo::solve(&copies).unwrap().residuals;
        assert_close(&sample.repeated(&actual), &expected, 1e-7);
    }

    #[test]
    fn equal_weights_of_any_size_multiply_the_cost() {
        let sample = Sample::new(40, 3);
        let (_, plain) = fit(&settings(GAUSSIAN, Some(2.0)), &sample, None, None);
        for weight in [0.3, 1e12] {
            let weights = Some(&[weight; 40][..]);
            let settings = settings(GAUSSIAN, Some(2.0 / weight));
            let (_, weighted) = fit(&settings, &sample, weights, weights);
            assert_close(&weighted.residuals, &plain.residuals, 1e-7);
        }
    }
}
