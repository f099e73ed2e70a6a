//! A generalised linear model as a summary, as fields, and as notes in plain words.

use super::irls::MOST_ROUNDS;
use super::maximum::Maximum;
use crate::context::Context;
use crate::error::Result;
use crate::formula::{Encoder, Recipe};
use crate::model::{
    Details, Distribution, Fields, Fit, Inference, Link, NotEstimable, Sample, StandardErrors,
    Wald, cached,
};
use crate::numeric::distributions::{chi_square_tail, f_tail};
use crate::numeric::stats::sum_by;
use crate::report::{Cell, Report};
use crate::table::Vector;
use crate::words::{counted, listed, trimmed};
use std::sync::OnceLock;

/// From here on, standard errors are more than a tenth too small.
const DISPERSION_THAT_MATTERS: f64 = 1.25;
/// As strict as the tests of `check`.
const SIGNIFICANT: f64 = 0.01;

struct OverallTest {
    /// Its name, with its degrees of freedom.
    label: String,
    statistic: f64,
    p: f64,
}

impl OverallTest {
    fn of_wald(wald: Option<Wald>, df_model: f64) -> Self {
        let Some(wald) = wald else {
            return Self {
                label: format!("Wald χ² ({df_model})"),
                statistic: f64::NAN,
                p: f64::NAN,
            };
        };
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
}

impl GlmDetails {
    pub fn new(maximum: Maximum) -> Self {
        Self {
            maximum,
            null_deviance: OnceLock::new(),
        }
    }

    fn null_deviance(&self, fit: &Fit, context: &Context) -> Result<f64> {
        let compute = || {
            let null = fit.with_terms(&[], context)?;
            Ok(null.details.deviance().unwrap_or(f64::NAN))
        };
        cached(&self.null_deviance, compute).copied()
    }

    fn loglik(&self, sample: &Sample) -> f64 {
        let distribution = self.maximum.family.distribution;
        let response = sample.response.values();
        let weights = sample.weights();
        let saturated = |row: usize| {
            let weight = weights.map_or(1.0, |weights| weights[row]);
            weight * distribution.saturated_loglik(response[row], 1.0)
        };
        sum_by(response.len(), &saturated) - self.maximum.deviance / 2.0
    }

    fn aic(&self, sample: &Sample) -> f64 {
        2.0 * self.maximum.rank as f64 - 2.0 * self.loglik(sample)
    }

    fn bic(&self, sample: &Sample) -> f64 {
        self.maximum.n.ln() * self.maximum.rank as f64 - 2.0 * self.loglik(sample)
    }

    fn is_separated(&self) -> bool {
        !self.maximum.is_separated.is_empty()
    }

