//! A model's errors on rows that it was not fitted on.

use super::held_out_auc::HeldOutAuc;
use super::statistic::{Statistic, probability_note, scale_notes};
use crate::analysis::membership::divided_groups_note;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::model::{Fit, Loss, Metrics, Outcomes, Scored, Units, Value, held_out};
use crate::report::Report;
use crate::resample::{FoldLoss, FoldPlan, Folds};
use crate::table::{Table, Vector};
use crate::words::counted;

const WHY_UNSCORED: &str = "a level that its fold never saw, or a prediction that its fold's fit \
                            does not determine (aliased columns, or separation)";

pub struct CrossValidation {
    pub folds: Folds,
    pub scored: Scored,
    /// Over all held-out rows.
    pub metrics: Metrics,
    /// The standard error of the mean squared error.
    pub mse_se: f64,
    /// One for each fold.
    pub squared_errors: Vec<FoldLoss>,
    /// Likewise, where the model's family has another loss.
    pub family_losses: Option<Vec<FoldLoss>>,
    /// Held-out observations that could not be predicted.
    pub unscored: f64,
    pub units: Units,
}

impl CrossValidation {
    pub fn of(fit: &Fit, plan: &FoldPlan, units: Units, context: &Context) -> Result<Self> {
        let folds = plan.split(&fit.sample()?.rows, &fit.procedure().structure())?;
        let scored = held_out(fit, &folds, units, context)?;
        let loss = fit.loss();
        let metrics = scored.metrics(loss);
        if metrics.n == 0.0 {
            return Err(nothing_predicted(fit));
        }
        let squared_errors = scored.fold_losses(&folds, Loss::SquaredError);
        Ok(Self {
            metrics,
            mse_se: scored.score(&folds, Loss::SquaredError).se,
            squared_errors,
            family_losses: (loss != Loss::SquaredError).then(|| scored.fold_losses(&folds, loss)),
            unscored: scored.unscored(&folds),
            folds,
            scored,
            units,
        })
    }

    pub fn into_value(self, fit: &Fit) -> Result<Value> {
        let metrics = &self.metrics;
        let mut statistics = vec![
            Statistic::new("mse", "MSE", metrics.mse),
            Statistic::new("se", "  std. error", self.mse_se),
            Statistic::new("rmse", "RMSE", metrics.mse.sqrt()),
            Statistic::new("mae", "MAE", metrics.mae),
            Statistic::new("r2", "R²", 1.0 - metrics.fvu),
        ];
        statistics.extend(Statistic::of_loss(fit.loss(), metrics));
        let mut notes = Vec::new();
        if fit.predicts_probability() {
            let auc = HeldOutAuc::of(fit, &self.scored, &self.folds);
            let accuracy = Outcomes::new(&self.scored).accuracy();
            statistics.extend(Statistic::of_two_levels(auc.value, accuracy));
            notes.push(format!("{} {}", probability_note(fit), auc.note()));
        }
        notes.extend(divided_groups_note(&[fit], &self.folds)?);
        notes.extend(self.notes_on_rows(fit));
        let mut fields: Vec<_> = statistics.iter().map(Statistic::field).collect();
        fields.extend([
            ("n", Value::from(metrics.n)),
            ("unscored", Value::from(self.unscored)),
            ("folds", Value::from(self.table_of_folds(fit.loss())?)),
        ]);
        let estimator = fit.procedure().name();
        let formula = &fit.procedure().formula.text;
        let report = Report::titled(format!("Cross-validation of {estimator}: {formula}"))
            .text(self.folds.about())
            .facts(statistics.iter().map(Statistic::fact))
            .notes(notes);
        Ok(Value::record(fields).shown_as(report))
    }

    fn table_of_folds(&self, loss: Loss) -> Result<Table> {
        let names = &self.folds.names[self.folds.held_out()];
        let numbers: Option<Vec<f64>> = names.iter().map(|name| name.parse().ok()).collect();
        let counts = self.squared_errors.iter().map(|fold| fold.count);
        let mut columns = vec![
            (
                "fold",
                numbers.map_or_else(|| Vector::texts(names), Vector::numbers),
            ),
            ("n", Vector::numbers(counts)),
            loss_column(Loss::SquaredError, &self.squared_errors),
        ];
        if let Some(losses) = &self.family_losses {
            columns.push(loss_column(loss, losses));
        }
        Table::new(columns)
    }

    pub fn notes_on_rows(&self, fit: &Fit) -> Vec<String> {
        let mut notes = Vec::from_iter(fit.spec.roles.note_on(&fit.statistics.dropped));
        if fit.provenance.procedure.is_some() {
            notes.push("The whole search was repeated in each fold.".into());
        } else if fit.provenance.is_selected {
            notes.push(
                "The terms were chosen on these rows, and the search was not repeated in each \
                 fold, so this cross-validation error is too low."
                    .into(),
            );
        }
        if self.unscored > 0.0 {
            let noun = match self.folds.rows.frequencies() {
                Some(_) => "held-out observation",
                None => "held-out row",
            };
            let unscored = counted(self.unscored.ceil() as usize, noun);
            notes.push(format!(
                "Left out of the score: {unscored} with {WHY_UNSCORED}."
            ));
        }
        notes.extend(scale_notes(fit, self.units));
        notes
    }
}

fn nothing_predicted(fit: &Fit) -> Error {
    if fit.predictor.is_separated() {
        return error!("no held-out row could be predicted: under separation, the folds' fits have \
                       no finite estimates";
            "leave out the terms that separate the outcomes, which summary names");
    }
    let cluster = fit.spec.roles.cluster.as_ref();
    if let Some(cluster) = cluster.filter(|_| fit.predictor.has_absorbed_effects()) {
        return error!("no held-out row could be predicted: folds keep the clusters of {} whole, so \
                       none sees the absorbed groups that it must predict", cluster.typed;
            "cv update(m, cluster=none) scores new rows of known groups; for new groups, leave \
             their effects out of the formula, or use mixed");
    }
    error!("no held-out row could be predicted: each has {WHY_UNSCORED}";
        "use other folds, or leave out the term that only a few rows inform")
}

fn loss_column(loss: Loss, by_fold: &[FoldLoss]) -> (&'static str, Vector) {
    (
        loss.field(),
        Vector::numbers(by_fold.iter().map(FoldLoss::mean)),
    )
}
