//! A model's errors on rows that it was not fitted on.

use super::held_out_auc::HeldOutAuc;
use super::statistic::{Statistic, auc_doubt_note, probability_note, scale_notes};
use crate::analysis::membership::divided_groups_note;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::model::scanned::{FoldErrors, fold_errors};
use crate::model::{ErrorSums, Fit, Loss, Metrics, Outcomes, Units, Value, held_out};
use crate::report::Report;
use crate::resample::{FoldLoss, FoldPlan, Folds};
use crate::scan::Merge;
use crate::table::{Table, Vector};
use crate::words::counted;

const WHY_UNSCORED: &str = "a level that its fold never saw, or a prediction that its fold's fit \
                            does not determine (aliased columns, or separation)";

pub struct CrossValidation {
    pub folds: Folds,
    /// For a model of two levels: of all held-out rows, and their AUC.
    pub outcomes: Option<(Outcomes, HeldOutAuc)>,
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
        let rows = &fit.any_sample()?.rows;
        let folds = plan.split_any(rows, &fit.procedure().structure(), context)?;
        let validation = match rows.is_scanned() {
            true => Self::by_passes(fit, folds, units, context)?,
            false => Self::in_memory(fit, folds, units, context)?,
        };
        if validation.metrics.n == 0.0 {
            return Err(nothing_predicted(fit));
        }
        Ok(validation)
    }

    fn in_memory(fit: &Fit, folds: Folds, units: Units, context: &Context) -> Result<Self> {
        let scored = held_out(fit, &folds, units, context)?;
        let loss = fit.loss();
        let outcomes = || (Outcomes::new(&scored), HeldOutAuc::of(fit, &scored, &folds));
        Ok(Self {
            outcomes: fit.predicts_probability().then(outcomes),
            metrics: scored.metrics(loss),
            mse_se: scored.score(&folds, Loss::SquaredError).se,
            squared_errors: scored.fold_losses(&folds, Loss::SquaredError),
            family_losses: (loss != Loss::SquaredError).then(|| scored.fold_losses(&folds, loss)),
            unscored: scored.unscored(&folds),
            folds,
            units,
        })
    }

    fn by_passes(fit: &Fit, folds: Folds, units: Units, context: &Context) -> Result<Self> {
        let mut by_fold = fold_errors(fit, &folds, units, context)?;
        let losses = |total: fn(&ErrorSums) -> f64| -> Vec<FoldLoss> {
            let loss = |FoldErrors { errors, .. }: &FoldErrors| FoldLoss {
                total: total(&errors.sums),
                count: errors.sums.actual.count,
            };
            by_fold.iter().map(loss).collect()
        };
        let squared_errors = losses(|sums| sums.squared);
        let family_losses = (fit.loss() != Loss::SquaredError).then(|| losses(|sums| sums.loss));
        let auc = HeldOutAuc::within(fit, by_fold.iter().flat_map(|it| &it.errors.outcomes));
        let mut whole = by_fold.remove(0);
        for fold in by_fold {
            whole.merge(fold, context)?;
        }
        let with_auc = |outcomes| {
            let auc = auc.unwrap_or_else(|| HeldOutAuc::pooled(&outcomes));
            (outcomes, auc)
        };
        Ok(Self {
            outcomes: whole.errors.outcomes.map(with_auc),
            metrics: whole.errors.sums.metrics(),
            mse_se: folds.score(squared_errors.iter().copied()).se,
            squared_errors,
            family_losses,
            unscored: whole.unscored,
            folds,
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
        if let Some((outcomes, auc)) = &self.outcomes {
            statistics.extend(Statistic::of_two_levels(auc.value, outcomes.accuracy()));
            notes.push(format!("{} {}", probability_note(fit), auc.note()));
            notes.extend(auc_doubt_note(auc.doubt));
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
            let noun =
                match fit.spec.roles.freq.is_some() || self.folds.rows.frequencies().is_some() {
                    true => "held-out observation",
                    false => "held-out row",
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
