//! A model's errors on a table.

use super::left_out::LeftOut;
use super::scorer::Scorer;
use super::statistic::{Statistic, auc_doubt_note, probability_note, scale_notes};
use crate::analysis::membership::Membership;
use crate::context::Context;
use crate::error::Result;
use crate::formula::Unseen;
use crate::model::{Fit, Loss, Metrics, Outcomes, Units, Value};
use crate::report::Report;
use crate::table::{Rows, Table};
use crate::words::counted;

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
        let rows = match table {
            Some(table) => Rows::all(table),
            None => fit.any_sample()?.rows.clone(),
        };
        let tally = Scorer::new(fit, is_in_sample, unseen, units).tally_all(fit, &rows, context)?;
        if tally.scored_rows == 0 {
            return Err(tally.left_out.refusal(&rows.table.name));
        }
        let sums = fit.details.sums_of_squares().filter(|_| is_in_sample);
        let positive = |df: f64| if df > 0.0 { df } else { f64::NAN };
        Ok(Self {
            metrics: tally.errors.sums.metrics(),
            outcomes: tally.errors.outcomes,
            df_resid: sums.map(|sums| positive(sums.df_resid())),
            scored_rows: tally.scored_rows,
            left_out: tally.left_out,
            membership: tally.membership,
            is_counted: tally.is_counted,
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
        notes.extend(auc_doubt_note(outcomes.auc_doubt()));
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
