//! A model's probabilities beside what happened, and on which rows.

use crate::analysis::score::{CrossValidation, Scorecard};
use crate::context::Context;
use crate::error::Result;
use crate::formula::Unseen;
use crate::model::{Fit, Outcomes, Units};
use crate::resample::FoldPlan;
use crate::table::Table;

pub struct Evidence {
    pub outcomes: Outcomes,
    /// "189 training rows of births".
    pub rows: String,
    /// Whether the model was fitted on these rows, or on many of them.
    pub is_seen: bool,
    /// On the rows that were left out, and how the others count.
    pub notes: Vec<String>,
}

impl Evidence {
    /// On `table`, or else on the training rows.
    pub fn on_rows(
        fit: &Fit,
        table: Option<&Table>,
        unseen: Unseen,
        context: &Context,
    ) -> Result<Self> {
        require_two_levels(fit)?;
        let mut card = Scorecard::of(fit, table, unseen, Units::Response, context)?;
        let Some(outcomes) = card.outcomes.take() else {
            refuse!("the model predicts a probability, but {} has values besides 0 and 1 in {}",
                fit.predictor.response.label(), card.table_name;
                "code the response as it was in the fit");
        };
        Ok(Self {
            rows: card.rows_in_words(),
            is_seen: table.map_or(Ok(true), |table| fit.has_seen_rows_of(table, context))?,
            notes: card.notes_on_rows(fit),
            outcomes,
        })
    }

    /// Each row is predicted by a fit that never saw it.
    pub fn held_out(fit: &Fit, plan: &FoldPlan, context: &Context) -> Result<Self> {
        require_two_levels(fit)?;
        let mut validation = CrossValidation::of(fit, plan, Units::Response, context)?;
        let (outcomes, _) = validation.outcomes.take().expect("it has two levels");
        let folds = &validation.folds;
        Ok(Self {
            outcomes,
            rows: format!(
                "held-out rows of {}; {}",
                folds.rows.table.name, folds.description
            ),
            is_seen: false,
            notes: validation.notes_on_rows(fit),
        })
    }
}

fn require_two_levels(fit: &Fit) -> Result<()> {
    if !fit.predicts_probability() {
        refuse!("this needs a model that predicts the probability of one of two levels, and this \
                 {} model of {} does not", fit.spec.name(), fit.predictor.response.label();
            "fit logit, tree, knn, forest or boost to two levels of text, true and false, or 0 \
             and 1, as in logit I(y > 10) ~ x");
    }
    Ok(())
}
