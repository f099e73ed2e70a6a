//! What a result's estimates and intervals are, for a figure of them.

use crate::model::{Fit, Units};

/// The source of a table of estimates.
pub struct Estimated {
    /// What is estimated, as an axis would have it.
    pub quantity: String,
    /// Of the intervals.
    pub level: f64,
    /// Whether they hold for all the comparisons at once.
    pub are_simultaneous: bool,
    /// Whether the same data chose the model's terms, which makes them too narrow.
    pub is_selected: bool,
}

impl Estimated {
    pub fn new(quantity: impl Into<String>, fit: &Fit, level: f64) -> Self {
        Self {
            quantity: quantity.into(),
            level,
            are_simultaneous: false,
            is_selected: fit.selection_caveat().is_some(),
        }
    }
}

/// The name of what is predicted, in these units.
pub fn predicted_label(fit: &Fit, units: Units) -> String {
    match fit.predictor.response.inverse(units) {
        Some(inverse) => inverse.label,
        None if units == Units::Link => fit.link_label().replacen("the ", "", 1),
        None => fit.prediction_label(),
    }
}
