//! What is asked of a prediction.

use crate::error::Result;
use crate::formula::{Unseen, Variable};
use crate::model::{Fit, Units};

pub struct Request {
    pub level: Option<f64>,
    /// Of the table's rows, for prediction intervals.
    pub weights: Option<Variable>,
    pub unseen: Unseen,
    pub units: Units,
    /// Whether the notes are sure to be read, and so worth a pass over a scanned table.
    pub is_shown: bool,
}

impl Request {
    /// Refuses an option for an interval that the model does not have.
    pub(super) fn require_honoured(&self, fit: &Fit) -> Result<()> {
        let name = fit.spec.name();
        let has_intervals = fit.covariance().is_some() && !fit.predictor.has_absorbed_effects();
        if self.level.is_some() && !has_intervals {
            refuse!("level= is for intervals, and this {name} model has none"; "leave out level=");
        }
        let has_prediction_interval = has_intervals && fit.predictor.noise.is_some();
        if self.weights.is_some() && !has_prediction_interval {
            refuse!("weights= is for prediction intervals, and this {name} model has none";
                "leave out weights=");
        }
        Ok(())
    }
}
