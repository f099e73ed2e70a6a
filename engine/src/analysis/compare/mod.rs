//! Models side by side, and ranked by their errors on the same held-out rows.

mod by_folds;
mod by_test_rows;
mod comparison;
mod facts;
mod figures;
mod labels;
mod measures;
mod notes;
mod ranking;
mod ratios;
mod selection;
mod share;
mod shared_folds;
mod terms;

pub use comparison::Layout;
pub use labels::Labels;
pub use measures::field;
pub use selection::{Choice, Selection, Vocabulary};

use crate::context::Context;
use crate::error::Result;
use crate::model::{Family, Fit, Spec, Value, Weights};
use crate::resample::FoldPlan;
use crate::table::Table;
use comparison::Comparison;
use std::sync::Arc;

/// A model, with its name if it has one.
pub type NamedModel = (Option<String>, Arc<Fit>);

pub fn side_by_side(entries: &[NamedModel], layout: &Layout, context: &Context) -> Result<Value> {
    let mut names = Vec::new();
    for ((name, _), number) in entries.iter().zip(1..) {
        names.push(name.clone().unwrap_or_else(|| format!("({number})")));
    }
    Comparison::of(&names, &fits(entries), layout, context)?.into_value()
}

pub fn ranked_by_folds(
    entries: &[NamedModel],
    plan: &FoldPlan,
    context: &Context,
) -> Result<Value> {
    by_folds::rank(names_or_calls(entries), &fits(entries), plan, context)?.into_value()
}

pub fn ranked_on_test_rows(
    entries: &[NamedModel],
    table: &Table,
    context: &Context,
) -> Result<Value> {
    by_test_rows::rank(names_or_calls(entries), &fits(entries), table, context)?.into_value()
}

fn fits(entries: &[NamedModel]) -> Vec<&Fit> {
    entries.iter().map(|(_, fit)| &**fit).collect()
}

fn names_or_calls(entries: &[NamedModel]) -> Vec<String> {
    let name = |(name, fit): &NamedModel| name.clone().unwrap_or_else(|| call(fit.procedure()));
    entries.iter().map(name).collect()
}

/// "ols(y ~ x, weights=w, freq=f)": with what tells models of one formula apart.
fn call(spec: &Spec) -> String {
    let mut text = spec.formula.text.clone();
    if spec.family() != Family::GAUSSIAN && !["logit", "poisson"].contains(&spec.name()) {
        text += &format!(", {}", spec.family().options());
    }
    if let Some(trials) = &spec.roles.trials {
        text += &format!(", trials={}", trials.typed);
    }
    match &spec.roles.weights {
        Some(Weights::Given(weights)) => text += &format!(", weights={}", weights.typed),
        Some(Weights::Estimated(variance)) => text += &format!(", variance={}", variance.text),
        None => {}
    }
    if let Some(freq) = &spec.roles.freq {
        text += &format!(", freq={}", freq.typed);
    }
    spec.call(&text)
}
