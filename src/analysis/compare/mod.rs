//! Models side by side, and ranked on the same folds.

mod comparison;
mod label;
mod ranking;
mod shared_folds;

pub use comparison::{Comparison, Estimate, FitMeasure, MeasureRow, TermRow};
pub use ranking::{RankedModel, Ranking};

use crate::context::Context;
use crate::error::Result;
use crate::model::{Fit, Value};
use crate::resample::FoldPlan;
use label::formula_and_weights;
use std::sync::Arc;

/// A model, with the name of its variable if it has one.
pub type NamedModel = (Option<String>, Arc<Fit>);

pub fn side_by_side(entries: &[NamedModel], context: &Context) -> Result<Value> {
    let mut names = Vec::new();
    let mut models = Vec::new();
    for ((name, fit), number) in entries.iter().zip(1..) {
        names.push(name.clone().unwrap_or_else(|| format!("({number})")));
        models.push(&**fit);
    }
    Comparison::of(&models, context)?.into_value(&names, &models)
}

pub fn ranked(entries: &[NamedModel], plan: &FoldPlan, context: &Context) -> Result<Value> {
    let mut names = Vec::new();
    let mut models = Vec::new();
    for (name, fit) in entries {
        let spec = fit.procedure();
        let call = || spec.call(&formula_and_weights(&spec.formula.text, spec));
        names.push(name.clone().unwrap_or_else(call));
        models.push(&**fit);
    }
    Ranking::of(names, &models, plan, context)?.into_value()
}
