//! Logistic and Poisson regression, by iteratively reweighted least squares.

use super::ols::dependence_notes;
use crate::error::{Located, Result};
use crate::formula::{Coding, Design, Recipe};
use crate::model::{Coefficients, Estimator, Family, Fields, Model, Spec, Training, cached};
use crate::numeric::distributions::chi_square_tail;
use crate::numeric::moments::Problem;
use crate::numeric::solve::{Solution, least_squares};
use crate::numeric::stats::{range, sum_by};
use crate::report::{Cell, Report};
use crate::table::{Rows, Vector};
use crate::words::{counted, exact, listed, trimmed};
use statrs::function::gamma::ln_gamma;
use std::sync::{Arc, OnceLock};

const MOST_ROUNDS: usize = 60;

#[derive(Clone, Copy)]
pub struct Glm {
    pub family: Family,
    /// Scales the standard errors by the dispersion that the residuals show.
    pub is_quasi: bool,
    pub level: f64,
}

struct Iterated {
    solution: Solution,
    deviance: f64,
    pearson: f64,
    has_converged: bool,
    /// Rows whose prediction is still running off to certainty, and the slots that carry it there.
    separated_rows: usize,
    unbounded: Vec<usize>,
}

pub struct GlmFit {
    training: Training,
    settings: Glm,
    fit: Iterated,
    coefficients: Coefficients,
    null_deviance: OnceLock<f64>,
}

impl Glm {
    /// Kept above zero, so that a row predicted with certainty does not divide by it.
    fn variance(&self, mean: f64) -> f64 {
        (if self.family == Family::Binomial {
            mean * (1.0 - mean)
        } else {
            mean
        })
        .max(1e-15)
    }

    fn iterate(&self, design: &Design, actual: &[f64], offset: Option<&[f64]>) -> Result<Iterated> {
        let (family, count) = (self.family, actual.len());
        let offset = |row: usize| offset.map_or(0.0, |offset| offset[row]);
        let start = |value: &f64| {
            if family == Family::Binomial {
                ((value + 0.5) / (1.5 - value)).ln()
            } else {
                (value + 0.1).ln()
            }
        };
        let deviance_at = |linear: &[f64]| {
            sum_by(count, &|row| {
                family.deviance(actual[row], family.mean(linear[row]))
            })
        };
        let (mut linear, mut deviance): (Vec<f64>, f64) =
            (actual.iter().map(start).collect(), f64::INFINITY);
        let mut before: Option<Solution> = None;
        for round in 1.. {
            let means: Vec<f64> = linear.iter().map(|&value| family.mean(value)).collect();
            let weights: Vec<f64> = means.iter().map(|&mean| self.variance(mean)).collect();
            let working: Vec<f64> = (0..count)
                .map(|row| linear[row] - offset(row) + (actual[row] - means[row]) / weights[row])
                .collect();
            let mut solution = least_squares(&Problem {
                columns: design,
                response: &working,
                weights: Some(&weights),
                intercept: design.recipe.formula.intercept,
            })?;
            let mut next: Vec<f64> = solution
                .linear
                .apply(design)?
                .iter()
                .enumerate()
                .map(|(row, value)| value + offset(row))
                .collect();
            let mut next_deviance = deviance_at(&next);
            // Newton's step can overshoot; halve it until the fit is no worse.
            for earlier in std::iter::repeat_n(&before, 30).flatten() {
                if next_deviance <= deviance + 1e-9 * (deviance + 0.1) {
                    break;
                }
                next.iter_mut()
                    .zip(&linear)
                    .for_each(|(value, old)| *value = value.midpoint(*old));
                solution
                    .linear
                    .weights
                    .iter_mut()
                    .zip(&earlier.linear.weights)
                    .for_each(|(value, old)| *value = value.midpoint(*old));
                (solution.coefficients, next_deviance) =
                    (solution.linear.coefficients(), deviance_at(&next));
            }
            if !next_deviance.is_finite() {
                refuse!("the fit did not converge: its predictions overflowed";
                    "look for extreme values, and take the log of an offset");
            }
            let moving = next
                .iter()
                .zip(&linear)
                .filter(|(new, old)| (*new - *old).abs() > 0.1)
                .count();
            let is_settled = next
                .iter()
                .zip(&linear)
                .all(|(new, old)| (new - old).abs() < 1e-7);
            let has_converged = is_settled
                || (moving > 0
                    && (deviance - next_deviance).abs() <= 1e-10 * (next_deviance + 0.1));
            if has_converged || round == MOST_ROUNDS {
                let pearson = sum_by(count, &|row| {
                    (actual[row] - family.mean(next[row])).powi(2)
                        / self.variance(family.mean(next[row]))
                });
                // The deviance has stopped falling while some predictions still move: their estimates have no finite value.
                let separated_rows = if has_converged { moving } else { 0 };
                let unbounded = before
                    .as_ref()
                    .filter(|_| separated_rows > 0)
                    .map_or(Ok(Vec::new()), |before| {
                        drifting_slots(design, before, &solution)
                    })?;
                return Ok(Iterated {
                    solution,
                    deviance: next_deviance.max(0.0),
                    pearson,
                    has_converged: has_converged || moving == 0,
                    separated_rows,
                    unbounded,
                });
            }
            (linear, deviance, before) = (next, next_deviance, Some(solution));
        }
        unreachable!("the last round returns")
    }

