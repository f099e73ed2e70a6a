//! The area under the ROC curve of held-out predictions.

use crate::model::{Fit, Outcomes, Scored};
use crate::numeric::stats::mean;
use crate::resample::Folds;

/// A fold with many events trains on few, so its probabilities are low. Setting them against
/// another fold's would put even a constant's AUC under a half, so folds are kept apart if possible.
pub struct HeldOutAuc {
    pub value: f64,
    pub is_pooled: bool,
}

impl HeldOutAuc {
    pub fn of(fit: &Fit, scored: &Scored, folds: &Folds) -> Self {
        // A row's trials share a fold and a probability, so ties would swamp a small fold.
        let keeps_apart = !folds.is_row_by_row() && fit.spec.roles.trials.is_none();
        let mut by_fold = Vec::new();
        if keeps_apart {
            let auc = |fold| Outcomes::at(scored, folds.positions(fold)).auc();
            by_fold.extend(folds.held_out().map(auc).filter(|auc| !auc.is_nan()));
        }
        let is_pooled = by_fold.is_empty();
        let value = if is_pooled {
            Outcomes::new(scored).auc()
        } else {
            mean(&by_fold)
        };
        Self { value, is_pooled }
    }

    pub fn note(&self) -> &'static str {
        if self.value.is_nan() {
            "There is no AUC, since the held-out rows are all of one level."
        } else if self.is_pooled {
            "The AUC is of all held-out rows at once, which errs low for a weak model."
        } else {
            "The AUC is the mean over the folds that hold both levels."
        }
    }
}
