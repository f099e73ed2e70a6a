//! A model's errors on a table.

use super::left_out::LeftOut;
use super::statistic::{Statistic, scale_notes};
use crate::context::Context;
use crate::error::Result;
use crate::formula::Unseen;
use crate::model::{Family, Fit, Metrics, Scored, Units, Value};
use crate::report::Report;
use crate::table::{Rows, Table};
use crate::words::counted;

pub struct Scorecard {
    pub metrics: Metrics,
    /// For least squares on its own training rows; NaN if none are left.
    pub df_resid: Option<f64>,
    pub scored_rows: usize,
    pub left_out: LeftOut,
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
        let scored = Scored {
            actual,
            predicted,
            frequencies: rows.frequencies().map(<[f64]>::to_vec),
        };
        let sums = fit.details.sums_of_squares().filter(|_| is_in_sample);
        let positive = |df: f64| if df > 0.0 { df } else { f64::NAN };
        Ok(Self {
            metrics: scored.metrics(fit.family().loss()),
            df_resid: sums.map(|sums| positive(sums.df_resid())),
            scored_rows,
            left_out,
            is_counted: scored.frequencies.is_some(),
            table_name: rows.table.name.to_string(),
            is_in_sample,
            units,
        })
    }

    pub fn into_value(self, fit: &Fit) -> Value {
        let statistics = self.statistics(fit.family());
        let mut fields = vec![("n", Value::from(self.metrics.n))];
        fields.extend(statistics.iter().map(Statistic::field));

        let noun = if self.is_in_sample {
            "training row"
        } else {
            "row"
        };
        let scored = counted(self.scored_rows, noun);
        let report = Report::titled(format!(
            "Prediction error on {scored} of {}",
            self.table_name
        ))
        .facts(statistics.iter().map(Statistic::fact))
        .notes(self.notes(fit));
        Value::record(fields).shown_as(report)
    }

    fn notes(&self, fit: &Fit) -> Vec<String> {
        let mut notes = self.left_out.notes();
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

    fn statistics(&self, family: Family) -> Vec<Statistic> {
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
        statistics.extend(Statistic::of_family(family, &self.metrics));
        statistics
    }
}
