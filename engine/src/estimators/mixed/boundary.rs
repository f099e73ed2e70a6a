//! An optimum on the boundary in plain words, and the simpler model to try.

use super::variances::FittedTerm;
use crate::formula::RandomTerm;
use crate::model::{Spec, Weights};
use crate::numeric::mixed::Boundary;

/// None for an optimum inside the boundary.
pub fn notes(terms: &[FittedTerm], spec: &Spec, is_reml: bool) -> Vec<String> {
    let mut sentences = Vec::new();
    for fitted in terms {
        let boundaries = fitted.estimate.boundaries.iter();
        sentences.extend(boundaries.map(|boundary| described(boundary, fitted)));
    }
    if sentences.is_empty() {
        return Vec::new();
    }
    let meaning = "Such a fit is on the boundary (singular), as often happens with few groups or \
        small ones, and a simpler model may do as well.";
    vec![
        format!("{} {meaning}", sentences.join(" ")),
        format!("Try: {}", simpler_statement(terms, spec, is_reml)),
    ]
}

fn described(boundary: &Boundary, fitted: &FittedTerm) -> String {
    let group = fitted.term.group();
    let name = |effect: usize| match &fitted.term.labels()[effect] {
        _ if effect == 0 && fitted.term.typed.effects.intercept => "the intercept".to_owned(),
        label => format!("the effect of {label}"),
    };
    match *boundary {
        Boundary::ZeroVariance(effect) => format!(
            "The variance of {} among the levels of {group} is estimated at zero: they differ in \
             it no more than chance would have them.",
            name(effect)
        ),
        Boundary::PerfectCorrelation(a, b) => format!(
            "Among the levels of {group}, the correlation of {} with {} is estimated at {:.0}: the \
             data cannot tell the two apart.",
            name(a),
            name(b),
            fitted.correlation(a, b)
        ),
        Boundary::Singular => format!(
            "Among the levels of {group}, one effect is estimated as an exact combination of the \
             others: the data cannot tell them all apart."
        ),
    }
}

/// Without the effects that do not vary, or else without its correlations. `None` if nothing is left.
fn simplified(fitted: &FittedTerm) -> Option<RandomTerm> {
    let mut simpler = fitted.term.typed.clone();
    if fitted.estimate.boundaries.is_empty() {
        return Some(simpler);
    }
    let recipe = &fitted.term.recipe;
    let first_slot = recipe.coefficient_slots().start;
    let varies = |slot: usize| {
        let effect = slot - first_slot;
        fitted.estimate.covariance[(effect, effect)] > 0.0
    };
    if recipe.coefficient_slots().all(varies) {
        simpler.is_correlated = false;
        return Some(simpler);
    }
    let mut kept: Vec<usize> = (0..recipe.term_slots.len()).collect();
    kept.retain(|&term| recipe.term_slots[term].clone().all(varies));
    simpler.effects = simpler.effects.with_terms(&kept);
    simpler.is_correlated |= kept.is_empty();
    if simpler.effects.intercept && !varies(0) {
        // With no intercept, a factor would only gain a column in its place.
        let variables = recipe.formula.variables.len();
        if (0..variables).any(|variable| recipe.levels(variable).is_some()) {
            simpler.effects = simpler.effects.with_terms(&[]);
            return Some(simpler);
        }
        simpler.effects.intercept = false;
    }
    (simpler.effects.intercept || !kept.is_empty()).then_some(simpler)
}

fn simpler_statement(terms: &[FittedTerm], spec: &Spec, is_reml: bool) -> String {
    let mut formula = (*spec.formula).clone();
    formula.parts.random = terms.iter().filter_map(simplified).collect();
    formula.respell();
    let is_mixed = !formula.parts.random.is_empty();
    let command = if is_mixed { "mixed" } else { "ols" };
    let mut statement = format!("{command} {}", formula.text);
    if let Some(Weights::Given(weights)) = &spec.roles.weights {
        statement += &format!(", weights={}", weights.typed);
    }
    if let Some(freq) = &spec.roles.freq {
        statement += &format!(", freq={}", freq.typed);
    }
    if is_mixed && !is_reml {
        statement += ", reml=false";
    }
    statement
}
