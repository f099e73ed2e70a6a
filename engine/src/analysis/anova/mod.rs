//! Analysis of variance and of deviance: a model's terms, or nested models.

mod beside_levels;
mod deviance;
mod directions;
mod likelihood_ratio;
mod nested;
mod nesting;
mod partial;
mod submodels;
mod table;
mod terms;
mod wald;
mod wald_table;

pub use nested::test_nested;
pub use nesting::sendables;
pub use table::{AnovaRow, AnovaTable, Subject, Sums, Untested, Variation};
pub use terms::test_terms;

use crate::context::Context;
use crate::error::Result;
use crate::model::{Fit, Value};
use std::sync::Arc;

pub fn of_terms(fit: &Fit, sums: Sums, context: &Context) -> Result<Value> {
    if fit.is_mixed() || fit.formula().parts.instruments.is_some() {
        return wald_table::test_terms(fit, sums, context)?.into_value();
    }
    test_terms(fit, sums, context)?.into_value()
}

pub fn of_models(models: Vec<Arc<Fit>>, context: &Context) -> Result<Value> {
    if models.iter().any(|fit| fit.is_mixed()) {
        return likelihood_ratio::test_models(models, context);
    }
    test_nested(models, context)?.into_value()
}
