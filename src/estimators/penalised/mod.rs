//! Ridge, the lasso and the elastic net: RSS + λ (mix Σ|β| + (1 − mix) Σβ²) on the standardised columns.

pub mod active_set;
mod summary;
mod units;

pub use units::Tool;

use super::standardised::{Scaling, Series, Standardised};
use crate::error::Result;
use crate::formula::Coding;
use crate::model::{Coefficients, Estimator, Model, Spec, Training};
use crate::numeric::linear::Linear;
use crate::numeric::stats::{linspace, population_sd, range};
use crate::report::figure::Scale;
use crate::resample::{Choice, Curve, Validation};
use crate::table::Rows;
use active_set::ActiveSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

#[derive(Clone)]
pub struct Penalised {
    /// 1 for the lasso, 0 for ridge.
    pub mix: f64,
    /// Empty for a grid from the data.
    pub lambdas: Vec<f64>,
    /// Whose units `lambdas` and `mix` are in.
    pub tool: Tool,
    pub standardise: bool,
    pub validation: Validation,
}

pub struct PenalisedFit {
    training: Training,
    pub settings: Penalised,
    pub mix: f64,
    /// Largest first.
    pub lambdas: Vec<f64>,
    pub path: Vec<Linear>,
    pub chosen: usize,
    pub curve: Option<Curve>,
    /// What each column was divided by.
    pub scales: Vec<f64>,
    coefficients: Coefficients,
    effective_parameters: f64,
    has_converged: bool,
}

fn default_grid(design: &Standardised, mix: f64) -> Result<Vec<f64>> {
    const STEPS: usize = 100;
    let (largest, smallest) = if mix == 0.0 {
        // From shrinking the strongest direction to a hundredth, to sparing the weakest.
        let values = &design.spectrum()?.values;
        let top = values.first().copied().unwrap_or(0.0);
        (
            100.0 * top,
            (1e-3 * values.last().copied().unwrap_or(0.0)).max(1e-8 * top),
        )
    } else {
        // From where every coefficient is zero.
        let top = 2.0
            * design
                .xty
                .iter()
                .fold(0.0, |top: f64, product| top.max(product.abs()))
            / mix;
        let floor = top
            * if design.rows > design.width() {
                1e-4
            } else {
                1e-3
            };
        // The squared part does not grow with the response's units, so it needs its own reach.
        (
            top,
            if mix < 1.0 {
                floor.min(1e-3 * design.rows as f64)
            } else {
                floor
            },
        )
    };
    if largest <= 0.0 {
        return Ok(vec![0.0]);
    }
    Ok(linspace(0.0, (smallest / largest).ln(), STEPS)
        .into_iter()
        .map(|step| largest * step.exp())
        .collect())
}

/// The coefficients at each λ, and whether all were solved.
pub fn solve_path(
    design: &Standardised,
    lambdas: &[f64],
    mix: f64,
) -> Result<(Vec<Vec<f64>>, bool)> {
    let (mut solver, mut has_converged) = (ActiveSet::new(design), true);
    let solve = |&lambda: &f64| {
        if mix * lambda == 0.0 {
            return Ok(design
                .spectrum()?
                .combination(|value| (value + lambda).recip(), usize::MAX));
        }
        has_converged &= solver.solve(lambda * mix / 2.0, lambda * (1.0 - mix))?;
        Ok(solver.coefficients())
    };
    Ok((
        lambdas.iter().map(solve).collect::<Result<_>>()?,
        has_converged,
    ))
}

impl Penalised {
    pub fn solve(&self, spec: &Spec, rows: &Rows) -> Result<PenalisedFit> {
        let training = Training::new(spec, rows, Coding::Contrasts)?;
        super::require_predictors(&training)?;
        let (factor, mix) = self.tool.to_own(
            self.mix,
            training.rows.len(),
            population_sd(&training.target()),
        );
        let mut lambdas: Vec<f64> = self.lambdas.iter().map(|lambda| lambda * factor).collect();
        lambdas.sort_by(|a, b| b.total_cmp(a));
        lambdas.dedup();
        // An L1 part keeps the solution small, and with it the errors of cross-products.
        let least = range(&lambdas).0;
        let trust = move |design: &Standardised| {
            if least.is_nan() || mix * least > 0.0 {
                Ok(true)
            } else {
                design.is_well_conditioned(least)
            }
        };
        let series = Series {
            training: &training,
            scaling: Scaling {
                centre: spec.formula.intercept,
                scale: self.standardise,
            },
            trust: &trust,
        };
        let folds = (lambdas.len() != 1)
            .then(|| self.validation.plan.split(&training.rows))
            .transpose()?;
        let (design, by_group) = series.prepare(folds.as_ref())?;
        if lambdas.is_empty() {
            lambdas = default_grid(&design, mix)?;
        }
        let has_converged = AtomicBool::new(true);
        let fit = |design: &Standardised| {
            let (path, converged) = solve_path(design, &lambdas, mix)?;
            has_converged.fetch_and(converged, Relaxed);
            Ok(path)
        };
        let validate = |folds: &crate::resample::Folds| {
            let scores = series.validate(folds, by_group.as_deref(), fit)?;
            let choice = Choice::among(&scores, |step| step as f64, self.validation.rule)?;
            Ok::<_, crate::error::Error>(Curve {
                setting: "lambda".into(),
                scale: Scale::Log,
                values: lambdas.clone(),
                scores,
                choice,
                folds: folds.description.clone(),
            })
        };
        let (path, curve) =
            rayon::join(|| fit(&design), || folds.as_ref().map(validate).transpose());
        let (path, curve): (Vec<Linear>, _) = (
            path?
                .iter()
                .map(|coefficients| design.linear(coefficients))
                .collect(),
            curve?,
        );
        let chosen = curve.as_ref().map_or(0, |curve| curve.choice.chosen());
        let slopes = match mix {
            0.0 => design
                .spectrum()?
                .values
                .iter()
                .take(design.spectrum()?.rank)
                .map(|value| value / (value + lambdas[chosen]))
                .sum(),
            _ => nonzero(&path[chosen]) as f64,
        };
        Ok(PenalisedFit {
            effective_parameters: slopes + f64::from(spec.formula.intercept),
            coefficients: Coefficients::without_errors(path[chosen].clone()),
            settings: self.clone(),
            scales: design.scales,
            has_converged: has_converged.into_inner(),
            training,
            mix,
            lambdas,
            path,
            chosen,
            curve,
        })
    }
}

pub fn nonzero(linear: &Linear) -> usize {
    linear.weights[1..]
        .iter()
        .filter(|weight| **weight != 0.0)
        .count()
}

impl Estimator for Penalised {
    fn name(&self) -> &'static str {
        match self.mix {
            0.0 => "ridge",
            1.0 => "lasso",
            _ => "enet",
        }
    }

    fn fit(&self, spec: &Spec, rows: &Rows) -> Result<Arc<dyn Model>> {
        Ok(Arc::new(self.solve(spec, rows)?))
    }
}