    fn check_response(&self, training: &Training) -> Result<()> {
        let (values, name) = (training.response.values(), training.response_label());
        let is_wrong = |value: &f64| {
            *value < 0.0
                || value.fract() != 0.0
                || (self.family == Family::Binomial && *value > 1.0)
        };
        match (values.iter().position(is_wrong), self.family) {
            (Some(position), Family::Binomial) => {
                refuse!("logit needs a response of two values, and {name} is {} in row {}", exact(values[position]), training.rows.id(position) + 1;
                    "use 0 and 1, two texts, or a comparison: I({name} > 0) ~ …")
            }
            (Some(position), _) => {
                refuse!("poisson needs counts, and {name} is {} in row {}", exact(values[position]), training.rows.id(position) + 1;
                    "for a rate, model the count and add offset(log(exposure))")
            }
            (None, _)
                if range(values).1 == 0.0
                    || (self.family == Family::Binomial && range(values).0 == 1.0) =>
            {
                refuse!("{name} is the same in every row, so there is nothing to explain";
                    "the rows must include other outcomes")
            }
            _ => Ok(()),
        }
    }
}

fn drifting_slots(design: &Design, before: &Solution, after: &Solution) -> Result<Vec<usize>> {
    let zeros = vec![0.0; design.rows.len()];
    let moments = crate::numeric::moments::Moments::of(&Problem {
        columns: design,
        response: &zeros,
        weights: None,
        intercept: true,
    })?;
    Ok(after
        .kept
        .iter()
        .copied()
        .filter(|&slot| {
            (after.coefficients[slot] - before.coefficients[slot]).abs() * moments.length(slot)
                > 0.01
        })
        .collect())
}

impl Estimator for Glm {
    fn name(&self) -> &'static str {
        if self.family == Family::Binomial {
            "logit"
        } else {
            "poisson"
        }
    }

    fn fit(&self, spec: &Spec, rows: &Rows) -> Result<Arc<dyn Model>> {
        let training = Training::with_classes(
            spec,
            rows,
            Coding::Contrasts,
            self.family == Family::Binomial,
        )?;
        self.check_response(&training)
            .at(&spec.formula.response()?.span)?;
        let fit = self.iterate(
            &training.design()?,
            training.response.values(),
            training.offset.as_deref(),
        )?;
        let df = training.rows.len() as f64 - fit.solution.rank() as f64;
        let (scale, df) = if self.is_quasi {
            ((fit.pearson / df).sqrt(), df)
        } else {
            (1.0, f64::INFINITY)
        };
        let mut coefficients =
            Coefficients::of_solution(&fit.solution, scale, None, df, self.level);
        coefficients
            .uncertainty
            .iter_mut()
            .for_each(|uncertainty| uncertainty.unbounded.clone_from(&fit.unbounded));
        Ok(Arc::new(GlmFit {
            training,
            settings: *self,
            fit,
            coefficients,
            null_deviance: OnceLock::new(),
        }))
    }
}

impl GlmFit {
    fn df_resid(&self) -> f64 {
        self.training.rows.len() as f64 - self.fit.solution.rank() as f64
    }

    pub fn dispersion(&self) -> f64 {
        if self.df_resid() > 0.0 {
            self.fit.pearson / self.df_resid()
        } else {
            f64::NAN
        }
    }

    /// What deviance tests must be divided by.
    pub fn assumed_dispersion(&self) -> f64 {
        if self.settings.is_quasi {
            self.dispersion()
        } else {
            1.0
        }
    }

    fn null_deviance(&self) -> Result<f64> {
        let compute = || {
            let (rows, recipe) = (
                &self.training.rows,
                Recipe::learn(
                    &self.training.spec.formula.with_terms(&[]),
                    &self.training.rows,
                    Coding::Contrasts,
                )?,
            );
            Ok(self
                .settings
                .iterate(
                    &recipe.apply(rows)?,
                    self.training.response.values(),
                    self.training.offset.as_deref(),
                )?
                .deviance)
        };
        cached(&self.null_deviance, compute).copied()
    }

    fn loglik(&self) -> f64 {
        let saturated = |&count: &f64| {
            if count > 0.0 {
                count * count.ln() - count - ln_gamma(count + 1.0)
            } else {
                0.0
            }
        };
        let best: f64 = self
            .training
            .response
            .values()
            .iter()
            .filter(|_| self.settings.family == Family::Poisson)
            .map(saturated)
            .sum();
        best - self.fit.deviance / 2.0
    }

