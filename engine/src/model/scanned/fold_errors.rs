//! Cross-validation on scanned rows: a predictor for each fold, and one pass that scores them all.

use crate::context::Context;
use crate::error::Result;
use crate::formula::Variable;
use crate::model::{Errors, Fit, Loss, Predictor, Purpose, Scored, Units};
use crate::resample::{Dealer, Folds};
use crate::scan::{ColumnSet, Merge, Statistic};
use crate::table::Rows;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Of the rows that one fold holds out.
#[derive(Serialize, Deserialize)]
pub struct FoldErrors {
    pub errors: Errors,
    /// The observations that could not be predicted.
    pub unscored: f64,
}

/// One for each of some scanned folds. All that went into the model is repeated in each.
pub fn fold_errors(
    fit: &Fit,
    folds: &Folds,
    units: Units,
    context: &Context,
) -> Result<Vec<FoldErrors>> {
    let scoring = FoldScoring {
        dealer: folds.dealer().expect("the folds are scanned").clone(),
        predictors: fold_predictors(fit, folds, context)?,
        loss: fit.loss(),
        has_outcomes: fit.predicts_probability(),
        units,
    };
    folds.rows.pass(&scoring, context)
}

fn fold_predictors(fit: &Fit, folds: &Folds, context: &Context) -> Result<Vec<Arc<Predictor>>> {
    let spec = fit.procedure();
    if fit.provenance.procedure.is_none()
        && let Some(all) = spec
            .estimator
            .fold_predictors(fit.any_sample()?, folds, context)?
    {
        return Ok(all.into_iter().map(Arc::new).collect());
    }
    folds.each(context, |fold| {
        Ok(spec
            .fit_for(Purpose::Prediction, &folds.train(fold), context)?
            .predictor)
    })
}

#[derive(Serialize, Deserialize)]
pub(super) struct FoldScoring {
    dealer: Dealer,
    /// One for each fold.
    predictors: Vec<Arc<Predictor>>,
    loss: Loss,
    has_outcomes: bool,
    units: Units,
}

impl FoldScoring {
    fn errors_on(
        &self,
        test: &Rows,
        predictor: &Predictor,
        context: &Context,
    ) -> Result<FoldErrors> {
        let scored = match test.is_empty() {
            true => Scored::default(),
            false => Scored::of(predictor, test, self.units, context)?,
        };
        let mut errors = Errors::of(&scored, self.loss, self.has_outcomes);
        errors.outcomes = errors.outcomes.map(|it| it.one_of(self.predictors.len()));
        let unscored = (0..test.len()).filter(|&position| !scored.is_scored(position));
        Ok(FoldErrors {
            errors,
            unscored: unscored.fold(0.0, |count, position| count + test.frequency(position)),
        })
    }
}

impl Statistic for FoldScoring {
    type State = Vec<FoldErrors>;

    const LABEL: &'static str = "scoring";

    fn columns(&self) -> ColumnSet {
        let variables = self.predictors.iter().flat_map(|predictor| {
            let formula = &predictor.recipe.formula;
            formula.all_variables().chain(&predictor.response.trials)
        });
        Variable::column_set(variables).with(&self.dealer.columns())
    }

    fn of(&self, rows: &Rows, context: &Context) -> Result<Self::State> {
        let folds = self.dealer.folds_of(rows)?;
        let score = |(fold, predictor): (usize, &Arc<Predictor>)| {
            self.errors_on(&folds.test(fold), predictor, context)
        };
        folds.held_out().zip(&self.predictors).map(score).collect()
    }
}

impl Merge for FoldErrors {
    fn merge(&mut self, later: Self, context: &Context) -> Result<()> {
        self.unscored += later.unscored;
        self.errors.merge(later.errors, context)
    }
}
