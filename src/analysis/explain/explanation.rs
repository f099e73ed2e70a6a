//! A model's effects, and how they are shown.

use super::by_column::explain_columns;
use super::by_predictor::explain_predictors;
use super::contrast::Effect;
use super::scale::EffectScale;
use super::sentence::{Account, Omission};
use crate::analysis::typical::ordered_variable;
use crate::context::Context;
use crate::error::Result;
use crate::formula::Formula;
use crate::model::{Covariance, Fit, NotEstimable, Value};
use crate::report::{Block, Report};
use crate::table::{Table, Vector};
use crate::words::percent;

pub struct Explanation {
    pub account: Account,
    pub scale: EffectScale,
    /// Of the confidence intervals.
    pub level: f64,
    /// Their degrees of freedom; `None` for a model with no standard errors.
    pub df: Option<f64>,
    pub selection_caveat: Option<String>,
}

impl Explanation {
    pub fn of(fit: &Fit, context: &Context) -> Result<Self> {
        let level = fit.spec.level;
        let is_ordered = ordered_variable(fit.formula()).is_some();
        let account = match fit.coefficients() {
            Some(coefficients) if is_ordered => explain_columns(fit.recipe(), coefficients, level),
            _ => explain_predictors(fit, context)?,
        };
        Ok(Self {
            account,
            scale: EffectScale::of(fit),
            level,
            df: fit.covariance().map(Covariance::df),
            selection_caveat: fit.selection_caveat(),
        })
    }

    pub fn into_value(self, formula: &Formula) -> Result<Value> {
        let sentences = &self.account.sentences;
        let figures = |read: fn(&Effect) -> f64| {
            let values = sentences.iter().map(|sentence| read(&sentence.effect));
            Vector::numbers(values.map(|value| self.scale.reported(value)))
        };
        let subjects = sentences.iter().map(|sentence| &sentence.subject);
        let texts = sentences.iter().map(|sentence| sentence.text(&self.scale));
        let table = Table::new([
            ("predictor", Vector::texts(subjects)),
            ("estimate", figures(|effect| effect.estimate)),
            ("lower", figures(Effect::lower)),
            ("upper", figures(Effect::upper)),
            ("sentence", Vector::texts(texts)),
        ])?;
        Ok(Value::from(table).shown_as(self.report(formula)))
    }

    fn report(&self, formula: &Formula) -> Report {
        let sentences = &self.account.sentences;
        let preamble = if sentences.is_empty() {
            "It has no predictors, and predicts the same for every row."
        } else {
            "Each sentence holds the other predictors fixed."
        };
        let heading = format!("What the model says: {}", formula.text);
        let mut report = Report::titled(heading).text(preamble);
        for group in sentences.chunk_by(|a, b| a.subject == b.subject) {
            let texts = group.iter().map(|sentence| sentence.text(&self.scale));
            report = report.with(Block::List(group[0].subject.clone(), texts.collect()));
        }
        report.notes(self.notes())
    }

    fn notes(&self) -> Vec<String> {
        let mut notes: Vec<String> = self.account.omissions.iter().map(Omission::note).collect();
        if let Some(values) = &self.account.typical_values {
            notes.push(format!(
                "Unless a sentence says otherwise, the others are at typical values: {values}."
            ));
        }
        match self.df {
            Some(df) if df > 0.0 => {
                let level = percent(self.level);
                notes.push(format!("In brackets: the {level} confidence interval."));
            }
            Some(_) => notes.push(format!(
                "No intervals: {}.",
                NotEstimable::NoResiduals.reason()
            )),
            None => {}
        }
        notes.extend(self.selection_caveat.clone());
        notes.push(
            "These are associations in the data. They do not show that one thing causes another."
                .into(),
        );
        notes
    }
}
