//! What type 3 needs. It tests a term beside the interactions that contain it, which has one meaning
//! only once every factor's effects sum to zero.

use super::table::{AnovaRow, Untested, containing};
use crate::context::Context;
use crate::error::Result;
use crate::formula::Shape;
use crate::model::{Fit, Purpose};
use crate::words::listed;
use std::collections::BTreeSet;
use std::sync::Arc;

/// The table of type 3, from the rows that `rows_of` gives for the model in the coding that it needs.
pub fn rows_by(
    fit: &Fit,
    rows_of: impl Fn(&Fit) -> Result<Vec<AnovaRow>>,
    context: &Context,
) -> Result<Vec<AnovaRow>> {
    let recoded = summing_to_zero(fit, context)?;
    let mut rows = rows_of(&recoded)?;
    withhold_undetermined(&mut rows, &recoded);
    Ok(rows)
}

/// The same model, with each factor of an interaction coded to sum to zero.
fn summing_to_zero(fit: &Fit, context: &Context) -> Result<Fit> {
    let sample = fit.any_sample()?;
    let mut formula = (*sample.formula).clone();
    let interactions = sample.formula.terms.iter().filter(|term| term.len() > 1);
    let mut has_changed = false;
    for &variable in interactions.flatten() {
        if fit.recipe().levels(variable).is_some() {
            formula.variables[variable].shape = Shape::Factor {
                baseline: None,
                sum_to_zero: true,
            };
            has_changed = true;
        }
    }
    if !has_changed {
        return Ok(fit.clone());
    }
    let sample = sample.with_formula(formula, context)?;
    fit.spec.fit_sample(Purpose::Inference, sample, context)
}

/// With the term's coefficients held at zero.
pub fn without_term(fit: &Fit, term: usize, context: &Context) -> Result<Fit> {
    let mut sample = fit.sample()?.clone();
    sample.recipe = Arc::new(fit.recipe().without_columns_of(term)?);
    fit.spec.fit_sample(Purpose::Prediction, sample, context)
}

/// A term that has lost columns to an interaction would be tested on only some of its levels.
fn withhold_undetermined(rows: &mut [AnovaRow], fit: &Fit) {
    for (term, (row, slots)) in rows.iter_mut().zip(&fit.recipe().term_slots).enumerate() {
        if row.df < slots.len() as f64 && !containing(fit.formula(), term).is_empty() {
            *row = AnovaRow {
                untested: Some(Untested::EmptyCell),
                ..AnovaRow::blank(&row.label)
            };
        }
    }
}

/// A number has no levels to average over, so the terms that it multiplies are tested at its zero.
pub fn origin_note(fit: &Fit) -> Option<String> {
    let formula = fit.formula();
    let mut numbers = BTreeSet::new();
    for (term, own) in formula.terms.iter().enumerate() {
        let interactions = containing(formula, term).into_iter();
        let partners = interactions.flat_map(|other| &formula.terms[other]);
        numbers.extend(
            partners.filter(|&&it| !own.contains(&it) && fit.recipe().levels(it).is_none()),
        );
    }
    let labels = listed(
        numbers
            .iter()
            .map(|&&it: &&usize| &formula.variables[it].label),
    );
    (!numbers.is_empty()).then(|| {
        format!(
            "A term that interacts with a number is tested where that number is 0: {labels}. If 0 \
             is not typical, centre the number or use type=2."
        )
    })
}
