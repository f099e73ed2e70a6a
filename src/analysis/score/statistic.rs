//! What `score` and `cv` show alike.

use crate::model::{Family, Fit, Loss, Metrics, Units, Value};
use crate::report::Cell;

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

    /// Those that a family has beyond squared and absolute error.
    pub fn of_family(family: Family, metrics: &Metrics) -> Vec<Self> {
        let loss = family.loss();
        let mean = Self::new(loss.field(), loss.label(), metrics.loss);
        match loss {
            Loss::SquaredError => Vec::new(),
            Loss::PoissonDeviance | Loss::GammaDeviance | Loss::Check { .. } => vec![mean],
            Loss::LogLoss => vec![mean, Self::new("accuracy", "Accuracy", metrics.accuracy)],
        }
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
        notes.push(inverse.note());
    }
    if fit.spec.roles.weights.is_some() {
        notes.push("Every row's error counts alike here, whatever its weight in the fit.".into());
    }
    notes
}
