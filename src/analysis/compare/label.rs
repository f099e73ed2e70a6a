//! What tells models of one formula apart.

use crate::model::{Spec, Weights};

/// "y ~ x, weights=w, freq=f".
pub fn formula_and_weights(formula: &str, spec: &Spec) -> String {
    let mut text = formula.to_owned();
    match &spec.roles.weights {
        Some(Weights::Given(weights)) => text += &format!(", weights={}", weights.typed),
        Some(Weights::Estimated(variance)) => text += &format!(", variance={}", variance.text),
        None => {}
    }
    if let Some(freq) = &spec.roles.freq {
        text += &format!(", freq={}", freq.typed);
    }
    text
}