    /// The test that the model is no better than a constant, under the model's own errors.
    fn overall_test(&self, fit: &Fit, context: &Context) -> Result<OverallTest> {
        let df = self.maximum.rank as f64 - f64::from(fit.formula().intercept);
        let is_sandwich = fit
            .covariance()
            .is_some_and(|known| known.vcov().is_sandwich());
        if is_sandwich {
            let terms: Vec<usize> = (0..fit.formula().terms.len()).collect();
            let wald = fit.test_terms(&terms, context)?;
            return Ok(OverallTest::of_wald(wald, df));
        }
        let likelihood_ratio = self.null_deviance(fit, context)? - self.maximum.deviance;
        if fit.spec.errors == StandardErrors::Quasi {
            let df_resid = self.maximum.df_resid();
            let f = likelihood_ratio / df / self.maximum.pearson_dispersion();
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

    fn separation_note(&self, fit: &Fit) -> Option<String> {
        let coefficients = fit.coefficients().filter(|_| self.is_separated())?;
        let null_space = &coefficients.null_space;
        let is_unbounded = null_space.involved(NotEstimable::Separated, coefficients.slots());
        let slots = (0..is_unbounded.len()).filter(|&slot| is_unbounded[slot]);
        let labels = listed(slots.map(|slot| &fit.recipe().labels[slot]));
        let separated = self.maximum.is_separated.iter().filter(|is| **is);
        let rows = counted(separated.count(), "row");
        let predictions = if self.maximum.is_separated.contains(&false) {
            "such rows. The degrees of freedom are those of the other rows"
        } else {
            "any row"
        };
        let remedy = if is_due_to_levels(fit.recipe(), &is_unbounded) {
            "Drop the term, or merge its levels."
        } else {
            "Drop the term that predicts it."
        };
        Some(format!(
            "Separation: the outcome of {rows} is predicted perfectly, so there is no finite \
             estimate for {labels}, and no prediction for {predictions}. With classic standard \
             errors, `anova` still gives a likelihood-ratio test. {remedy}"
        ))
    }

    fn overdispersion_note(&self, fit: &Fit) -> Option<String> {
        let maximum = &self.maximum;
        let is_allowed_for =
            fit.spec.errors != StandardErrors::Classic || fit.spec.roles.cluster.is_some();
        let is_overdispersed = fit.spec.may_be_overdispersed()
            && maximum.pearson_dispersion() > DISPERSION_THAT_MATTERS
            && chi_square_tail(maximum.pearson, maximum.df_resid()) < SIGNIFICANT;
        (is_overdispersed && !is_allowed_for).then(|| {
            format!(
                "Overdispersion: the variance of the counts is {} times what a Poisson model \
                 assumes, so these standard errors are too small. Add se=quasi.",
                trimmed(maximum.pearson_dispersion(), 3)
            )
        })
    }
}

/// Whether every term with an unbounded slot has a factor with levels enough to merge some.
fn is_due_to_levels(recipe: &Recipe, is_unbounded: &[bool]) -> bool {
    let is_factor = |&variable: &usize| matches!(recipe.encoders[variable], Encoder::Factor(_));
    let terms = recipe.formula.terms.iter().zip(&recipe.term_slots);
    terms
        .filter(|(_, slots)| is_unbounded[slots.start..slots.end].contains(&true))
        .all(|(term, slots)| slots.len() > 1 && term.iter().any(is_factor))
}

impl Details for GlmDetails {
    fn title(&self, _fit: &Fit) -> String {
        match self.maximum.family.distribution {
            Distribution::Binomial => "Logistic regression".into(),
            Distribution::Poisson => "Poisson regression".into(),
            _ => "Generalised linear model".into(),
        }
    }

    fn describe(&self, fit: &Fit, context: &Context) -> Result<Report> {
        let sample = fit.sample()?;
        let maximum = &self.maximum;
        let response = sample.response_scale.event_label();
        let units = match maximum.family.link {
            Link::Identity => format!("the units of {response}"),
            Link::Logit => format!("log-odds of {response}; `explain` gives odds ratios"),
            Link::Log => format!("logs of the expected {response}; `explain` gives rate ratios"),
            link => format!("the {} scale", link.scale()),
        };
        let null_deviance = self.null_deviance(fit, context)?;
        let test = self.overall_test(fit, context)?;
        let deviance_r2 = 1.0 - maximum.deviance / null_deviance;
        let mut facts = vec![
            (test.label.as_str(), Cell::Number(test.statistic)),
            ("  p-value", Cell::P(test.p)),
            ("Residual df", Cell::Datum(maximum.df_resid())),
        ];
        if fit.spec.may_be_overdispersed() {
            facts.push(("Dispersion", Cell::Number(maximum.pearson_dispersion())));
        }
        facts.extend([
            ("Deviance", Cell::Fixed(maximum.deviance, 1)),
            ("Null deviance", Cell::Fixed(null_deviance, 1)),
            ("Deviance R²", Cell::Number(deviance_r2)),
            ("Log-likelihood", Cell::Fixed(self.loglik(sample), 1)),
            ("AIC", Cell::Fixed(self.aic(sample), 1)),
            ("BIC", Cell::Fixed(self.bic(sample), 1)),
        ]);
        let report = Report::default().text(format!("Estimates are in {units}."));
        Ok(report.grid(fit.coefficient_grid()).facts(facts))
    }

    fn add_fields<'a>(&'a self, fit: &'a Fit, fields: &mut Fields<'a>, context: &'a Context) {
        let maximum = &self.maximum;
        fields.add("df_resid", maximum.df_resid());
        fields.add("deviance", maximum.deviance);
        fields.lazy("null_deviance", || self.null_deviance(fit, context));
        fields.lazy("loglik", || Ok(self.loglik(fit.sample()?)));
        fields.lazy("aic", || Ok(self.aic(fit.sample()?)));
        fields.lazy("bic", || Ok(self.bic(fit.sample()?)));
        fields.add("dispersion", maximum.pearson_dispersion());
        let has_converged = maximum.has_converged && !self.is_separated();
        fields.add("converged", Vector::bool(has_converged));
    }

    fn notes(&self, fit: &Fit, _context: &Context) -> Result<Vec<String>> {
        let mut notes: Vec<String> = self.separation_note(fit).into_iter().collect();
        if !self.maximum.has_converged {
            notes.push(format!(
                "The fit did not converge in {MOST_ROUNDS} iterations; do not trust these \
                 estimates."
            ));
        }
        notes.extend(self.overdispersion_note(fit));
        Ok(notes)
    }

    fn inference(&self) -> Option<&dyn Inference> {
        Some(&self.maximum)
    }

    fn deviance(&self) -> Option<f64> {
        Some(self.maximum.deviance)
    }
}
