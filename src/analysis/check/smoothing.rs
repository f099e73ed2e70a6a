//! The offer of `s(x)` for a curve, beside a remedy of fixed shape that fits as well.

use super::axes::Axis;
use super::mending::{Mending, ReadFormula, fit_formula, fits_smooths_quickly, replacing};
use super::probes::Place;
use super::residuals::{Residuals, if_possible};
use crate::error::Result;
use crate::formula::Formula;

/// The model's formula with a smooth of each predictor that curves; `None` if the mending has
/// smooths already, or they cannot be fitted.
pub fn smoothed(
    model: &Residuals,
    mending: &Mending,
    read: &mut ReadFormula,
) -> Result<Option<Formula>> {
    let formula = &model.fit.spec.formula;
    let is_curved = |axis: &&Axis| {
        let is_own = |place: &Place| matches!(place, Place::Along(source) if source.label() == axis.source.label());
        mending.places.iter().any(is_own)
    };
    let smooth = |axis: &Axis| format!("s({})", axis.source.label());
    let curved = model.predictors.iter().filter(is_curved);
    let mut edits: Vec<String> = curved
        .map(|axis| replacing(formula, axis.source.variables(), &smooth(axis)))
        .collect();
    if formula.terms.iter().any(|term| term.len() > 1) {
        // Two edits of one product would undo each other.
        edits.truncate(1);
    }
    if edits.is_empty() || formula.has_smooths() || mending.formula.has_smooths() {
        return Ok(None);
    }
    let changed = read(&format!("~ .{}", edits.concat()), formula);
    match if_possible(changed, model.context)? {
        Some(changed) if fits_smooths_quickly(model) => {
            Ok(fit_formula(model, changed.clone())?.map(|_| changed))
        }
        untried => Ok(untried),
    }
}
