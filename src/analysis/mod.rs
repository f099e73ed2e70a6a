//! Questions to tables and to models.

pub mod allocate;
pub mod anova;
pub mod check;
pub mod collinearity;
pub mod compare;
pub mod equation;
pub mod explain;
pub mod hypothesis;
pub mod influence;
pub mod overview;
pub mod predict;
pub mod score;
pub mod typical;

use crate::error::Result;
use crate::estimators::ols::OlsFit;
use crate::model::Model;

/// The least-squares view of a model, for a command that has no meaning without one.
pub fn least_squares_view<'a>(model: &'a dyn Model, command: &str) -> Result<&'a OlsFit> {
    model.find().ok_or_else(|| not_applicable(model, command))
}

pub fn not_applicable(model: &dyn Model, command: &str) -> crate::error::Error {
    let has_errors = model
        .coefficients()
        .is_some_and(|coefficients| coefficients.uncertainty.is_some());
    let applicable = [
        ("anova", model.family() != crate::model::Family::Gaussian),
        ("test", has_errors),
        ("equation", model.coefficients().is_some()),
    ];
    let others: String = applicable
        .iter()
        .filter(|(_, applies)| *applies)
        .map(|(name, _)| format!("{name}, "))
        .collect();
    error!("{command} does not apply to a {} model", model.training().spec.estimator.name();
        "these do: {others}summary, predict, score, cv, compare, explain, allocate and plot; ols(m) fits its formula by least squares")
}

/// Why two models' fits cannot be set against each other, if they cannot.
pub fn mismatch(a: &dyn Model, b: &dyn Model) -> Option<String> {
    let (first, second) = (a.training(), b.training());
    let weights = |model: &dyn Model| model.find::<OlsFit>().and_then(|fit| fit.weights.clone());
    let other_rows =
        first.rows.table.is(&second.rows.table) && !first.rows.ids().eq(second.rows.ids());
    if first.rows.len() != second.rows.len() {
        Some(format!(
            "were fitted on different rows ({} and {})",
            first.rows.len(),
            second.rows.len()
        ))
    } else if first.response_label() != second.response_label()
        && first.response.values() != second.response.values()
    {
        Some(format!(
            "have different responses ({} and {})",
            first.response_label(),
            second.response_label()
        ))
    } else if other_rows || first.response.values() != second.response.values() {
        Some("were fitted on different rows".into())
    } else if a.family() != b.family() {
        Some("measure their fit in different ways".into())
    } else {
        (weights(a) != weights(b)).then(|| "give the rows different weights".into())
    }
}
