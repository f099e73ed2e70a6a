//! Analysis of variance and of deviance: a model's terms, or nested models.

mod deviance;
mod nested;
mod table;
mod terms;

pub use nested::test_nested;
pub use table::{AnovaRow, AnovaTable, Subject, Sums, Variation};
pub use terms::test_terms;

use crate::error::Result;
use crate::model::{Model, Value};
use std::sync::Arc;

pub fn of_terms(model: &dyn Model, sums: Sums) -> Result<Value> {
    test_terms(model, sums)?.into_value()
}

pub fn of_models(models: Vec<Arc<dyn Model>>) -> Result<Value> {
    test_nested(models)?.into_value()
}
