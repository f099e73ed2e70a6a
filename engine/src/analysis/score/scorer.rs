//! The errors on some rows in memory: a loaded table, or one batch of a scanned one.

use super::left_out::LeftOut;
use crate::analysis::membership::Membership;
use crate::context::Context;
use crate::error::Result;
use crate::expr::scanned::learning;
use crate::formula::{Unseen, Variable};
use crate::model::scanned::Reading;
use crate::model::{
    Distribution, Errors, Fit, Loss, Predictor, ResponseScale, Roles, Scored, Units,
};
use crate::scan::{ColumnSet, Merge, Statistic};
use crate::table::Rows;
use crate::words::exact;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
pub(super) struct Scorer {
    predictor: Arc<Predictor>,
    loss: Loss,
    predicts_probability: bool,
    /// The frequencies of new rows. Training rows have theirs already.
    roles: Roles,
    /// Whether they are training rows, every one of which has its prediction.
    are_fitted: bool,
    unseen: Unseen,
    units: Units,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Tally {
    pub errors: Errors,
    pub scored_rows: usize,
    pub left_out: LeftOut,
    pub membership: Membership,
    /// Whether the rows had frequencies.
    pub is_counted: bool,
}

/// Those of `rows` that have a response, and their responses.
fn with_response(scale: &ResponseScale, rows: &Rows, units: Units) -> Result<(Rows, Vec<f64>)> {
    let response = scale.observed(rows, units)?;
    let values = response.values();
    let node = scale.node(units);
    let undefined = node.undefined_positions(&response, |trace| trace.per_row(rows))?;
    if let Some(&position) = undefined.first() {
        refuse!("the response has no finite value in {}", rows.place(position);
            "filter that row out");
    }
    let present = rows.filter(|position| !values[position].is_nan());
    Ok((present, response.present()))
}

/// Refuses a response of which a probability says nothing.
pub fn require_outcomes(scale: &ResponseScale, rows: &Rows, actual: &[f64]) -> Result<()> {
    if let Some(position) = actual.iter().position(|&y| is_no_outcome(y)) {
        refuse!("the model predicts a probability, but {} is {} in {}",
            scale.label(), exact(actual[position]), rows.place(position);
            "code the response as 0 and 1, as it was in the fit");
    }
    Ok(())
}

fn is_no_outcome(y: f64) -> bool {
    !(0.0..=1.0).contains(&y) && !y.is_nan()
}

impl Scorer {
    pub fn new(fit: &Fit, is_in_sample: bool, unseen: Unseen, units: Units) -> Self {
        Self {
            predictor: fit.predictor.clone(),
            loss: fit.loss(),
            predicts_probability: fit.predicts_probability(),
            roles: Roles {
                freq: fit.spec.roles.freq.clone().filter(|_| !is_in_sample),
                ..Roles::default()
            },
            are_fitted: is_in_sample && !fit.predictor.is_separated(),
            unseen,
            units,
        }
    }

    /// The rows, which may be scanned, are those that it was made for.
    pub fn tally_all(self, fit: &Fit, rows: &Rows, context: &Context) -> Result<Tally> {
        if rows.is_scanned() {
            return rows.pass(&Scoring::new(self, rows, context)?, context);
        }
        // These may be at hand already.
        self.tally(rows, |_| Ok(fit.fitted(context)?.to_vec()), context)
    }

    /// `fitted` gives the means of training rows, on the model's scale.
    fn tally(
        &self,
        all: &Rows,
        fitted: impl FnOnce(&Rows) -> Result<Vec<f64>>,
        context: &Context,
    ) -> Result<Tally> {
        let (predictor, scale) = (&self.predictor, &self.predictor.response);
        let offered = self.roles.counted(all)?;
        let (rows, actual) = with_response(scale, &offered, self.units)?;
        if predictor.family.distribution == Distribution::Binomial {
            require_outcomes(scale, &rows, &actual)?;
        }
        // A tree's counts may have been only 0 and 1 by chance.
        let has_outcomes = self.predicts_probability && !actual.iter().any(|&y| is_no_outcome(y));
        let mut left_out = LeftOut {
            uncounted: all.len() - offered.len(),
            without_response: offered.len() - rows.len(),
            ..LeftOut::default()
        };
        let predicted = if self.are_fitted {
            scale.in_units(fitted(&rows)?, self.units)
        } else {
            let predictions = predictor.predict(&rows, self.unseen, context)?;
            left_out.unusable = predictions.unusable();
            left_out.not_estimable = predictions.not_estimable.clone();
            predictions.means(self.units)
        };
        let scored_rows = rows.filter(|row| !predicted[row].is_nan());
        let scored = Scored {
            actual,
            predicted,
            frequencies: scale.scoring_counts(&rows)?,
        };
        Ok(Tally {
            errors: Errors::of(&scored, self.loss, has_outcomes),
            scored_rows: scored_rows.len(),
            left_out,
            membership: Membership::of(predictor, &scored_rows)?,
            is_counted: rows.frequencies().is_some(),
        })
    }
}

impl Merge for Tally {
    fn merge(&mut self, later: Self, context: &Context) -> Result<()> {
        self.scored_rows += later.scored_rows;
        self.errors.merge(later.errors, context)?;
        self.left_out.merge(later.left_out, context)?;
        self.membership.merge(later.membership, context)
    }
}

/// The pass that scores scanned rows.
#[derive(Serialize, Deserialize)]
pub(super) struct Scoring {
    scorer: Scorer,
    reading: Reading,
}

impl Scoring {
    fn new(mut scorer: Scorer, rows: &Rows, context: &Context) -> Result<Self> {
        let (predictor, table) = (&scorer.predictor, &rows.table);
        let reading = Reading::of(predictor, table)?.with_response(predictor, table)?;
        let freq = scorer
            .roles
            .freq
            .take()
            .filter(|it| Reading::finds(it, table));
        let mut learnt = learning(rows, Variable::column_set(&freq), context, |learner| {
            learner.all(&freq, Variable::learn_by)
        })?;
        scorer.roles.freq = learnt.value.pop();
        let reading = reading.requiring(&scorer.roles.freq, table)?;
        Ok(Self { scorer, reading })
    }
}

impl Statistic for Scoring {
    type State = Tally;

    const LABEL: &'static str = "scoring";

    fn columns(&self) -> ColumnSet {
        self.reading.columns()
    }

    fn of(&self, rows: &Rows, context: &Context) -> Result<Tally> {
        let fitted = |rows: &Rows| self.scorer.predictor.fitted(rows, context);
        self.scorer
            .tally(&self.reading.narrow(rows)?, fitted, context)
    }
}
