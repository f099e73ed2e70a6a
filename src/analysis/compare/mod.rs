//! Models side by side, and ranked on the same folds.

mod comparison;
mod ranking;

pub use comparison::{Comparison, Estimate, FitMeasure, MeasureRow, TermRow};
pub use ranking::{RankedModel, Ranking};

use crate::error::Result;
use crate::model::{Model, Value};
use crate::resample::FoldPlan;
use std::sync::Arc;

/// A model, with the name of its variable if it has one.
pub type NamedModel = (Option<String>, Arc<dyn Model>);

pub fn side_by_side(entries: &[NamedModel]) -> Result<Value> {
    let mut names = Vec::new();
    let mut models = Vec::new();
    for ((name, model), number) in entries.iter().zip(1..) {
        names.push(name.clone().unwrap_or_else(|| format!("({number})")));
        models.push(&**model);
    }
    Comparison::of(&models)?.into_value(&names, &models)
}

pub fn ranked(entries: &[NamedModel], plan: &FoldPlan) -> Result<Value> {
    let mut names = Vec::new();
    let mut models = Vec::new();
    for (name, model) in entries {
        let spec = model.spec();
        let call = || format!("{}({})", spec.estimator.name(), spec.formula.text);
        names.push(name.clone().unwrap_or_else(call));
        models.push(model.clone());
    }
    Ranking::of(names, models, plan)?.into_value()
}
