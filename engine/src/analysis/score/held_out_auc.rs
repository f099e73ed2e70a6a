//! The area under the ROC curve of held-out predictions.

use crate::model::{Fit, Outcomes, Scored};
use crate::numeric::stats::mean;
use crate::resample::Folds;
use std::borrow::Borrow;

/// A fold with many events trains on few, so its probabilities are low. Setting them against
/// another fold's would put even a constant's AUC under a half, so folds are kept apart if possible.
pub struct HeldOutAuc {
    pub value: f64,
    pub is_pooled: bool,
    /// The most that it can be off by, on scanned rows.
    pub doubt: f64,
}

impl HeldOutAuc {
    pub fn of(fit: &Fit, scored: &Scored, folds: &Folds) -> Self {
        let apart = folds.held_out().filter(|_| !folds.is_row_by_row());
        let by_fold = apart.map(|fold| Outcomes::at(scored, folds.positions(fold)));
        Self::within(fit, by_fold).unwrap_or_else(|| Self::pooled(&Outcomes::new(scored)))
    }

    /// `None` if the folds cannot be kept apart.
    pub(super) fn within(
        fit: &Fit,
        by_fold: impl Iterator<Item = impl Borrow<Outcomes>>,
    ) -> Option<Self> {
        // A row's trials share a fold and a probability, so ties would swamp a small fold.
        if fit.spec.roles.trials.is_some() {
            return None;
        }
        let figures = by_fold.map(|it| (it.borrow().auc(), it.borrow().auc_doubt()));
        let (aucs, doubts): (Vec<f64>, Vec<f64>) = figures.filter(|(auc, _)| !auc.is_nan()).unzip();
        (!aucs.is_empty()).then(|| Self {
            value: mean(&aucs),
            is_pooled: false,
            doubt: mean(&doubts),
        })
    }

    pub(super) fn pooled(outcomes: &Outcomes) -> Self {
        Self {
            value: outcomes.auc(),
            is_pooled: true,
            doubt: outcomes.auc_doubt(),
        }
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
