//! The predictors that a figure of a fit runs along, and the words for the rest.

use crate::analysis::typical::{Typical, spell};
use crate::error::Result;
use crate::model::{Fit, InputSummary, Link, Units};
use crate::table::{Rows, Vector};

/// The response of some rows. `None` on a link's scale, where none is observed.
pub fn observed(fit: &Fit, rows: &Rows, units: Units) -> Result<Option<Vector>> {
    let response = &fit.predictor.response;
    let values = (units != Units::Link).then(|| response.observed(rows, units));
    values.transpose()
}

/// The values in the fitted rows of the predictor at this position among [`Typical::predictors`].
pub fn training_values(fit: &Fit, predictor: usize) -> Result<Vector> {
    fit.formula().predictor_columns()[predictor].per_row(&fit.sample()?.rows)
}

/// The named predictor, or else the first numeric one that is not `taken`.
pub fn numeric_predictor(
    typical: &Typical,
    name: Option<&str>,
    taken: Option<usize>,
) -> Result<usize> {
    let suits = |index: &usize| !typical.predictors[*index].is_categorical && Some(*index) != taken;
    let found = match name {
        Some(name) => Some(typical.position(name)?).filter(suits),
        None => (0..typical.predictors.len()).find(suits),
    };
    let Some(index) = found else {
        let needed = match taken {
            Some(_) => "two numeric predictors",
            None => "a numeric predictor",
        };
        refuse!("this figure needs {needed} to plot against"; "for factors, use kind=effect");
    };
    Ok(index)
}

/// The subject, and then where the predictors that are not `varied` are held.
pub fn title_with_others(subject: String, typical: &Typical, varied: &[usize]) -> String {
    match typical.describe_others(varied) {
        Some(others) => format!("{subject}, at {others}"),
        None => subject,
    }
}

/// Says so if a curve or a surface runs past the values that the model saw.
pub fn extrapolation_note(predictor: &InputSummary, (from, to): (f64, f64)) -> Option<String> {
    let (low, high) = predictor.range();
    let [least, most] = [low, high].map(|value| spell(predictor, value));
    let name = &predictor.name;
    (from < low || to > high).then(|| format!("Extrapolated: {name} ran from {least} to {most}."))
}

/// What undoing a transform of the response makes of the predictions, if one is undone.
pub fn inverse_note(fit: &Fit, units: Units) -> Option<String> {
    let inverse = fit.predictor.response.inverse(units)?;
    Some(fit.inverse_note(&inverse))
}

/// Says so if an interval about a mean, given as `[mean, lower, upper]`, holds values that no mean
/// can have.
pub fn impossible_note(fit: &Fit, means: &[[f64; 3]]) -> Option<&'static str> {
    let is_below = means.iter().any(|&[_, lower, _]| lower < 0.0);
    let is_above = means.iter().any(|&[_, _, upper]| upper > 1.0);
    if fit.predicts_probability() && (is_below || is_above) {
        Some("An interval passes 0 or 1, so it is only a rough guide there.")
    } else if fit.family().link == Link::Log && is_below {
        Some("An interval passes 0, so it is only a rough guide there.")
    } else {
        None
    }
}
