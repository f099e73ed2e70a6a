//! Huber's M-estimate, as statsmodels' `RLM` gives it: least squares in which far-off rows count
//! for less. Under weights it judges each residual times the root of its weight, as MASS's `rlm`.

use crate::context::Context;
use crate::error::Result;
use crate::formula::{Coding, Design};
use crate::model::stored::Restorer;
use crate::model::{
    Coefficients, Details, Dispersion, Estimate, Estimator, Family, Fields, Fit, Inference,
    Profile, Sample, SeSupport, with_baselines_left_out,
};
use crate::numeric::linear::Linear;
use crate::numeric::moments::Problem;
use crate::numeric::solve::{Solution, least_squares};
use crate::numeric::stats::{order, quantiles_of_counted, sum_by};
use crate::report::{Cell, Report};
use crate::stored::{Remarks, Store, Tagged};
use crate::table::Vector;
use crate::words::{counted, listed};
use std::sync::Arc;

/// Residuals beyond this many scales are down-weighted. It keeps 95% of the efficiency of least
/// squares under normal errors.
const THRESHOLD: f64 = 1.345;
/// The median of |Z| for a standard normal Z.
const NORMAL_MEDIAN_SIZE: f64 = 0.674_489_750_196_081_7;
/// Convergence is linear, and slow where half of the rows are nearly fitted exactly.
const MOST_ROUNDS: usize = 300;
/// The fit has converged when no residual moves by this share of the scale.
const SETTLED: f64 = 1e-9;
/// A scale under this share of the typical response is only its rounding.
const RESPONSE_ROUNDING: f64 = 1e-13;
/// The rounding of an outlier's own residual, which can be of any size.
const RESIDUAL_ROUNDING: f64 = 1e-14;
const MOST_ROWS_NAMED: usize = 6;

pub struct Huber;

struct HuberDetails {
    /// Of the design under the given weights alone.
    bread: Solution,
    /// How much each row was down-weighted, from 0 to 1.
    robustness: Vec<f64>,
    scale: f64,
    df_resid: f64,
    dispersion: f64,
    has_converged: bool,
}

struct Iteration<'a> {
    sample: &'a Sample,
    design: &'a Design<'a>,
    target: &'a [f64],
    linear: Linear,
    /// Times the root of their precision.
    residuals: Vec<f64>,
    robustness: Vec<f64>,
    scale: f64,
}

/// The median absolute value, scaled to estimate a normal standard deviation.
fn robust_scale(values: &[f64], sample: &Sample) -> f64 {
    let sizes: Vec<f64> = values.iter().map(|value| value.abs()).collect();
    quantiles_of_counted(&sizes, sample.frequencies(), &[0.5])[0] / NORMAL_MEDIAN_SIZE
}

