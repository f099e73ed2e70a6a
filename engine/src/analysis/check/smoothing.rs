//! The offer of `s(x)` for a curve, beside a remedy of fixed shape that fits as well.

use super::axes::{Axis, Source};
use super::mending::{
    MOST_PREDICTORS, Mending, ReadFormula, best_fit, fits_smooths_quickly, replacing,
};
use super::probes::Place;
use super::residuals::{Residuals, if_possible};
use crate::error::Result;
use crate::formula::Formula;

/// The model's formula with a smooth of each predictor that curves; `None` if the mending has
/// smooths already, or if they fit no better than the model.
pub fn smoothed(
    model: &Residuals,
    mending: &Mending,
    read: &mut ReadFormula,
) -> Result<Option<Formula>> {
    let formula = &model.fit.spec.formula;
    let mut edits = String::new();
    for axis in curved(model, &mending.places) {
        let smooth = format!("s({})", axis.source.label());
        edits += &replacing(formula, axis.source.variables(), &smooth);
        if formula.terms.iter().any(|term| term.len() > 1) {
            // Two edits of one product would undo each other.
            break;
        }
    }
    if edits.is_empty() || formula.has_smooths() || mending.formula.has_smooths() {
        return Ok(None);
    }
    if !formula.parts.absorbed.is_empty() {
        return Ok(None);
    }
    let change = format!("~ .{edits}");
    if !fits_smooths_quickly(model) {
        return if_possible(read(&change, formula), model.context);
    }
    let fit = best_fit(model, &[change], read)?;
    Ok(fit.map(|fit| Formula::clone(&fit.spec.formula)))
}

/// The numeric predictors that are named, or for a curve along the fit the strongest.
fn curved<'a>(model: &'a Residuals, places: &[Place]) -> Vec<&'a Axis> {
    let is_named = |axis: &&Axis| {
        let label = axis.source.label();
        let is_own = |place: &Place| matches!(place, Place::Along(it) if it.label() == label);
        places.iter().any(is_own)
    };
    let mut axes = match places.first() {
        Some(Place::Along(Source::Fit)) => model.strongest(MOST_PREDICTORS),
        _ => model.predictors.iter().filter(is_named).collect(),
    };
    axes.retain(|axis| axis.numbers().is_some());
    axes
}
