//! A generalised linear model as a summary and as fields.

use super::interior::held;
use super::likelihood::loglik;
use super::maximum::Maximum;
use super::notes;
use super::scanned::Benchmarks;
use crate::context::Context;
use crate::error::Result;
use crate::estimators::absorbed::Absorbed;
use crate::model::{Details, Fields, Fit, Inference, Sample, StandardErrors, Wald, cached};
use crate::numeric::distributions::{chi_square_tail, f_tail};
use crate::report::{Cell, Report};
use crate::table::Vector;
use std::sync::OnceLock;

struct OverallTest {
    /// Its name, with its degrees of freedom.
    label: String,
    statistic: f64,
    p: f64,
}

/// The test of all terms under robust or clustered errors; `None` under any others.
fn robust_test(fit: &Fit, context: &Context) -> Result<Option<Wald>> {
    if !fit.covariance().is_some_and(|it| it.vcov().is_sandwich()) {
        return Ok(None);
    }
    fit.test_terms(&Vec::from_iter(0..fit.formula().terms.len()), context)
}

impl OverallTest {
    fn of_wald(wald: Wald) -> Self {
        if wald.df_denominator.is_finite() {
            return Self {
                label: format!("Wald F ({}, {})", wald.df, wald.df_denominator),
                statistic: wald.f,
                p: wald.p,
            };
        }
        Self {
            label: format!("Wald χ² ({})", wald.df),
            statistic: wald.f * wald.df,
            p: wald.p,
        }
    }
}

pub struct GlmDetails {
    maximum: Maximum,
    null_deviance: OnceLock<f64>,
    /// Of a negative binomial's constant, with its own θ.
    null_loglik: OnceLock<f64>,
    /// Only of scanned rows.
    benchmarks: OnceLock<Benchmarks>,
}

impl GlmDetails {
    pub fn new(maximum: Maximum) -> Self {
        Self {
            maximum,
            null_deviance: OnceLock::new(),
            null_loglik: OnceLock::new(),
            benchmarks: OnceLock::new(),
        }
    }

    /// `None` where the rows are in memory.
    fn benchmarks(&self, sample: &Sample, context: &Context) -> Result<Option<&Benchmarks>> {
        if !sample.rows.is_scanned() {
            return Ok(None);
        }
        let Maximum { family, totals, .. } = self.maximum;
        let compute = || Benchmarks::of(family, sample, totals.deviance, context);
        cached(&self.benchmarks, compute).map(Some)
    }

    fn null_deviance(&self, fit: &Fit, context: &Context) -> Result<f64> {
        let compute = || {
            let sample = fit.any_sample()?;
            // Worked out in another way, it would differ by rounding.
            if sample.rows.is_scanned() && fit.spec.formula.terms.is_empty() {
                return Ok(self.maximum.totals.deviance);
            }
            let benchmarks = self.benchmarks(sample, context)?;
            if let Some(deviance) = benchmarks.and_then(|it| it.null_deviance) {
                return Ok(deviance);
            }
            let constant = sample.with_formula(fit.spec.formula.with_terms(&[]), context)?;
            let null = Maximum::find(held(self.maximum.family), &constant, context)?;
            Ok(null.totals.deviance)
        };
        cached(&self.null_deviance, compute).copied()
    }

    /// A quasi-likelihood has none.
    fn loglik(&self, fit: &Fit, context: &Context) -> Result<f64> {
        if fit.spec.errors == StandardErrors::Quasi {
            return Ok(f64::NAN);
        }
        let sample = fit.any_sample()?;
        if let Some(benchmarks) = self.benchmarks(sample, context)? {
            return Ok(benchmarks.loglik);
        }
        let distribution = self.maximum.family.distribution;
        loglik(distribution, sample, self.maximum.totals.deviance)
    }

    fn null_loglik(&self, fit: &Fit, context: &Context) -> Result<f64> {
        let compute = || {
            let sample = fit.any_sample()?;
            let null = fit.with_terms(&[], context)?;
            let deviance = null.details.deviance().unwrap_or(f64::NAN);
            match sample.rows.is_scanned() {
                true => Ok(Benchmarks::of(null.family(), sample, deviance, context)?.loglik),
                false => loglik(null.family().distribution, sample, deviance),
            }
        };
        cached(&self.null_loglik, compute).copied()
    }

    /// AIC and BIC, in which θ or a dispersion counts as a parameter, as in R.
    fn criteria(&self, loglik: f64) -> [f64; 2] {
        let distribution = self.maximum.family.distribution;
        let has_spread = distribution.has_dispersion() || distribution.theta().is_some();
        let parameters = self.maximum.rank as f64 + f64::from(has_spread);
        [2.0, self.maximum.n.ln()].map(|cost| cost * parameters - 2.0 * loglik)
    }

    /// Against a constant, which has a θ of its own.
    fn likelihood_ratio(&self, fit: &Fit, context: &Context) -> Result<f64> {
        if fit.family().distribution.theta().is_none() {
            return Ok(self.null_deviance(fit, context)? - self.maximum.totals.deviance);
        }
        let null_loglik = self.null_loglik(fit, context)?;
        Ok((2.0 * (self.loglik(fit, context)? - null_loglik)).max(0.0))
    }

