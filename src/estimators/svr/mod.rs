//! Soft-margin ε support vector regression on standardised predictors.

mod kernel;
mod smo;

pub use kernel::Kernel;

use super::features::{Scaler, canonical_order};
use super::{require_predictors, training_fit};
use crate::error::Result;
use crate::formula::{Coding, Design};
use crate::model::{Coefficients, Estimator, Fields, Model, Spec, Training};
use crate::numeric::linear::Linear;
use crate::numeric::stats::{mean, population_sd};
use crate::report::{Cell, Report};
use crate::table::{Rows, Vector};
use crate::words::{grouped, num, percent};
use smo::Expansion;
use std::sync::Arc;

pub struct Svr {
    /// Its `gamma` is replaced by the one below.
    pub kernel: Kernel,
    pub gamma: Option<f64>,
    /// Both in the response's units.
    pub cost: Option<f64>,
    pub epsilon: Option<f64>,
}

pub struct SvrFit {
    training: Training,
    scaler: Scaler,
    kernel: Kernel,
    cost: f64,
    pub epsilon: f64,
    /// The fit is `level + scale · expansion`.
    expansion: Expansion,
    level: f64,
    scale: f64,
    /// For each training row.
    pub is_support: Vec<bool>,
    slack: Vec<f64>,
    gap: f64,
    coefficients: Option<Coefficients>,
}

impl Estimator for Svr {
    fn name(&self) -> &'static str {
        "svr"
    }

    fn fit(&self, spec: &Spec, rows: &Rows) -> Result<Arc<dyn Model>> {
        let training = Training::new(spec, rows, Coding::Indicators)?;
        require_predictors(&training)?;
        let ((scaler, points), target) = (
            Scaler::learn(&training.design()?)?,
            training.target().into_owned(),
        );
        let gamma = self.gamma.unwrap_or(1.0 / points.nrows().max(1) as f64);
        let kernel = match self.kernel {
            Kernel::Linear => Kernel::Linear,
            Kernel::Polynomial {
                degree, constant, ..
            } => Kernel::Polynomial {
                gamma,
                degree,
                constant,
            },
            Kernel::Gaussian { .. } => Kernel::Gaussian { gamma },
        };
        // Solved on a standard response, so that the solver's tolerances do not depend on its units.
        let (centre, scale) = (
            mean(&target),
            Some(population_sd(&target))
                .filter(|deviation| *deviation > 0.0)
                .unwrap_or(1.0),
        );
        let (cost, epsilon) = (
            self.cost.unwrap_or(scale),
            self.epsilon.unwrap_or(scale / 10.0),
        );
        let order = canonical_order(&points, &target);
        let (points, standard) = (
            points.select_columns(&order),
            order
                .iter()
                .map(|&row| (target[row] - centre) / scale)
                .collect::<Vec<f64>>(),
        );
        let solution = smo::Problem {
            points: &points,
            target: &standard,
            kernel,
            cost: cost / scale,
            epsilon: epsilon / scale,
        }
        .solve()?;
        let (mut is_support, mut slack, mut fitted) = (
            vec![false; order.len()],
            vec![0.0; order.len()],
            training.response.values().to_vec(),
        );
        for ((&row, weight), residual) in
            order.iter().zip(&solution.weights).zip(&solution.residuals)
        {
            is_support[row] = *weight != 0.0;
            // Only a weight at its bound has slack; the others are on or inside the tube, up to the tolerance.
            slack[row] = if weight.abs() >= cost / scale {
                (scale * residual.abs() - epsilon).max(0.0)
            } else {
                0.0
            };
            fitted[row] -= scale * residual;
        }
        training.remember_fitted(fitted);
        let (expansion, level) = (
            Expansion::new(kernel, &points, &solution.weights),
            centre + scale * solution.bias,
        );
        let coefficients = if let Expansion::Plane(normal) = &expansion {
            let slopes = normal
                .iter()
                .zip(&scaler.factors)
                .map(|(slope, factor)| scale * slope * factor);
            Some(Coefficients::without_errors(Linear {
                weights: [level].into_iter().chain(slopes).collect(),
                shift: [&[0.0], &scaler.centres[..]].concat(),
            }))
        } else {
            None
        };
        if coefficients.is_some() && !spec.formula.intercept {
            refuse!("svr always has an intercept"; "remove the 0 or - 1");
        }
        Ok(Arc::new(SvrFit {
            training,
            scaler,
            kernel,
            cost,
            epsilon,
            expansion,
            level,
            scale,
            is_support,
            slack,
            gap: solution.gap,
            coefficients,
        }))
    }
}

