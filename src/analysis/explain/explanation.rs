//! A model's effects, and how they are shown.

use super::by_column::explain_columns;
use super::by_predictor::explain_predictors;
use super::contrast::Effect;
use super::scale::EffectScale;
use super::sentence::{Account, Omission};
use crate::analysis::typical::ordered_variable;
use crate::error::Result;
use crate::formula::Formula;
use crate::model::{Model, Value};
use crate::report::{Block, Report};
use crate::table::{Table, Vector};
use crate::words::percent;

pub struct Explanation {
    pub account: Account,
    pub scale: EffectScale,
    /// Of the confidence intervals, if there are any.
    pub level: Option<f64>,
}

impl Explanation {
    pub fn of(model: &dyn Model) -> Result<Self> {
        let coefficients = model.coefficients();
        let is_ordered = ordered_variable(model.formula()).is_some();
        let account = match coefficients {
            Some(coefficients) if is_ordered => {
                explain_columns(&model.training().recipe, coefficients)
            }
            _ => explain_predictors(model)?,
        };
        let level = coefficients
            .and_then(|coefficients| coefficients.uncertainty.as_ref())
            .filter(|uncertainty| uncertainty.df > 0.0)
            .map(|uncertainty| uncertainty.level);
        Ok(Self {
            account,
            scale: EffectScale::of(model),
            level,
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
        if let Some(level) = self.level {
            let level = percent(level);
            notes.push(format!("In brackets: the {level} confidence interval."));
        }
        notes.push(
            "These are associations in the data. They do not show that one thing causes another."
                .into(),
        );
        notes
    }
}
