//! What `score` and `cv` show alike.

use crate::model::{Fit, Loss, Metrics, Units, Value};
use crate::report::Cell;
use crate::words::num;

/// A figure that is both a field of the value and a fact of the report.
pub struct Statistic {
    name: &'static str,
    label: &'static str,
    value: f64,
}

impl Statistic {
    pub fn new(name: &'static str, label: &'static str, value: f64) -> Self {
        Self { name, label, value }
    }

    /// A model's own loss, unless that is squared error, which every model is scored by.
    pub fn of_loss(loss: Loss, metrics: &Metrics) -> Option<Self> {
        (loss != Loss::SquaredError).then(|| Self::new(loss.field(), loss.label(), metrics.loss))
    }

    pub fn of_two_levels(auc: f64, accuracy: f64) -> [Self; 2] {
        [
            Self::new("auc", "AUC", auc),
            Self::new("accuracy", "Accuracy", accuracy),
        ]
    }

    pub fn field(&self) -> (&'static str, Value) {
        (self.name, Value::from(self.value))
    }

    pub fn fact(&self) -> (&'static str, Cell) {
        (self.label, Cell::Number(self.value))
    }
}

/// How the errors' scale differs from the one that the model was fitted on.
pub fn scale_notes(fit: &Fit, units: Units) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(inverse) = fit.predictor.response.inverse(units) {
        notes.push(fit.inverse_note(&inverse));
    }
    if fit.spec.roles.weights.is_some() {
        notes.push("Every row's error counts alike here, whatever its weight in the fit.".into());
    }
    if let Some(trials) = &fit.spec.roles.trials {
        notes.push(format!("Each row counts for its {} trials.", trials.typed));
    }
    notes
}

/// For an AUC that may be off by this much.
pub fn auc_doubt_note(doubt: f64) -> Option<String> {
    let bound = 10_f64.powf(doubt.log10().ceil());
    (doubt > 0.0).then(|| {
        format!(
            "The AUC is approximate, since the table is scanned: it is right to within {}.",
            num(bound)
        )
    })
}

/// What the figures of a model of two levels are about.
pub fn probability_note(fit: &Fit) -> String {
    let brier = match fit.spec.roles.trials {
        Some(_) => "",
        None => ", so the MSE is the Brier score",
    };
    format!(
        "It predicts the probability of {}{brier}. Accuracy is at a threshold of 0.5.",
        fit.event()
    )
}
