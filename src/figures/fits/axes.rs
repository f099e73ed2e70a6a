//! The predictors that a figure of a fit runs along, and the words for the rest.

use crate::analysis::typical::Typical;
use crate::error::Result;
use crate::model::{Fit, Units};
use crate::table::Vector;

/// The name of what is predicted, in the response's own units.
pub fn response_label(fit: &Fit) -> String {
    let response = &fit.predictor.response;
    match response.inverse(Units::Response) {
        Some(inverse) => inverse.label,
        None => fit.prediction_label(),
    }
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
        refuse!("this figure needs {needed} to plot against"; "for factors, use kind=coef");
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
