//! Least squares, ordinary and weighted.

mod covariance;
mod diagnostics;
mod shortcuts;
mod summary;

pub use covariance::{Errors, Wald};
pub use summary::dependence_notes;

use crate::error::{Located, Result};
use crate::expr::numeric;
use crate::formula::{Coding, Design, Dropped, Formula, Recipe, Unseen, Variable};
use crate::model::{Coefficients, Estimator, Model, Spec, Training};
use crate::numeric::Matrix;
use crate::numeric::distributions::f_tail;
use crate::numeric::linear::Linear;
use crate::numeric::moments::Problem;
use crate::numeric::solve::{Solution, least_squares, sum_of_squares};
use crate::numeric::stats::{centred_sum_of_squares, sum, sum_by};
use crate::table::Rows;
use std::sync::{Arc, OnceLock};

#[derive(Clone)]
pub enum Weights {
    /// One over each row's variance.
    Given(Variable),
    /// From a regression of log e² on these terms.
    Estimated(Formula),
}

#[derive(Clone)]
pub struct Ols {
    pub weights: Option<Weights>,
    pub frequencies: Option<Variable>,
    pub errors: Errors,
    pub level: f64,
}

impl Default for Ols {
    fn default() -> Self {
        Self {
            weights: None,
            frequencies: None,
            errors: Errors::Classic,
            level: 0.95,
        }
    }
}

/// A weight or frequency for each row.
pub fn weights_of(variable: &Variable, rows: &Rows) -> Result<Vec<f64>> {
    let values = variable.node().per_row(rows)?;
    let weights = numeric(&values).at(&variable.span)?;
    match weights.iter().position(|weight| *weight < 0.0) {
        Some(position) => Err(
            error!("the weight {} is negative in row {}", variable.typed, rows.id(position) + 1;
            "a weight is 1/variance or a count, so it is zero or more")
            .at(&variable.span),
        ),
        None => Ok(weights.to_vec()),
    }
}

impl Estimator for Ols {
    fn name(&self) -> &'static str {
        if self.weights.is_some() { "wls" } else { "ols" }
    }

    fn fit(&self, spec: &Spec, rows: &Rows) -> Result<Arc<dyn Model>> {
        Ok(Arc::new(self.solve(spec, rows)?))
    }

    fn usable_rows(&self, formula: &Formula, rows: &Rows) -> Result<(Rows, Dropped)> {
        let mut weightings: Vec<&Variable> = self.frequencies.iter().collect();
        let mut others: Vec<&Variable> = self.errors.variable().into_iter().collect();
        match &self.weights {
            Some(Weights::Given(variable)) => weightings.push(variable),
            Some(Weights::Estimated(variance)) => others.extend(&variance.variables),
            None => {}
        }
        let (mut rows, mut dropped) =
            formula.complete_rows_with(&[&weightings[..], &others].concat(), rows)?;
        for variable in weightings {
            let weights = weights_of(variable, &rows)?;
            rows = rows.filter(|position| weights[position] > 0.0);
            dropped.weightless += weights.len() - rows.len();
            if rows.is_empty() {
                return Err(
                    error!("every weight is zero"; "give at least one row a weight")
                        .at(&variable.span),
                );
            }
        }
        Ok((rows, dropped))
    }

    fn frequencies(&self, rows: &Rows) -> Result<Option<Vec<f64>>> {
        self.frequencies
            .as_ref()
            .map(|variable| weights_of(variable, rows))
            .transpose()
    }

    fn predict_without_group(
        &self,
        spec: &Spec,
        rows: &Rows,
        groups: &[u32],
        count: usize,
    ) -> Result<Option<Vec<f64>>> {
        shortcuts::predict_without_group(self, spec, rows, groups, count)
    }
}

pub struct OlsFit {
    pub training: Training,
    pub settings: Ols,
    pub solution: Solution,
    pub coefficients: Coefficients,
    /// One over each row's variance, up to a constant.
    pub precisions: Option<Vec<f64>>,
    pub frequencies: Option<Vec<f64>>,
    /// Their product.
    pub weights: Option<Vec<f64>>,
    variance_model: Option<(Recipe, Linear)>,
    /// A root of the robust covariance in the solution's orthonormal basis.
    spread: Option<Matrix>,
    /// The number of clusters or of lags.
    robust_count: usize,
    pub n: f64,
    pub tss: f64,
    /// Whether the columns span a constant, so that R² is about the mean.
    pub is_centred: bool,
    shape: OnceLock<diagnostics::ResidualShape>,
    scaled_condition: OnceLock<f64>,
}

