//! A model's coefficients, with what is known of their uncertainty.

use crate::model::Model;

/// Every list is by slot.
pub struct CoefficientTable {
    pub estimates: Vec<f64>,
    pub inference: Option<CoefficientInference>,
}

pub struct CoefficientInference {
    pub se: Vec<f64>,
    pub p: Vec<f64>,
    /// The confidence level of `lower` and `upper`.
    pub level: f64,
    pub lower: Vec<f64>,
    pub upper: Vec<f64>,
}

impl CoefficientTable {
    /// `None` for a model without coefficients.
    pub fn of(model: &dyn Model) -> Option<Self> {
        Some(Self {
            estimates: model.coefficients()?.estimates.clone(),
            inference: CoefficientInference::of(model),
        })
    }
}

impl CoefficientInference {
    fn of(model: &dyn Model) -> Option<Self> {
        let coefficients = model.coefficients()?;
        let level = coefficients.uncertainty.as_ref()?.level;
        let mut columns: foldhash::HashMap<_, _> = coefficients.columns().into_iter().collect();
        Some(Self {
            se: columns.remove("se")?,
            p: columns.remove("p")?,
            level,
            lower: columns.remove("lower")?,
            upper: columns.remove("upper")?,
        })
    }
}
