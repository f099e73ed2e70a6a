//! A fit's errors on its own rows.

use crate::context::Context;
use crate::error::Result;
use crate::formula::Variable;
use crate::model::{Errors, Fit, Loss, Predictor, Scored, Units};
use crate::scan::{ColumnSet, Statistic};
use crate::table::Rows;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

pub fn training_errors(fit: &Fit, context: &Context) -> Result<Errors> {
    let sample = fit.any_sample()?;
    let scoring = TrainingErrors {
        predictor: fit.predictor.clone(),
        loss: fit.loss(),
        has_outcomes: fit.predicts_probability(),
    };
    if fit.is_scanned() {
        return sample.rows.pass(&scoring, context);
    }
    scoring.errors(
        &sample.rows,
        sample.response.values(),
        fit.fitted(context)?.to_vec(),
    )
}

#[derive(Serialize, Deserialize)]
pub(super) struct TrainingErrors {
    predictor: Arc<Predictor>,
    loss: Loss,
    has_outcomes: bool,
}

impl TrainingErrors {
    fn errors(&self, rows: &Rows, actual: &[f64], predicted: Vec<f64>) -> Result<Errors> {
        let scored = Scored {
            actual: actual.to_vec(),
            predicted,
            frequencies: self.predictor.response.scoring_counts(rows)?,
        };
        Ok(Errors::of(&scored, self.loss, self.has_outcomes))
    }
}

impl Statistic for TrainingErrors {
    type State = Errors;

    const LABEL: &'static str = "scoring";

    fn columns(&self) -> ColumnSet {
        let variables = self.predictor.recipe.formula.all_variables();
        Variable::column_set(variables.chain(&self.predictor.response.trials))
    }

    fn of(&self, rows: &Rows, context: &Context) -> Result<Errors> {
        let actual = self.predictor.response.observed(rows, Units::Model)?;
        self.errors(rows, actual.values(), self.predictor.fitted(rows, context)?)
    }
}
