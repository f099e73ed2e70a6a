//! From a design to the solver's problem, and from its solution back to the response's units.

use super::expansion::Expansion;
use super::kernel::Kernel;
use super::problem::DualProblem;
use super::settings::Svr;
use super::smo::{self, CONVERGED_GAP, DualSolution};
use crate::error::Result;
use crate::estimators::features::{Scaler, canonical_order, point, weight_of, weighted_sd};
use crate::formula::Design;
use crate::model::Function;
use crate::numeric::columns::Columns;
use crate::numeric::linear::Linear;
use crate::numeric::stats::weighted_mean;

/// What `svr` learns: `level + scale · expansion`, of the standardised columns.
pub struct Machine {
    pub(super) scaler: Scaler,
    pub(super) expansion: Expansion,
    pub(super) level: f64,
    pub(super) scale: f64,
}

/// The settings with their defaults filled in, and how the fit came out under them.
pub struct Outcome {
    pub kernel: Kernel,
    pub cost: f64,
    pub epsilon: f64,
    /// The duality gap over the primal objective.
    pub gap: f64,
    pub placement: Placement,
}

/// Where each training row lies in relation to the tube, in the response's units.
pub struct Placement {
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
    ) -> Result<(Self, Outcome)> {
        let (scaler, points) = Scaler::learn(design, frequencies)?;
        let kernel = settings.kernel.for_columns(points.nrows());

        // Solved on a standard response, so that the tolerances do not depend on its units.
        let centre = weighted_mean(target, frequencies);
        let sd = weighted_sd(target, frequencies);
        let scale = if sd > 0.0 { sd } else { 1.0 };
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
        let problem = DualProblem {
            points: &points.select_columns(&distinct),
            target: &distinct.iter().map(standardise).collect::<Vec<f64>>(),
            weights: Some(&merged_weights),
            kernel,
            cost: cost / scale,
            epsilon: epsilon / scale,
        };
        let solution = smo::solve(&problem, design.context())?;
        let machine = Self {
            scaler,
            expansion: Expansion::new(kernel, problem.points, &solution.coefficients),
            level: centre + scale * solution.bias,
            scale,
        };
        let outcome = Outcome {
            kernel,
            cost,
            epsilon,
            gap: solution.gap,
            placement: machine.placement(&problem, &solution, &members, frequencies),
        };
        Ok((machine, outcome))
    }

    /// `members` are the rows at each of the problem's points.
    fn placement(
        &self,
        problem: &DualProblem,
        solution: &DualSolution,
        members: &[&[usize]],
        frequencies: Option<&[f64]>,
    ) -> Placement {
        let row_count = members.iter().map(|rows| rows.len()).sum();
        let mut placement = Placement {
            residuals: vec![0.0; row_count],
            is_support: vec![false; row_count],
            slack: vec![0.0; row_count],
            totals: TubeTotals::default(),
        };
        for (index, rows) in members.iter().enumerate() {
            let coefficient = solution.coefficients[index];
            let residual = self.scale * solution.residuals[index];
            // At the optimum only a coefficient at its bound has slack; the others are on or inside
            // the tube, up to the tolerance.
            let is_at_bound = coefficient.abs() >= problem.bound(index);
            let slack = if is_at_bound || solution.gap > CONVERGED_GAP {
                (residual.abs() - self.scale * problem.epsilon).max(0.0)
            } else {
                0.0
            };
            for &row in *rows {
                placement.residuals[row] = residual;
                placement.is_support[row] = coefficient != 0.0;
                placement.slack[row] = slack;
            }
            let observations = sum_over(rows, frequencies);
            placement.totals.observations += observations;
            if coefficient != 0.0 {
                placement.totals.support += observations;
            }
            if slack > 0.0 {
                placement.totals.outside += observations;
                placement.totals.slack += weight_of(problem.weights, index) * slack;
            }
        }
        placement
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

impl Function for Machine {
    fn evaluate(&self, design: &Design) -> Result<Vec<f64>> {
        let points = self.scaler.apply(design)?;
        let mut values = self.expansion.at(&points, design.context())?;
        for value in &mut values {
            *value = self.level + self.scale * *value;
        }
        Ok(values)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::context::Context;
    use crate::estimators::features::fixture::{Sample, assert_close};
    use crate::estimators::svr::KernelSetting;

    const GAUSSIAN: KernelSetting = KernelSetting::Gaussian { gamma: None };

    fn settings(kernel: KernelSetting, cost: Option<f64>) -> Svr {
        Svr {
            kernel,
            cost,
            epsilon: None,
        }
    }

    fn fit(
        settings: &Svr,
        sample: &Sample,
        frequencies: Option<&[f64]>,
        weights: Option<&[f64]>,
    ) -> Outcome {
        let design = sample.design();
        let (_, outcome) =
            Machine::fit(settings, &design, &sample.target, frequencies, weights).unwrap();
        outcome
    }

    #[test]
    fn frequencies_fit_as_copies_do() {
        let sample = Sample::new(40, 3);
        let frequencies = Some(&sample.frequencies[..]);
        for kernel in [KernelSetting::Linear, GAUSSIAN] {
            let settings = settings(kernel, None);
            let outcome = fit(&settings, &sample, frequencies, frequencies);
            assert!(outcome.gap < 1e-9);
            let counted = outcome.placement;
            let expanded = fit(&settings, &sample.expanded(), None, None).placement;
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
        let weighted = DualProblem {
            points: &points,
            target: &sample.target,
            weights: Some(&sample.frequencies),
            kernel: Kernel::Gaussian { gamma: 1.0 },
            cost: 0.5,
            epsilon: 0.3,
        };
        let rows: Vec<usize> = (0..40).collect();
        let copies = DualProblem {
            points: &points.select_columns(&sample.repeated(&rows)),
            target: &sample.repeated(&sample.target),
            weights: None,
            ..weighted
        };
        let context = Context::default();
        let actual = smo::solve(&weighted, &context).unwrap().residuals;
        let expected = smo::solve(&copies, &context).unwrap().residuals;
        assert_close(&sample.repeated(&actual), &expected, 1e-7);
    }

    #[test]
    fn equal_weights_of_any_size_multiply_the_cost() {
        let sample = Sample::new(40, 3);
        let plain = fit(&settings(GAUSSIAN, Some(2.0)), &sample, None, None).placement;
        for weight in [0.3, 1e12] {
            let weights = Some(&[weight; 40][..]);
            let settings = settings(GAUSSIAN, Some(2.0 / weight));
            let weighted = fit(&settings, &sample, weights, weights).placement;
            assert_close(&weighted.residuals, &plain.residuals, 1e-7);
        }
    }
}
