//! Cross-validated error along a search, as summaries and figures show it.

use super::choice::{Choice, Rule};
use super::plan::FoldPlan;
use super::score::Score;
use crate::error::Result;
use crate::report::Cell;
use crate::report::figure::Scale;
use crate::table::{Table, Vector};

/// How an estimator chooses a setting that was not given.
#[derive(Clone)]
pub struct Validation {
    pub plan: FoldPlan,
    pub rule: Rule,
}

/// What a curve's scores are the means of.
#[derive(Clone, Copy)]
pub struct Measure {
    pub label: &'static str,
    pub field: &'static str,
}

impl Measure {
    pub const MSE: Self = Self {
        label: "CV MSE",
        field: "mse",
    };
    pub const DEVIANCE: Self = Self {
        label: "CV deviance",
        field: "deviance",
    };
    pub const LOG_LOSS: Self = Self {
        label: "CV log loss",
        field: "log_loss",
    };

    /// The means under this name, and their standard errors.
    pub fn columns(self, scores: &[Score]) -> [(&'static str, Vector); 2] {
        let [(_, means), errors] = Score::columns(scores);
        [(self.field, means), errors]
    }
}

#[derive(Clone)]
pub struct Curve {
    /// What varies, and its value for each candidate.
    pub setting: String,
    pub scale: Scale,
    pub values: Vec<f64>,
    pub scores: Vec<Score>,
    pub measure: Measure,
    pub choice: Choice,
    /// The folds, in words.
    pub folds: String,
}

impl Curve {
    pub fn chosen_value(&self) -> f64 {
        self.values[self.choice.chosen()]
    }

    pub fn facts(&self) -> [(&'static str, Cell); 2] {
        let score = self.scores[self.choice.chosen()];
        [
            (self.measure.label, Cell::Number(score.mean)),
            ("  std. error", Cell::Number(score.se)),
        ]
    }

    pub fn note(&self, name: impl Fn(usize) -> String) -> String {
        let choice = self.choice.sentence(name);
        format!("Cross-validated on {}. {choice}", self.folds)
    }

    /// The setting with its score and `se`.
    pub fn table(&self) -> Result<Table> {
        let mut columns = vec![(&self.setting[..], Vector::numbers(self.values.clone()))];
        columns.extend(self.measure.columns(&self.scores));
        Table::new(columns)
    }
}