impl Iteration<'_> {
    /// Each row's value times the root of its precision.
    fn standardised(&self, values: impl Iterator<Item = f64>) -> Vec<f64> {
        let rows = values.enumerate();
        rows.map(|(row, value)| value * self.sample.precision(row).sqrt())
            .collect()
    }

    /// Gives the residuals from before.
    fn move_to(&mut self, linear: Linear) -> Result<Vec<f64>> {
        let pairs = self.target.iter().zip(linear.apply(self.design)?);
        let residuals = self.standardised(pairs.map(|(actual, fitted)| actual - fitted));
        self.scale = robust_scale(&residuals, self.sample);
        self.linear = linear;
        Ok(std::mem::replace(&mut self.residuals, residuals))
    }

    fn reweighted(&mut self) -> Result<Linear> {
        let limit = THRESHOLD * self.scale;
        let robustness = |residual: &f64| (limit / residual.abs()).min(1.0);
        self.robustness = self.residuals.iter().map(robustness).collect();
        let mut weights = self.robustness.clone();
        for (weight, prior) in weights
            .iter_mut()
            .zip(self.sample.weights().unwrap_or_default())
        {
            *weight *= prior;
        }
        let solution = least_squares(&Problem {
            weights: Some(&weights),
            ..self.sample.problem(self.design, self.target)
        })?;
        Ok(solution.linear)
    }

    /// Gives whether it converged.
    fn run(&mut self) -> Result<bool> {
        let response = self.standardised(self.target.iter().copied());
        let negligible = RESPONSE_ROUNDING * robust_scale(&response, self.sample).max(self.scale);
        for _ in 0..MOST_ROUNDS {
            if self.scale <= negligible {
                self.scale = 0.0;
                return Ok(true);
            }
            let linear = self.reweighted()?;
            let before = self.move_to(linear)?;
            let tolerance = SETTLED * self.scale + negligible;
            let has_settled = |(before, now): (&f64, &f64)| {
                (before - now).abs() <= tolerance + RESIDUAL_ROUNDING * now.abs()
            };
            if self.scale > negligible && before.iter().zip(&self.residuals).all(has_settled) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// What multiplies (XᵀWX)⁻¹ in Huber's (1981) covariance H1.
    fn dispersion(&self, rank: f64) -> f64 {
        let limit = THRESHOLD * self.scale;
        let total = |of: &dyn Fn(f64) -> f64| {
            let term = |row: usize| self.sample.rows.frequency(row) * of(self.residuals[row].abs());
            sum_by(self.residuals.len(), &term)
        };
        let n = self.sample.n();
        let inside = total(&|size| f64::from(size <= limit)) / n;
        let clipped_squares = total(&|size| size.min(limit).powi(2));
        let correction = 1.0 + rank / n * (1.0 - inside) / inside;
        (correction / inside).powi(2) * clipped_squares / (n - rank)
    }
}

impl Estimator for Huber {
    fn profile(&self) -> Profile {
        Profile::new(
            "huber",
            Coding::Contrasts,
            Family::GAUSSIAN,
            SeSupport::ClassicOnly,
        )
    }

    fn fit(&self, sample: &Sample, context: &Context) -> Result<Estimate> {
        let design = sample.design(context)?;
        let target = sample.target();
        let start = least_squares(&sample.problem(&design, &target))?;
        let mut iteration = Iteration {
            sample,
            design: &design,
            target: &target,
            linear: start.linear.clone(),
            residuals: Vec::new(),
            robustness: vec![1.0; target.len()],
            scale: 0.0,
        };
        iteration.move_to(start.linear.clone())?;
        if start.is_exact() {
            iteration.scale = 0.0;
        }
        let has_converged = iteration.run()?;

        let bread = with_baselines_left_out(start, &sample.recipe, context)?;
        let coefficients = Coefficients::of_solution(&bread, &sample.recipe);
        let coefficients = coefficients.moved_to(iteration.linear.clone());
        let rank = bread.rank() as f64;
        let details = HuberDetails {
            bread,
            dispersion: iteration.dispersion(rank),
            df_resid: sample.n() - rank,
            scale: iteration.scale,
            robustness: iteration.robustness,
            has_converged,
        };
        Ok(Estimate::linear(coefficients, rank, details))
    }
}

impl Inference for HuberDetails {
    fn bread(&self) -> &Solution {
        &self.bread
    }

    fn df_resid(&self) -> f64 {
        self.df_resid
    }

    fn dispersion(&self) -> Dispersion {
        Dispersion::Asymptotic(self.dispersion)
    }
}

impl HuberDetails {
    /// Their positions, the smallest weight first.
    fn down_weighted(&self) -> Vec<usize> {
        let mut positions = order(&self.robustness);
        positions.retain(|&position| self.robustness[position] < 1.0);
        positions
    }
}

impl Details for HuberDetails {
    fn title(&self, _fit: &Fit) -> String {
        "Huber regression".into()
    }

    fn describe(&self, fit: &Fit, context: &Context) -> Result<Report> {
        let mut facts = vec![
            ("Robust scale", Cell::Number(self.scale)),
            (
                "Rows down-weighted",
                Cell::count(self.down_weighted().len()),
            ),
        ];
        facts.extend(fit.training_facts(context)?);
        Ok(Report::default().grid(fit.coefficient_grid()).facts(facts))
    }

    fn add_fields<'a>(&'a self, _fit: &'a Fit, fields: &mut Fields<'a>, _context: &'a Context) {
        fields.add("scale", self.scale);
        fields.add("converged", Vector::bool(self.has_converged));
        fields.per_row("weights", || Ok(self.robustness.clone()));
    }

    fn notes(&self, fit: &Fit, _context: &Context) -> Result<Vec<String>> {
        let rows = &fit.sample()?.rows;
        let down_weighted = self.down_weighted();
        let name = |&at: &usize| format!("row {} ({:.2})", rows.id(at) + 1, self.robustness[at]);
        let mut notes = Vec::new();
        if !down_weighted.is_empty() {
            notes.push(format!(
                "Of {} down-weighted, these have the smallest weights: {}. Even with normal \
                 errors, about 18% of rows are down-weighted a little.",
                counted(down_weighted.len(), "row"),
                listed(down_weighted.iter().take(MOST_ROWS_NAMED).map(name))
            ));
        }
        if self.scale == 0.0 {
            let note = "At least half the rows are fitted exactly, so the robust scale is zero and \
                there are no tests.";
            notes.push(note.into());
        }
        if !self.has_converged {
            notes.push(format!(
                "The fit did not converge in {MOST_ROUNDS} iterations; these are its last \
                 estimates."
            ));
        }
        Ok(notes)
    }

    fn inference(&self) -> Option<&dyn Inference> {
        Some(self)
    }
}

const KIND: &str = "huber";

pub const RESTORERS: &[Restorer] = &[Restorer::Estimator(KIND, |_| Ok(Arc::new(Huber)))];

impl Store for Huber {
    fn store(&self, _: &mut Remarks) -> Result<Tagged> {
        Tagged::bare(KIND)
    }
}