    /// The test that the model is no better than a constant, or than its absorbed effects, under
    /// its own errors.
    fn overall_test(&self, fit: &Fit, context: &Context) -> Result<OverallTest> {
        let absorbed_df = self.maximum.absorbed.as_ref().map_or(0.0, |it| it.df);
        let df = self.maximum.rank as f64 - absorbed_df - f64::from(fit.formula().intercept);
        if let Some(wald) = robust_test(fit, context)? {
            return Ok(OverallTest::of_wald(wald));
        }
        let likelihood_ratio = self.likelihood_ratio(fit, context)?;
        if fit.spec.errors == StandardErrors::Quasi || fit.family().distribution.has_dispersion() {
            let df_resid = self.maximum.df_resid();
            let f = match self.maximum.pearson_dispersion() {
                0.0 => f64::NAN,
                dispersion => likelihood_ratio / df / dispersion,
            };
            return Ok(OverallTest {
                label: format!("F ({df}, {df_resid})"),
                statistic: f,
                p: f_tail(f, df, df_resid),
            });
        }
        Ok(OverallTest {
            label: format!("Likelihood-ratio χ² ({df})"),
            statistic: likelihood_ratio,
            p: chi_square_tail(likelihood_ratio, df),
        })
    }

    /// How far the response varies, where the distribution leaves that open or may have it wrong.
    fn spread_facts(&self, fit: &Fit) -> Vec<(&'static str, Cell)> {
        let maximum = &self.maximum;
        let distribution = maximum.family.distribution;
        match distribution.theta() {
            Some(f64::INFINITY) => vec![("Theta", Cell::Number(f64::INFINITY))],
            Some(theta) => vec![
                ("Theta", Cell::Number(theta)),
                ("  std. error", Cell::Number(maximum.findings.theta_se)),
            ],
            None if distribution.has_dispersion() || fit.spec.may_be_overdispersed() => {
                vec![("Dispersion", Cell::Number(maximum.pearson_dispersion()))]
            }
            None => Vec::new(),
        }
    }
}

impl Details for GlmDetails {
    fn title(&self, _fit: &Fit) -> String {
        notes::title(self.maximum.family)
    }

    fn describe(&self, fit: &Fit, context: &Context) -> Result<Report> {
        let deviance = self.maximum.totals.deviance;
        let null_deviance = self.null_deviance(fit, context)?;
        let test = self.overall_test(fit, context)?;
        let mut facts = vec![
            (test.label.as_str(), Cell::Number(test.statistic)),
            ("  p-value", Cell::P(test.p)),
            ("Residual df", Cell::Datum(self.maximum.df_resid())),
        ];
        facts.extend(self.spread_facts(fit));
        // A deviance that has a dispersion can be of any size.
        let sized = |deviance: f64| match fit.family().distribution.has_dispersion() {
            true => Cell::Number(deviance),
            false => Cell::Fixed(deviance, 1),
        };
        let (null_label, r2_label) = match self.maximum.absorbed {
            Some(_) => ("Effects' deviance", "Within deviance R²"),
            None => ("Null deviance", "Deviance R²"),
        };
        facts.extend([
            ("Deviance", sized(deviance)),
            (null_label, sized(null_deviance)),
            (r2_label, Cell::Number(1.0 - deviance / null_deviance)),
        ]);
        let loglik = self.loglik(fit, context)?;
        if loglik.is_finite() {
            let [aic, bic] = self.criteria(loglik);
            let figures = [("Log-likelihood", loglik), ("AIC", aic), ("BIC", bic)];
            facts.extend(figures.map(|(label, value)| (label, Cell::Fixed(value, 1))));
        }
        let mut report = Report::default();
        if self.maximum.absorbed.is_some() {
            report = report.text(Absorbed::line(fit.sample()?));
            if fit.formula().terms.is_empty() {
                // Effects alone have no coefficients, and no test of them.
                return Ok(report.facts(facts.split_off(2)));
            }
        }
        let report = report.text(notes::units_note(fit));
        Ok(report.grid(fit.coefficient_grid()).facts(facts))
    }

    fn add_fields<'a>(&'a self, fit: &'a Fit, fields: &mut Fields<'a>, context: &'a Context) {
        let maximum = &self.maximum;
        fields.add("df_resid", maximum.df_resid());
        fields.add("deviance", maximum.totals.deviance);
        fields.lazy("null_deviance", || self.null_deviance(fit, context));
        fields.lazy("loglik", || self.loglik(fit, context));
        fields.lazy("aic", || Ok(self.criteria(self.loglik(fit, context)?)[0]));
        fields.lazy("bic", || Ok(self.criteria(self.loglik(fit, context)?)[1]));
        fields.add("dispersion", maximum.pearson_dispersion());
        if let Some(theta) = maximum.family.distribution.theta() {
            fields.add("theta", theta);
            fields.add("theta_se", maximum.findings.theta_se);
        }
        let has_converged = maximum.findings.has_converged && maximum.separated.rows == 0;
        fields.add("converged", Vector::bool(has_converged));
        if let Some(absorbed) = &maximum.absorbed {
            absorbed.effects.add_fields(fit, fields);
        }
    }

    fn notes(&self, fit: &Fit, context: &Context) -> Result<Vec<String>> {
        let mut notes = notes::notes(fit, &self.maximum);
        let obstacle = robust_test(fit, context)?.and_then(|wald| wald.obstacle);
        if let Some(cause) = obstacle.filter(|cause| cause.is_of_joint_tests()) {
            notes.push(format!("The Wald test is missing: {}.", cause.reason()));
        }
        if fit.any_sample()?.is_pseudo_poisson() {
            let note = "The response is not all counts, so this is pseudo-Poisson: it models the \
                        mean alone, and has no likelihood.";
            notes.push(note.into());
        }
        if let Some(absorbed) = &self.maximum.absorbed {
            notes.extend(absorbed.effects.notes(fit.sample()?));
        }
        Ok(notes)
    }

    fn inference(&self) -> Option<&dyn Inference> {
        Some(&self.maximum)
    }

    fn deviance(&self) -> Option<f64> {
        Some(self.maximum.totals.deviance)
    }
}