impl Ols {
    pub fn solve(&self, spec: &Spec, rows: &Rows) -> Result<OlsFit> {
        let training = Training::new(spec, rows, Coding::Contrasts)?;
        let (design, target, intercept) = (
            training.design()?,
            training.target(),
            spec.formula.intercept,
        );
        let frequencies = self.frequencies(&training.rows)?;
        let unweighted = Problem {
            columns: &design,
            response: &target,
            weights: frequencies.as_deref(),
            intercept,
        };
        let (precisions, variance_model) = match &self.weights {
            None => (None, None),
            Some(Weights::Given(variable)) => (Some(weights_of(variable, &training.rows)?), None),
            Some(Weights::Estimated(variance)) => {
                let model = fit_variance(variance, &unweighted, &training.rows)?;
                (
                    Some(predicted_precisions(&model, &training.rows)?),
                    Some(model),
                )
            }
        };
        let weights = match (&precisions, &frequencies) {
            (Some(a), Some(b)) => Some(a.iter().zip(b).map(|(a, b)| a * b).collect()),
            (a, b) => a.clone().or(b.clone()),
        };
        let problem = Problem {
            weights: weights.as_deref(),
            ..unweighted
        };
        let mut solution = least_squares(&problem)?;
        if solution.is_exact() {
            solution.rss = 0.0;
        }
        let is_centred = intercept || spans_constant(&solution, &design, problem.weights)?;
        let tss = if is_centred {
            centred_sum_of_squares(&target, problem.weights)
        } else {
            sum_of_squares(&target, problem.weights)
        };
        let n = frequencies
            .as_deref()
            .map_or(training.rows.len() as f64, sum);
        let coefficients = Coefficients::without_errors(solution.linear.clone());
        drop((design, target));
        let mut fit = OlsFit {
            training,
            settings: self.clone(),
            solution,
            coefficients,
            precisions,
            frequencies,
            weights,
            variance_model,
            spread: None,
            robust_count: 0,
            n,
            tss,
            is_centred,
            shape: OnceLock::new(),
            scaled_condition: OnceLock::new(),
        };
        fit.estimate_covariance()?;
        Ok(fit)
    }

    /// The options that would fit it again, its standard errors aside.
    pub fn weighting_as_typed(&self) -> String {
        let weights = self.weights.iter().map(|weights| match weights {
            Weights::Given(variable) => format!(", weights={}", variable.typed),
            Weights::Estimated(variance) => format!(", variance = {}", variance.text),
        });
        weights
            .chain(
                self.frequencies
                    .iter()
                    .map(|variable| format!(", freq={}", variable.typed)),
            )
            .collect()
    }
}

fn spans_constant(solution: &Solution, design: &Design, weights: Option<&[f64]>) -> Result<bool> {
    let along = solution.constant_direction();
    if along.norm_squared() < solution.sums[0] * (1.0 - 1e-6) {
        return Ok(false);
    }
    let mut combination: Vec<f64> = (&solution.whitener * along).iter().copied().collect();
    combination[0] = -1.0;
    let left = Linear {
        weights: combination,
        shift: solution.linear.shift.clone(),
    }
    .apply(design)?;
    Ok(sum_of_squares(&left, weights) <= 1e-16 * solution.sums[0])
}

fn fit_variance(variance: &Formula, unweighted: &Problem, rows: &Rows) -> Result<(Recipe, Linear)> {
    let first = least_squares(unweighted)?;
    if first.is_exact() {
        refuse!("the unweighted fit is exact, so there is no variance to model"; "use ols");
    }
    // A residual that is zero by chance or by leverage would have an infinite logarithm.
    let floor = 1e-12 * first.rss / first.sums[0];
    let fitted = first.linear.apply(unweighted.columns)?;
    let logs: Vec<f64> = unweighted
        .response
        .iter()
        .zip(fitted)
        .map(|(actual, fit)| (actual - fit).powi(2).max(floor).ln())
        .collect();
    let recipe = Recipe::learn(variance, rows, Coding::Contrasts)?;
    let problem = Problem {
        columns: &recipe.apply(rows)?,
        response: &logs,
        weights: unweighted.weights,
        intercept: variance.intercept,
    };
    let linear = least_squares(&problem)?.linear;
    Ok((recipe, linear))
}

