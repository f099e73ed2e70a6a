//! A model's errors on a table.

use super::statistic::{Statistic, scale_notes};
use crate::error::Result;
use crate::estimators::ols::OlsFit;
use crate::expr::is_undefined;
use crate::formula::Unseen;
use crate::model::{Family, HeldOut, Metrics, Model, Units, Value};
use crate::report::Report;
use crate::table::{Rows, Table};
use crate::words::counted;

pub struct Errors {
    pub metrics: Metrics,
    /// For least squares on its own training rows; NaN if none are left.
    pub df_resid: Option<f64>,
    pub scored: usize,
    /// Rows without a response or a prediction.
    pub unscored: usize,
    pub table_name: String,
    pub is_in_sample: bool,
    pub units: Units,
}

impl Errors {
    /// On `table`, or else on the training rows.
    pub fn of(
        model: &dyn Model,
        table: Option<&Table>,
        unseen: Unseen,
        units: Units,
    ) -> Result<Self> {
        let training = model.training();
        let is_in_sample = table.is_none();
        let rows = table.map_or_else(|| training.rows.clone(), Rows::all);
        let actual = model.observed(&rows, units)?.values().to_vec();
        if let Some(position) = actual.iter().position(|value| is_undefined(*value)) {
            refuse!("the response has no finite value in row {}", rows.id(position) + 1;
                "filter that row out");
        }
        let predicted = if is_in_sample {
            model.in_units(model.fitted()?.iter().copied(), units)
        } else {
            model.predict(&rows, unseen, units)?
        };
        let unscored = actual
            .iter()
            .zip(&predicted)
            .filter(|(actual, fit)| actual.is_nan() || fit.is_nan())
            .count();
        if unscored == rows.len() {
            refuse!("no row of {} has both a response and a prediction", rows.table.name;
                "give a table with the model's columns filled in");
        }
        // New rows need not have the column of frequencies.
        let frequencies = training
            .spec
            .estimator
            .frequencies(&rows)
            .unwrap_or_default();
        let pairs = HeldOut {
            actual,
            predicted,
            frequencies,
            family: model.family(),
        };
        let ols = model.find::<OlsFit>().filter(|_| is_in_sample);
        let positive = |df: f64| if df > 0.0 { df } else { f64::NAN };
        Ok(Self {
            metrics: pairs.metrics(),
            df_resid: ols.map(|fit| positive(fit.df_resid())),
            scored: rows.len() - unscored,
            unscored,
            table_name: rows.table.name.to_string(),
            is_in_sample,
            units,
        })
    }

    pub fn into_value(self, model: &dyn Model) -> Value {
        let statistics = self.statistics(model.family());
        let mut fields = vec![("n", Value::from(self.metrics.n))];
        fields.extend(statistics.iter().map(Statistic::field));

        let mut notes = Vec::new();
        if self.unscored > 0 {
            let rows = counted(self.unscored, "row");
            notes.push(format!(
                "Left out {rows} without a response or a prediction."
            ));
        }
        notes.extend(scale_notes(model, self.units));
        let noun = if self.is_in_sample {
            "training row"
        } else {
            "row"
        };
        let scored = counted(self.scored, noun);
        let report = Report::titled(format!("Errors on {scored} of {}", self.table_name))
            .facts(statistics.iter().map(Statistic::fact))
            .notes(notes);
        Value::record(fields).shown_as(report)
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
        statistics.push(Statistic::new("fvu", "Unexplained", fvu));
        statistics.extend(Statistic::of_family(family, &self.metrics));
        statistics
    }
}
