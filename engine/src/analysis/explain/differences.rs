//! Differences in differences: the product of two variables whose own effects are both absorbed.

use super::by_column::{coefficients_in, unit_changes};
use super::change::Change;
use super::origin::factor_name;
use super::sentence::{Effect, Sentence};
use crate::context::Context;
use crate::error::Result;
use crate::model::Fit;

/// An event study with more periods is better drawn than told.
const MOST_SENTENCES: usize = 12;

pub fn explain_differences(fit: &Fit, context: &Context) -> Result<Vec<Sentence>> {
    let (recipe, formula) = (fit.recipe(), fit.formula());
    let mut sentences = Vec::new();
    for (term, slots) in formula.terms.iter().zip(&recipe.term_slots) {
        let (&[first, second], Some(coefficients)) = (&term[..], fit.coefficients()) else {
            continue;
        };
        if !recipe.is_absorbed_margin(first) || !recipe.is_absorbed_margin(second) {
            continue;
        }
        let inputs = fit.inputs(context)?;
        let [firsts, seconds] = [first, second]
            .map(|it| unit_changes(recipe, it, factor_name(&formula.variables[it]), inputs));
        let count = firsts.len() * seconds.len();
        if count > MOST_SENTENCES.min(slots.len()) {
            continue;
        }
        // The term's margins come before its products, in which the first variable varies fastest.
        let quantities = coefficients_in(coefficients, slots.end - count..slots.end);
        for (index, quantity) in quantities.into_iter().enumerate() {
            let both = [
                &firsts[index % firsts.len()],
                &seconds[index / firsts.len()],
            ];
            let change = Change::Both(Box::new(both.map(Change::clone)));
            sentences.push(Sentence {
                subject: formula.term_label(term),
                setting: None,
                effect: Effect { change, quantity },
                average: None,
            });
        }
    }
    Ok(sentences)
}
