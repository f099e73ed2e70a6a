//! A model's errors on a table.

use super::left_out::LeftOut;
use super::statistic::{Statistic, probability_note, scale_notes};
use crate::analysis::membership::Membership;
use crate::context::Context;
use crate::error::Result;
use crate::formula::Unseen;
use crate::model::{Distribution, Fit, Loss, Metrics, Outcomes, Scored, Units, Value};
use crate::report::Report;
use crate::table::{Rows, Table};
use crate::words::{counted, exact};

pub struct Scorecard {
    pub metrics: Metrics,
    /// For a model of two levels.
    pub outcomes: Option<Outcomes>,
    /// For least squares on its own training rows; NaN if none are left.
    pub df_resid: Option<f64>,
    pub scored_rows: usize,
    pub left_out: LeftOut,
    pub membership: Membership,
    /// Whether the rows had frequencies.
    pub is_counted: bool,
    pub table_name: String,
    pub is_in_sample: bool,
    pub units: Units,
}

/// Those of `rows` that have a response, and their responses.
fn with_response(fit: &Fit, rows: &Rows, units: Units) -> Result<(Rows, Vec<f64>)> {
    let response = fit.predictor.response.observed(rows, units)?;
    let values = response.values();
    let node = fit.predictor.response.node(units);
    let undefined = node.undefined_positions(&response, |trace| trace.per_row(rows))?;
    if let Some(&position) = undefined.first() {
        refuse!("the response has no finite value in row {}", rows.id(position) + 1;
            "filter that row out");
    }
    let present = rows.filter(|position| !values[position].is_nan());
    Ok((present, response.present()))
}

/// Refuses a response of which a probability says nothing.
pub fn require_outcomes(fit: &Fit, rows: &Rows, actual: &[f64]) -> Result<()> {
    if let Some(position) = actual.iter().position(|&y| is_no_outcome(y)) {
        refuse!("the model predicts a probability, but {} is {} in row {}",
            fit.predictor.response.label(), exact(actual[position]), rows.id(position) + 1;
            "code the response as 0 and 1, as it was in the fit");
    }
    Ok(())
}

fn is_no_outcome(y: f64) -> bool {
    !(0.0..=1.0).contains(&y) && !y.is_nan()
}

impl Scorecard {
    /// On `table`, or else on the training rows.
    pub fn of(
        fit: &Fit,
        table: Option<&Table>,
        unseen: Unseen,
        units: Units,
        context: &Context,
    ) -> Result<Self> {
        let is_in_sample = table.is_none();
        let offered = match table {
            Some(table) => fit.spec.roles.counted(&Rows::all(table))?,
            None => fit.sample()?.rows.clone(),
        };
        let (rows, actual) = with_response(fit, &offered, units)?;
        if fit.family().distribution == Distribution::Binomial {
            require_outcomes(fit, &rows, &actual)?;
        }
        // A tree's counts may have been only 0 and 1 by chance.
        let has_outcomes = fit.predicts_probability() && !actual.iter().any(|&y| is_no_outcome(y));
        let mut left_out = LeftOut {
            uncounted: table.map_or(0, |table| table.height() - offered.len()),
            without_response: offered.len() - rows.len(),
            ..LeftOut::default()
        };
        let predicted = if is_in_sample && !fit.predictor.is_separated() {
            // Every fitted row then has its prediction, which may be at hand already.
            let fitted = fit.fitted(context)?.iter().copied();
            fit.predictor.response.in_units(fitted, units)
        } else {
            let predictions = fit.predictor.predict(&rows, unseen, context)?;
            left_out.unusable = predictions.unusable();
            left_out.not_estimable = predictions.not_estimable.clone();
            predictions.means(units)
        };
        let scored_rows = predicted.iter().filter(|value| !value.is_nan()).count();
        if scored_rows == 0 {
            return Err(left_out.refusal(&rows.table.name));
        }
        let membership = Membership::of(fit, &rows.filter(|row| !predicted[row].is_nan()))?;
        let scored = Scored {
            actual,
            predicted,
            frequencies: fit.predictor.response.scoring_counts(&rows)?,
        };
        let sums = fit.details.sums_of_squares().filter(|_| is_in_sample);
        let positive = |df: f64| if df > 0.0 { df } else { f64::NAN };
        Ok(Self {
            metrics: scored.metrics(fit.loss()),
            outcomes: has_outcomes.then(|| Outcomes::new(&scored)),
            df_resid: sums.map(|sums| positive(sums.df_resid())),
            scored_rows,
            left_out,
            membership,
            is_counted: rows.frequencies().is_some(),
            table_name: rows.table.name.to_string(),
            is_in_sample,
            units,
        })
    }

    pub fn into_value(self, fit: &Fit) -> Value {
        let statistics = self.statistics(fit.loss());
        let mut fields = vec![("n", Value::from(self.metrics.n))];
        fields.extend(statistics.iter().map(Statistic::field));

        let report = Report::titled(format!("Prediction error on {}", self.rows_in_words()))
            .facts(statistics.iter().map(Statistic::fact))
            .notes(self.notes_on_levels(fit))
            .notes(self.notes_on_rows(fit));
        Value::record(fields).shown_as(report)
    }

    /// "189 training rows of births".
    pub fn rows_in_words(&self) -> String {
        let noun = if self.is_in_sample {
            "training row"
        } else {
            "row"
        };
        format!("{} of {}", counted(self.scored_rows, noun), self.table_name)
    }

    fn notes_on_levels(&self, fit: &Fit) -> Vec<String> {
        let Some(outcomes) = &self.outcomes else {
            return Vec::new();
        };
        let mut notes = vec![probability_note(fit)];
        if !outcomes.has_both_levels() {
            notes.push(fit.no_auc_note(outcomes));
        }
        notes
    }

    pub fn notes_on_rows(&self, fit: &Fit) -> Vec<String> {
        let mut notes = self.membership.score_notes();
        notes.extend(self.left_out.notes());
        if let Some(freq) = &fit.spec.roles.freq
            && !self.is_counted
        {
            notes.push(format!(
                "The model has freq={}, which {} lacks, so each row counts once.",
                freq.typed, self.table_name
            ));
        }
        notes.extend(scale_notes(fit, self.units));
        notes
    }

    fn statistics(&self, loss: Loss) -> Vec<Statistic> {
        let Metrics {
            n, mae, mse, fvu, ..
        } = self.metrics;
        let mut statistics = vec![
            Statistic::new("mae", "MAE", mae),
            Statistic::new("mse", "MSE", mse),
            Statistic::new("rmse", "RMSE", mse.sqrt()),
        ];
        if let Some(df) = self.df_resid {
            statistics.push(Statistic::new("rse", "Residual SE", (mse * n / df).sqrt()));
        }
        statistics.push(Statistic::new("r2", "R²", 1.0 - fvu));
        if let Some(df) = self.df_resid {
            let adjusted = 1.0 - fvu * (n - 1.0) / df;
            statistics.push(Statistic::new("adj_r2", "Adjusted R²", adjusted));
        }
        statistics.push(Statistic::new("fvu", "Unexplained (1 - R²)", fvu));
        statistics.extend(Statistic::of_loss(loss, &self.metrics));
        if let Some(outcomes) = &self.outcomes {
            statistics.extend(Statistic::of_two_levels(
                outcomes.auc(),
                outcomes.accuracy(),
            ));
        }
        statistics
    }
}
