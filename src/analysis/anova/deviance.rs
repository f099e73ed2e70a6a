//! What a likelihood-ratio test needs of a model.

use crate::error::Result;
use crate::estimators::glm::GlmFit;
use crate::model::Model;
use crate::numeric::distributions::chi_square_tail;

pub fn rank(model: &dyn Model) -> f64 {
    model.parameters().unwrap_or(0.0)
}

pub fn deviance(model: &dyn Model) -> Result<f64> {
    let family = model.family();
    let response = model.training().response.values();
    let by_row = response.iter().zip(model.fitted()?);
    Ok(by_row.map(|(&y, &fit)| family.deviance(y, fit)).sum())
}

/// The p-value of a fall in deviance, at the dispersion of `model`.
pub fn deviance_test(model: &dyn Model, fall: f64, df: f64) -> f64 {
    let dispersion = model.find().map_or(1.0, GlmFit::assumed_dispersion);
    chi_square_tail(fall / dispersion, df)
}
