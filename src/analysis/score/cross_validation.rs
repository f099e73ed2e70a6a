//! A model's errors on rows that it was not fitted on.

use super::statistic::{Statistic, scale_notes};
use crate::error::Result;
use crate::model::{Family, HeldOut, Metrics, Model, Units, Value};
use crate::report::Report;
use crate::resample::{FoldPlan, Folds, Loss, Score};
use crate::table::{Table, Vector};
use crate::words::counted;

pub struct CrossValidation {
    pub folds: Folds,
    /// Over all held-out rows.
    pub metrics: Metrics,
    /// The standard error of the mean squared error.
    pub mse_se: f64,
    /// One for each fold.
    pub squared_errors: Vec<Loss>,
    /// Likewise, where the model's family has another loss.
    pub family_losses: Option<Vec<Loss>>,
    /// Held-out rows that could not be predicted.
    pub unscored: usize,
    pub units: Units,
}

impl CrossValidation {
    pub fn of(model: &dyn Model, plan: &FoldPlan, units: Units) -> Result<Self> {
        let folds = plan.split(&model.training().rows)?;
        let held_out = HeldOut::of(model, &folds, units)?;
        let metrics = held_out.metrics();
        if metrics.n == 0.0 {
            refuse!("no held-out row could be predicted: each has a level that its fold never saw";
                "use other folds, or leave that factor out");
        }
        let squared_errors = held_out.losses(&folds, Family::Gaussian);
        let family = model.family();
        Ok(Self {
            metrics,
            mse_se: Score::pooled(squared_errors.iter().copied()).se,
            squared_errors,
            family_losses: (family != Family::Gaussian).then(|| held_out.losses(&folds, family)),
            unscored: held_out.unscored(&folds),
            folds,
            units,
        })
    }

    pub fn into_value(self, model: &dyn Model) -> Result<Value> {
        let metrics = &self.metrics;
        let mut statistics = vec![
            Statistic::new("mse", "MSE", metrics.mse),
            Statistic::new("se", "  its SE", self.mse_se),
            Statistic::new("rmse", "RMSE", metrics.mse.sqrt()),
            Statistic::new("mae", "MAE", metrics.mae),
            Statistic::new("r2", "R²", 1.0 - metrics.fvu),
        ];
        statistics.extend(Statistic::of_family(model.family(), metrics));
        let mut fields: Vec<_> = statistics.iter().map(Statistic::field).collect();
        fields.extend([
            ("n", Value::from(metrics.n)),
            ("unscored", Value::from(self.unscored as f64)),
            ("folds", Value::from(self.table_of_folds(model.family())?)),
        ]);
        let estimator = model.spec().estimator.name();
        let formula = &model.spec().formula.text;
        let report = Report::titled(format!("Cross-validation of {estimator}: {formula}"))
            .text(self.folds.about())
            .facts(statistics.iter().map(Statistic::fact))
            .notes(self.notes(model));
        Ok(Value::record(fields).shown_as(report))
    }

    fn table_of_folds(&self, family: Family) -> Result<Table> {
        let names = &self.folds.names[self.folds.held_out()];
        let numbers: Option<Vec<f64>> = names.iter().map(|name| name.parse().ok()).collect();
        let counts = self.squared_errors.iter().map(|loss| loss.count);
        let mut columns = vec![
            (
                "fold",
                numbers.map_or_else(|| Vector::texts(names), Vector::numbers),
            ),
            ("n", Vector::numbers(counts)),
            loss_column(Family::Gaussian, &self.squared_errors),
        ];
        if let Some(losses) = &self.family_losses {
            columns.push(loss_column(family, losses));
        }
        Table::new(columns)
    }

    fn notes(&self, model: &dyn Model) -> Vec<String> {
        let mut notes = Vec::new();
        if let Some(note) = model.training().dropped.note() {
            notes.push(note);
        }
        if model.chosen().is_some() {
            notes.push("The whole search was repeated in each fold.".into());
        }
        if self.unscored > 0 {
            notes.push(format!(
                "Left out of the score: {} with a level that its fold never saw.",
                counted(self.unscored, "held-out row")
            ));
        }
        notes.extend(scale_notes(model, self.units));
        notes
    }
}

fn loss_column(family: Family, losses: &[Loss]) -> (&'static str, Vector) {
    let (name, _) = family.loss_names();
    (name, Vector::numbers(losses.iter().map(Loss::mean)))
}