    fn criterion(&self, per_parameter: f64) -> f64 {
        per_parameter * self.fit.solution.rank() as f64 - 2.0 * self.loglik()
    }

    fn bic(&self) -> f64 {
        self.criterion((self.training.rows.len() as f64).ln())
    }
}

impl Model for GlmFit {
    fn training(&self) -> &Training {
        &self.training
    }

    fn title(&self) -> String {
        if self.settings.family == Family::Binomial {
            "Logistic regression"
        } else {
            "Poisson regression"
        }
        .into()
    }

    fn evaluate(&self, design: &Design) -> Result<Vec<f64>> {
        self.fit.solution.linear.apply(design)
    }

    fn coefficients(&self) -> Option<&Coefficients> {
        Some(&self.coefficients)
    }

    fn solution(&self) -> Option<&Solution> {
        Some(&self.fit.solution)
    }

    fn family(&self) -> Family {
        self.settings.family
    }

    fn describe(&self) -> Result<Report> {
        let (name, null) = (self.training.response_label(), self.null_deviance()?);
        let scale = match (self.settings.family, &self.training.classes) {
            (Family::Binomial, Some(classes)) => {
                format!(
                    "log-odds of {name} = {}; `explain` gives odds ratios",
                    classes.names[1]
                )
            }
            (Family::Binomial, None) => format!("log-odds of {name}; `explain` gives odds ratios"),
            _ => format!("the log of the expected {name}; `explain` gives rate ratios"),
        };
        let df_model =
            self.fit.solution.rank() as f64 - f64::from(self.training.recipe.formula.intercept);
        let facts = [
            ("Deviance", Cell::Fixed(self.fit.deviance, 1)),
            ("Null deviance", Cell::Fixed(null, 1)),
            (
                "  p of the fall",
                Cell::P(chi_square_tail(
                    (null - self.fit.deviance) / self.assumed_dispersion(),
                    df_model,
                )),
            ),
            ("Log-likelihood", Cell::Fixed(self.loglik(), 1)),
            ("AIC", Cell::Fixed(self.criterion(2.0), 1)),
            ("BIC", Cell::Fixed(self.bic(), 1)),
            ("Deviance R²", Cell::Number(1.0 - self.fit.deviance / null)),
            ("Residual df", Cell::Datum(self.df_resid())),
        ];
        let dispersion = (self.settings.family == Family::Poisson)
            .then(|| ("Dispersion", Cell::Number(self.dispersion())));
        Ok(Report::default()
            .text(format!("Estimates are in {scale}."))
            .grid(self.coefficients.grid(&self.training.recipe))
            .facts(facts.into_iter().chain(dispersion)))
    }

    fn own_fields<'a>(&'a self, fields: &mut Fields<'a>) {
        fields.add("df_resid", self.df_resid());
        fields.add("deviance", self.fit.deviance);
        fields.lazy("null_deviance", || self.null_deviance());
        fields.lazy("loglik", || Ok(self.loglik()));
        fields.lazy("aic", || Ok(self.criterion(2.0)));
        fields.lazy("bic", || Ok(self.bic()));
        fields.add("dispersion", self.dispersion());
        fields.add(
            "converged",
            Vector::bool(self.fit.has_converged && self.fit.separated_rows == 0),
        );
    }

    fn own_notes(&self) -> Result<Vec<String>> {
        let (recipe, dispersion) = (&self.training.recipe, trimmed(self.dispersion(), 3));
        let culprits = listed(
            self.fit
                .unbounded
                .iter()
                .filter(|slot| **slot > 0)
                .map(|&slot| &recipe.labels[slot]),
        );
        let is_overdispersed = self.settings.family == Family::Poisson
            && self.dispersion() > 1.25
            && chi_square_tail(self.fit.pearson, self.df_resid()) < 0.01;
        let notes = [
            (self.fit.separated_rows > 0).then(|| {
                format!(
                    "Separation: the outcome of {} is predicted perfectly by {culprits}. The best estimates are \
                     infinite, so the size shown means nothing and there is no test; `anova` still gives one. Drop \
                     the term, or merge its levels.",
                    counted(self.fit.separated_rows, "row")
                )
            }),
            (!self.fit.has_converged)
                .then(|| format!("The fit did not converge in {MOST_ROUNDS} rounds; do not trust these estimates.")),
            self.settings.is_quasi.then(|| format!("Standard errors allow for a dispersion of {dispersion}.")),
            (is_overdispersed && !self.settings.is_quasi).then(|| {
                format!(
                    "Overdispersion: the counts vary {dispersion} times as much as a Poisson model assumes, so these \
                     standard errors are too small. Add se=quasi."
                )
            }),
        ];
        Ok(dependence_notes(&self.fit.solution, recipe)
            .into_iter()
            .chain(notes.into_iter().flatten())
            .collect())
    }
}
