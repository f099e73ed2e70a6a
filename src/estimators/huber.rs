//! Huber's M-estimate, as statsmodels' `RLM` gives it: least squares in which far-off rows count for less.

use super::ols::dependence_notes;
use crate::error::Result;
use crate::formula::{Coding, Design};
use crate::model::{Coefficients, Estimator, Fields, Model, Spec, Training};
use crate::numeric::moments::Problem;
use crate::numeric::solve::{Solution, least_squares};
use crate::numeric::stats::{median, order};
use crate::report::{Cell, Report};
use crate::table::{Rows, Vector};
use crate::words::{counted, listed};
use std::sync::Arc;

/// Residuals beyond this many scales are down-weighted; it keeps 95% of least squares' efficiency under normal errors.
const THRESHOLD: f64 = 1.345;
/// The median of |Z| for a standard normal Z.
const NORMAL_MEDIAN_SIZE: f64 = 0.674_489_750_196_081_7;
const MOST_ROUNDS: usize = 300;

pub struct Huber {
    pub level: f64,
}

pub struct HuberFit {
    training: Training,
    /// Of the unweighted design, with the robust estimates in it.
    solution: Solution,
    coefficients: Coefficients,
    weights: Vec<f64>,
    scale: f64,
    has_converged: bool,
}

impl Estimator for Huber {
    fn name(&self) -> &'static str {
        "huber"
    }

    fn fit(&self, spec: &Spec, rows: &Rows) -> Result<Arc<dyn Model>> {
        let training = Training::new(spec, rows, Coding::Contrasts)?;
        let (design, target) = (training.design()?, training.target().into_owned());
        let problem = Problem {
            columns: &design,
            response: &target,
            weights: None,
            intercept: spec.formula.intercept,
        };
        let mut solution = least_squares(&problem)?;
        let residuals_of = |fit: &Solution| {
            Ok::<Vec<f64>, crate::error::Error>(
                fit.linear
                    .apply(&design)?
                    .iter()
                    .zip(&target)
                    .map(|(fit, actual)| actual - fit)
                    .collect(),
            )
        };
        let scale_of = |residuals: &[f64]| {
            median(
                &residuals
                    .iter()
                    .map(|residual| residual.abs())
                    .collect::<Vec<_>>(),
            ) / NORMAL_MEDIAN_SIZE
        };
        let (mut residuals, mut weights) = (residuals_of(&solution)?, vec![1.0; target.len()]);
        // Measured against the typical response, since the residuals of an outlier can be of any size.
        let negligible = 1e-13 * scale_of(&target).max(scale_of(&residuals));
        let (mut scale, mut has_converged) = (
            if solution.is_exact() {
                0.0
            } else {
                scale_of(&residuals)
            },
            false,
        );
        for _ in 0..MOST_ROUNDS {
            if scale <= negligible {
                (scale, has_converged) = (0.0, true);
            }
            if has_converged {
                break;
            }
            weights = residuals
                .iter()
                .map(|residual| (THRESHOLD * scale / residual.abs()).min(1.0))
                .collect();
            let weighted = least_squares(&Problem {
                weights: Some(&weights),
                ..problem
            })?;
            let before = std::mem::replace(&mut residuals, residuals_of(&weighted)?);
            (solution.linear, solution.coefficients, scale) =
                (weighted.linear, weighted.coefficients, scale_of(&residuals));
            has_converged = before.iter().zip(&residuals).all(|(before, now)| {
                (before - now).abs() <= 1e-9 * scale + negligible + 1e-14 * now.abs()
            });
        }
        // Huber's (1981) covariance H1.
        let (n, rank) = (target.len() as f64, solution.rank() as f64);
        let inside = residuals
            .iter()
            .filter(|residual| residual.abs() <= THRESHOLD * scale)
            .count() as f64
            / n;
        let clipped: f64 = residuals
            .iter()
            .map(|residual| residual.abs().min(THRESHOLD * scale).powi(2))
            .sum();
        let deviation =
            (1.0 + rank / n * (1.0 - inside) / inside) * (clipped / (n - rank)).sqrt() / inside;
        let coefficients = Coefficients::of_solution(
            &solution,
            deviation,
            None,
            if scale > 0.0 { f64::INFINITY } else { 0.0 },
            self.level,
        );
        drop(design);
        Ok(Arc::new(HuberFit {
            training,
            solution,
            coefficients,
            weights,
            scale,
            has_converged,
        }))
    }
}

impl Model for HuberFit {
    fn training(&self) -> &Training {
        &self.training
    }

    fn title(&self) -> String {
        "Huber regression".into()
    }

    fn evaluate(&self, design: &Design) -> Result<Vec<f64>> {
        self.solution.linear.apply(design)
    }

    fn coefficients(&self) -> Option<&Coefficients> {
        Some(&self.coefficients)
    }

    fn solution(&self) -> Option<&Solution> {
        Some(&self.solution)
    }

    fn describe(&self) -> Result<Report> {
        let own = [
            ("Robust scale", Cell::Number(self.scale)),
            (
                "Rows down-weighted",
                Cell::count(self.weights.iter().filter(|weight| **weight < 1.0).count()),
            ),
        ];
        Ok(Report::default()
            .grid(self.coefficients.grid(&self.training.recipe))
            .facts(own.into_iter().chain(super::training_fit(self)?)))
    }

    fn own_fields<'a>(&'a self, fields: &mut Fields<'a>) {
        fields.add("scale", self.scale);
        fields.add("converged", Vector::bool(self.has_converged));
        fields.lazy("weights", || {
            Ok(Vector::numbers(self.training.rows.padded(&self.weights)))
        });
    }

    fn own_notes(&self) -> Result<Vec<String>> {
        let lightest: Vec<usize> = order(&self.weights)
            .into_iter()
            .take_while(|&position| self.weights[position] < 1.0)
            .collect();
        let named = lightest.iter().take(6).map(|&position| {
            format!(
                "row {} ({:.2})",
                self.training.rows.id(position) + 1,
                self.weights[position]
            )
        });
        let notes = [
            (!lightest.is_empty()).then(|| {
                format!(
                    "Of {} down-weighted, the lightest: {}. With normal errors about 18% are, slightly.",
                    counted(lightest.len(), "row"),
                    listed(named)
                )
            }),
            (self.scale == 0.0)
                .then(|| "At least half the rows are fitted exactly, so there is no scale for tests.".to_owned()),
            (!self.has_converged)
                .then(|| format!("The fit did not converge in {MOST_ROUNDS} rounds; these are its last estimates.")),
        ];
        Ok(dependence_notes(&self.solution, &self.training.recipe)
            .into_iter()
            .chain(notes.into_iter().flatten())
            .collect())
    }
}