fn predicted_precisions((recipe, linear): &(Recipe, Linear), rows: &Rows) -> Result<Vec<f64>> {
    Ok(linear
        .apply(&recipe.apply(rows)?)?
        .into_iter()
        .map(|log_variance| (-log_variance).exp())
        .collect())
}

impl OlsFit {
    pub fn model(&self) -> &dyn Model {
        self
    }

    pub fn df_model(&self) -> f64 {
        (self.solution.rank() - usize::from(self.is_centred)) as f64
    }

    pub fn df_resid(&self) -> f64 {
        (self.n - self.solution.rank() as f64).max(0.0)
    }

    /// Whether the residuals say anything about the errors.
    pub fn can_test(&self) -> bool {
        self.df_resid() > 0.0 && self.solution.rss > 0.0
    }

    /// The degrees of freedom of t and F.
    pub fn df_tests(&self) -> f64 {
        match self.settings.errors {
            _ if !self.can_test() => 0.0,
            Errors::Cluster(_) => self.robust_count as f64 - 1.0,
            _ => self.df_resid(),
        }
    }

    pub fn rse(&self) -> f64 {
        if self.df_resid() > 0.0 {
            (self.solution.rss / self.df_resid()).sqrt()
        } else {
            f64::NAN
        }
    }

    pub fn r2(&self) -> f64 {
        match self.tss {
            0.0 => f64::NAN,
            _ if self.df_model() == 0.0 => 0.0,
            tss => (1.0 - self.solution.rss / tss).max(0.0),
        }
    }

    pub fn adj_r2(&self) -> f64 {
        if self.df_resid() > 0.0 {
            1.0 - (1.0 - self.r2()) * (self.n - f64::from(self.is_centred)) / self.df_resid()
        } else {
            f64::NAN
        }
    }

    pub fn loglik(&self) -> f64 {
        let count = |row: usize| self.frequencies.as_ref().map_or(1.0, |counts| counts[row]);
        let weighting = self.precisions.as_ref().map_or(0.0, |precisions| {
            sum_by(precisions.len(), &|row| count(row) * precisions[row].ln())
        });
        let fit = -self.n * ((std::f64::consts::TAU * self.solution.rss / self.n).ln() + 1.0);
        if self.can_test() {
            (fit + weighting) / 2.0
        } else {
            f64::NAN
        }
    }

    pub fn aic(&self) -> f64 {
        2.0 * self.solution.rank() as f64 - 2.0 * self.loglik()
    }

    pub fn bic(&self) -> f64 {
        self.n.ln() * self.solution.rank() as f64 - 2.0 * self.loglik()
    }

    /// The test that the model is no better than a constant: F and p.
    pub fn overall_test(&self) -> Result<(f64, f64)> {
        let f = match &self.spread {
            _ if !self.can_test() || self.df_model() == 0.0 => f64::NAN,
            None => (self.tss - self.solution.rss).max(0.0) / self.df_model() / self.rse().powi(2),
            Some(_) => self.test_directions(&self.directions_beyond_constant())?.f,
        };
        Ok((f, f_tail(f, self.df_model(), self.df_tests())))
    }

    /// The weight that new rows would have, where it can be told from their columns.
    pub fn precisions_for(&self, rows: &Rows) -> Option<Vec<f64>> {
        match (&self.settings.weights, &self.variance_model) {
            (Some(Weights::Given(variable)), _) => {
                let learnt = Variable {
                    inputs: vec![variable.node().learn(&self.training.rows).ok()?],
                    ..variable.clone()
                };
                weights_of(&learnt, rows).ok()
            }
            (_, Some(model)) => {
                let usable = model.0.usable(rows, Unseen::Missing).ok()?;
                let mut found =
                    predicted_precisions(model, &rows.filter(|position| usable[position]))
                        .ok()?
                        .into_iter();
                Some(
                    usable
                        .into_iter()
                        .map(|usable| usable.then(|| found.next()).flatten().unwrap_or(f64::NAN))
                        .collect(),
                )
            }
            _ => Some(vec![1.0; rows.len()]),
        }
    }
}
