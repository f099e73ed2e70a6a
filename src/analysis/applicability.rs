//! Whether a question can be put to a model, or to a pair of them.

use crate::error::{Error, Result};
use crate::estimators::ols::OlsFit;
use crate::model::{Family, Model};

/// The least-squares view of a model, for a command that has no meaning without one.
pub fn least_squares_view<'a>(model: &'a dyn Model, command: &str) -> Result<&'a OlsFit> {
    model.find().ok_or_else(|| not_applicable(model, command))
}

/// The refusal of `command`, with a hint of those that do apply.
pub fn not_applicable(model: &dyn Model, command: &str) -> Error {
    let mut others = String::new();
    if model.family() != Family::Gaussian {
        others += "anova, ";
    }
    if let Some(coefficients) = model.coefficients() {
        if coefficients.uncertainty.is_some() {
            others += "test, ";
        }
        others += "equation, ";
    }
    let estimator = model.training().spec.estimator.name();
    error!("{command} does not apply to a {estimator} model";
        "these do: {others}summary, predict, score, cv, compare, explain, allocate and plot; \
         ols(m) fits its formula by least squares")
}

/// Why two models' fits cannot be set against each other, if they cannot. It follows "the models".
pub fn mismatch(a: &dyn Model, b: &dyn Model) -> Option<String> {
    let first = a.training();
    let second = b.training();
    if first.rows.len() != second.rows.len() {
        return Some(format!(
            "were fitted on different rows ({} and {})",
            first.rows.len(),
            second.rows.len()
        ));
    }
    let responses_differ = first.response.values() != second.response.values();
    if responses_differ && first.response_label() != second.response_label() {
        return Some(format!(
            "have different responses ({} and {})",
            first.response_label(),
            second.response_label()
        ));
    }
    let rows_differ =
        first.rows.table.is(&second.rows.table) && !first.rows.ids().eq(second.rows.ids());
    if rows_differ || responses_differ {
        Some("were fitted on different rows".into())
    } else if a.family() != b.family() {
        Some("measure their fit in different ways".into())
    } else if weights(a) != weights(b) {
        Some("give the rows different weights".into())
    } else {
        None
    }
}

fn weights(model: &dyn Model) -> Option<&[f64]> {
    model.find::<OlsFit>()?.weights.as_deref()
}