impl SvrFit {
    fn support(&self) -> usize {
        self.is_support
            .iter()
            .filter(|is_support| **is_support)
            .count()
    }

    fn has_converged(&self) -> bool {
        self.gap <= 1e-3
    }
}

impl Model for SvrFit {
    fn training(&self) -> &Training {
        &self.training
    }

    fn title(&self) -> String {
        "Support vector regression".into()
    }

    fn evaluate(&self, design: &Design) -> Result<Vec<f64>> {
        Ok(self
            .expansion
            .at(&self.scaler.apply(design)?)?
            .into_iter()
            .map(|value| self.level + self.scale * value)
            .collect())
    }

    fn coefficients(&self) -> Option<&Coefficients> {
        self.coefficients.as_ref()
    }

    fn describe(&self) -> Result<Report> {
        let kernel = match self.kernel {
            Kernel::Linear => "Linear kernel".to_owned(),
            Kernel::Polynomial {
                gamma,
                degree,
                constant,
            } => {
                format!(
                    "Polynomial kernel ({} a·b + {})^{degree}",
                    num(gamma),
                    num(constant)
                )
            }
            Kernel::Gaussian { gamma } => format!("Gaussian kernel with γ = {}", num(gamma)),
        };
        let mut report = Report::default().text(format!(
            "{kernel}, on standardised predictors. Errors within ε cost nothing; beyond it, each unit costs C."
        ));
        if let Some(coefficients) = &self.coefficients {
            report = report.grid(coefficients.grid(&self.training.recipe));
        }
        let outside = self.slack.iter().filter(|slack| **slack > 0.0).count();
        let facts = [
            ("C", Cell::Number(self.cost)),
            ("ε", Cell::Number(self.epsilon)),
            (
                "Support vectors",
                Cell::Text(format!(
                    "{} ({})",
                    grouped(self.support()),
                    percent(self.support() as f64 / self.slack.len() as f64)
                )),
            ),
            ("Outside the tube", Cell::count(outside)),
            ("Total slack", Cell::Number(self.slack.iter().sum())),
            ("Duality gap", Cell::Text(format!("{:.0e}", self.gap))),
        ];
        Ok(report.facts(facts.into_iter().chain(training_fit(self)?)))
    }

    fn own_fields<'a>(&'a self, fields: &mut Fields<'a>) {
        [
            ("C", self.cost),
            ("epsilon", self.epsilon),
            ("support", self.support() as f64),
            ("gap", self.gap),
        ]
        .into_iter()
        .for_each(|(name, value)| fields.add(name, value));
        if let Kernel::Gaussian { gamma } | Kernel::Polynomial { gamma, .. } = self.kernel {
            fields.add("gamma", gamma);
        }
        fields.add("converged", Vector::bool(self.has_converged()));
        fields.lazy("slack", || {
            Ok(Vector::numbers(self.training.rows.padded(&self.slack)))
        });
    }

    fn own_notes(&self) -> Result<Vec<String>> {
        let notes = [
            (!self.has_converged()).then(|| {
                format!(
                    "The solver did not converge: its objective may be {} from the best. Lower C, or the degree.",
                    percent(self.gap)
                )
            }),
            (self.support() == 0).then(|| "The tube holds every row, so the fit is flat. Lower epsilon.".to_owned()),
        ];
        Ok(notes.into_iter().flatten().collect())
    }
}
