//! From a design to the solver's problem, and from its solution back to the response's units.

use super::expansion::Expansion;
use super::kernel::Kernel;
use super::problem::Problem;
use super::smo::{self, Solution};
use crate::error::Result;
use crate::estimators::features::{Scaler, canonical_order};
use crate::formula::Design;
use crate::numeric::linear::Linear;
use crate::numeric::stats::{mean, population_sd};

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
}

impl Machine {
    pub fn fit(settings: &Svr, design: &Design, target: &[f64]) -> Result<(Self, Tube)> {
        let (scaler, points) = Scaler::learn(design)?;
        let default_gamma = 1.0 / points.nrows().max(1) as f64;
        let gamma = settings.gamma.unwrap_or(default_gamma);
        let kernel = settings.kernel.with_gamma(gamma);

        // Solved on a standard response, so that the solver's tolerances do not depend on its units.
        let centre = mean(target);
        let deviation = population_sd(target);
        let scale = if deviation > 0.0 { deviation } else { 1.0 };
        let cost = settings.cost.unwrap_or(scale);
        let epsilon = settings.epsilon.unwrap_or(scale / 10.0);

        let order = canonical_order(&points, target);
        let standardise = |&row: &usize| (target[row] - centre) / scale;
        let problem = Problem {
            points: &points.select_columns(&order),
            target: &order.iter().map(standardise).collect::<Vec<f64>>(),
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
        let tube = machine.tube(&problem, &solution, &order);
        Ok((machine, tube))
    }

    fn tube(&self, problem: &Problem, solution: &Solution, order: &[usize]) -> Tube {
        let mut tube = Tube {
            residuals: vec![0.0; order.len()],
            is_support: vec![false; order.len()],
            slack: vec![0.0; order.len()],
        };
        for (index, &row) in order.iter().enumerate() {
            let coefficient = solution.coefficients[index];
            let residual = self.scale * solution.residuals[index];
            tube.residuals[row] = residual;
            tube.is_support[row] = coefficient != 0.0;
            // Only a coefficient at its bound has slack; the others are on or inside the tube, up
            // to the tolerance.
            if coefficient.abs() >= problem.bound(index) {
                tube.slack[row] = (residual.abs() - self.epsilon).max(0.0);
            }
        }
        tube
    }

    pub fn has_converged(&self) -> bool {
        self.gap <= CONVERGED_GAP
    }

    pub fn predict(&self, design: &Design) -> Result<Vec<f64>> {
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
