//! A model's effects, and how they are shown.

use super::by_column::explain_columns;
use super::by_predictor::explain_predictors;
use super::differences::explain_differences;
use super::intercept::explain_intercept;
use super::scale::{EffectScale, Measure};
use super::sentence::{Account, Omission, Sentence};
use crate::analysis::typical::ordered_variable;
use crate::context::Context;
use crate::error::Result;
use crate::estimators::iv::weakness_caveat;
use crate::model::{Covariance, Fit, Link, NotEstimable, Value};
use crate::report::{Block, Report};
use crate::table::{Table, Vector};
use crate::words::listed;

pub struct Explanation<'a> {
    fit: &'a Fit,
    scale: EffectScale,
    averages: Option<EffectScale>,
    account: Account,
    intercept: Option<String>,
    weakness: Option<String>,
}

impl<'a> Explanation<'a> {
    pub fn of(fit: &'a Fit, context: &Context) -> Result<Self> {
        let scale = EffectScale::of(fit);
        let is_ordered = ordered_variable(fit.formula()).is_some();
        let averages = EffectScale::of_averages(fit);
        let with_averages = averages.is_some() && fit.has_rows();
        let mut account = match fit.coefficients() {
            Some(coefficients) if is_ordered => {
                explain_columns(fit.recipe(), coefficients, fit.inputs(context)?)
            }
            _ => explain_predictors(fit, with_averages, context)?,
        };
        account.sentences.extend(explain_differences(fit, context)?);
        let intercept = explain_intercept(fit, &scale, context)?;
        Ok(Self {
            fit,
            scale,
            averages,
            account,
            intercept,
            weakness: weakness_caveat(fit, context)?,
        })
    }

    pub fn into_value(self) -> Result<Value> {
        let sentences = &self.account.sentences;
        let figures = |position: usize| {
            let effects = sentences.iter().map(|sentence| &sentence.effect.quantity);
            Vector::numbers(effects.map(|effect| self.scale.figures(effect)[position]))
        };
        let subjects = sentences.iter().map(|sentence| &sentence.subject);
        let texts = sentences.iter().map(|sentence| {
            sentence
                .paragraphs(&self.scale, self.averages.as_ref())
                .join(" ")
        });
        let table = Table::new([
            ("predictor", Vector::texts(subjects)),
            ("estimate", figures(0)),
            ("lower", figures(1)),
            ("upper", figures(2)),
            ("sentence", Vector::texts(texts)),
        ])?;
        Ok(Value::from(table).shown_as(self.report()))
    }

    fn report(&self) -> Report {
        let formula = self.fit.formula();
        let mut report = Report::titled(format!("What the model says: {}", formula.text));
        if formula.terms.is_empty() {
            report = report.text("It has no predictors.");
        } else if formula.predictor_columns().len() > 1 {
            report = report.text("Each comparison holds the other predictors fixed.");
        }
        let absorbed = &formula.parts.absorbed;
        if !absorbed.is_empty() {
            let groupings = listed(absorbed.iter().map(|grouping| &grouping.label));
            report = report.text(format!(
                "It compares rows within the groups of {groupings}."
            ));
        }
        let sentences = &self.account.sentences;
        for group in sentences.chunk_by(|a, b| a.subject == b.subject) {
            let texts = group
                .iter()
                .flat_map(|sentence| sentence.paragraphs(&self.scale, self.averages.as_ref()));
            report = report.with(Block::List(group[0].subject.clone(), texts.collect()));
        }
        if let Some(text) = &self.intercept {
            report = report.with(Block::List("Intercept".into(), vec![text.clone()]));
        }
        report.notes(self.notes())
    }

    fn notes(&self) -> Vec<String> {
        let mut notes: Vec<String> = self.account.omissions.iter().map(Omission::note).collect();
        if let Some(values) = &self.account.typical_values {
            notes.push(format!(
                "Unless a sentence says otherwise, the other predictors are at typical values: \
                 {values}."
            ));
        }
        notes.extend(self.interval_note());
        if self.account.sentences.is_empty() {
            return notes;
        }
        notes.extend(self.scale_note());
        notes.extend(self.fit.selection_caveat());
        notes.extend(self.weakness.clone());
        notes.push(self.causal_note().into());
        notes
    }

    fn causal_note(&self) -> &'static str {
        if self.fit.formula().parts.instruments.is_some() {
            "An instrumented term's effect is a cause only if its instruments reach the response \
             by no other way, which the data cannot show. Any other terms are controls, \
             and not causes."
        } else {
            "These are associations in the data. They do not show that one thing causes another."
        }
    }

    fn interval_note(&self) -> Option<String> {
        let Some(df) = self.fit.covariance().map(Covariance::df) else {
            let note = "This model has no standard errors, so there are no confidence intervals.";
            return Some(note.into());
        };
        if df <= 0.0 {
            let reason = NotEstimable::NoResiduals.reason();
            return Some(format!("There are no confidence intervals: {reason}."));
        }
        let sentences = &self.account.sentences;
        if sentences
            .iter()
            .any(|sentence| self.has_negative_limit(sentence))
        {
            let note = "CI is the confidence interval. For a difference, a minus sign means lower.";
            return Some(note.into());
        }
        let has_interval = sentences
            .iter()
            .any(|sentence| sentence.effect.quantity.se.is_finite());
        has_interval.then(|| "CI is the confidence interval.".into())
    }

    fn has_negative_limit(&self, sentence: &Sentence) -> bool {
        let [_, lower, _] = self.scale.figures(&sentence.effect.quantity);
        let mut averages = sentence.average.iter().map(|average| &average.quantity);
        lower < 0.0 || averages.any(|average| average.estimate < average.margin(self.scale.level))
    }

    fn scale_note(&self) -> Option<String> {
        if matches!(self.scale.measure, Measure::Percent { .. }) && self.scale.aspect.is_none() {
            return Some(format!(
                "The model is of the logarithm of {}, so these averages are geometric means.",
                self.scale.response
            ));
        }
        let averages = self.averages.as_ref()?;
        if !self.fit.has_rows() {
            return Some(format!(
                "The average effects on the {} need {}: add {}.",
                averages.aspect.as_ref()?,
                match self.fit.is_scanned() {
                    true => format!("rows in memory, and {}", self.fit.why_no_rows()),
                    false => "rows, and a model file holds none".into(),
                },
                self.fit.option_for_rows()
            ));
        }
        let meaning = match self.fit.family().link {
            Link::Logit => "The odds are p / (1 − p), for a probability p.",
            Link::Probit => "The probit of a probability is the normal z-score that has it below.",
            Link::Cloglog => "The hazard is −log(1 − p), for a probability p.",
            _ => "The reciprocal mean is 1 / mean, so it falls as the mean rises.",
        };
        let figures = match averages.measure {
            Measure::Points => "percentage points",
            _ => "changes in the mean",
        };
        let mut sentences = self.account.sentences.iter();
        sentences.any(|it| it.average.is_some()).then(|| {
            format!(
                "{meaning} The {figures} are average slopes and differences, as `effects` gives \
                 them."
            )
        })
    }
}
