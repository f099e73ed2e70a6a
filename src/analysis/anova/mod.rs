//! Analysis of variance and of deviance: a model's terms, or nested models.

mod deviance;
mod directions;
mod mixed;
mod nested;
mod partial;
mod table;
mod terms;
mod wald;

pub use nested::test_nested;
pub use table::{AnovaRow, AnovaTable, Subject, Sums, Untested, Variation};
pub use terms::test_terms;

use crate::context::Context;
use crate::error::Result;
use crate::model::{Fit, Value};
use std::sync::Arc;

pub fn of_terms(fit: &Fit, sums: Sums, context: &Context) -> Result<Value> {
    if fit.is_mixed() {
        return mixed::test_terms(fit, sums, context)?.into_value();
    }
    test_terms(fit, sums, context)?.into_value()
}

pub fn of_models(models: Vec<Arc<Fit>>, context: &Context) -> Result<Value> {
    test_nested(models, context)?.into_value()
}
