//! The bootstrap of a model's coefficients. A draw is the model's own rows with other frequencies.

use super::draws::{Draws, Settings};
use super::result::Bootstrap;
use crate::context::Context;
use crate::error::Result;
use crate::formula::{Formula, Shape, Variable};
use crate::model::{Coefficients, Fit, NotEstimable, Purpose};
use crate::numeric::columns::places_among;
use crate::resample::{Population, outermost};
use crate::words::listed;
use foldhash::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

const SERIES_HINT: &str = "use the model's own errors with se=hac; or, for many series, give their \
                           name as cluster=";

/// Refuses a model of a time series, unless whole clusters are drawn.
pub fn require_independent_rows(fit: &Fit, population: &Population) -> Result<()> {
    if population.clusters.is_some() {
        return Ok(());
    }
    let procedure = fit.procedure();
    if let Some(variable) = procedure.structure().ordered_variable() {
        refuse!("{} goes by the rows' order, as in a time series, and the bootstrap takes the rows \
            to be independent", variable.typed; "{SERIES_HINT}");
    }
    if procedure.uses_order() {
        refuse!("se=hac and rolling folds are for a time series, and the bootstrap takes the rows \
            to be independent"; "{SERIES_HINT}");
    }
    Ok(())
}

/// A model that is fitted on a part of a draw learns its levels from that part alone, and would
/// measure them from another baseline if its own was not drawn.
pub fn require_same_baselines(originals: &[Arc<Fit>], drawn: &[Arc<Fit>]) -> Result<()> {
    let known: Vec<_> = originals.iter().flat_map(|fit| baselines(fit)).collect();
    for (factor, baseline) in drawn.iter().flat_map(|fit| baselines(fit)) {
        if known.iter().any(|it| it.0 == factor) && !known.contains(&(factor, baseline)) {
            refuse!("the baseline of {factor} was not drawn"; "make a common level the baseline");
        }
    }
    Ok(())
}

/// Each factor as it was typed, with its baseline.
fn baselines(fit: &Fit) -> impl Iterator<Item = (&str, &str)> {
    let variables = fit.formula().variables.iter().enumerate();
    variables.filter_map(|(index, variable)| {
        let levels = fit.recipe().levels(index)?;
        Some((&variable.typed[..], &levels.names[levels.baseline][..]))
    })
}

/// Each term that is too long to list, with its places among these slots.
fn long_terms(fit: &Fit, slots: &[usize]) -> Vec<(String, Range<usize>)> {
    let mut long = Vec::new();
    for (term, label) in fit.formula().term_labels().into_iter().enumerate() {
        let rows = places_among(slots, &fit.recipe().term_slots[term]);
        if !rows.is_empty() && fit.is_too_long_to_list(term) {
            long.push((label, rows));
        }
    }
    long
}

pub fn of_model(
    fit: &Fit,
    population: &Population,
    settings: Settings,
    context: &Context,
) -> Result<Bootstrap> {
    require_independent_rows(fit, population)?;
    let original = Original::new(fit)?;
    let slots = shown_slots(fit);
    let procedure = fit.procedure();
    let draws = Draws::make(settings, slots.len(), context, |random| {
        let refit = procedure.fit_for(Purpose::Prediction, &population.draw(random), context)?;
        original.counterparts_in(&refit)
    })?;
    let coefficients = coefficients_of(fit)?;
    let dropped = fit.spec.roles.note_on(&fit.statistics.dropped);
    Ok(Bootstrap {
        subject: procedure.call(&procedure.formula.text),
        labels: picked(&fit.recipe().labels, &slots),
        estimates: picked(&coefficients.estimates(), &slots),
        depends_on_aliased: picked(&coefficients.depends_on_aliased(), &slots),
        folded: long_terms(fit, &slots),
        draws,
        level: settings.level,
        notes: dropped.into_iter().chain(model_notes(fit)).collect(),
    })
}

/// Those that `coef` lists.
fn shown_slots(fit: &Fit) -> Vec<usize> {
    let listed = fit.recipe().listed_slots();
    let mut slots = fit.recipe().parametric_slots();
    slots.retain(|slot| listed.binary_search(slot).is_ok());
    slots
}

fn picked<T: Clone>(by_slot: &[T], slots: &[usize]) -> Vec<T> {
    slots.iter().map(|&slot| by_slot[slot].clone()).collect()
}

fn coefficients_of(fit: &Fit) -> Result<&Coefficients> {
    fit.coefficients().ok_or_else(|| {
        error!("a {} model has no coefficients to bootstrap", fit.spec.name();
            "bootstrap something that it gives, such as bootstrap effects(m)")
    })
}

/// Says what of the way to the model was repeated, unless that is just the fit.
fn search_note(fit: &Fit) -> Option<&'static str> {
    let has_chosen_setting = fit.details.curve().is_some();
    match (&fit.provenance.procedure, fit.provenance.is_selected) {
        (Some(_), true) => Some(
            "The whole search was repeated in each draw, and a term that a draw did not choose \
             counts as zero.",
        ),
        (Some(_), false) => Some("The whole search was repeated in each draw."),
        (None, true) => Some(
            "The terms were chosen on these rows, and the search was not repeated in each draw, \
             so the intervals are too narrow.",
        ),
        (None, false) => {
            has_chosen_setting.then_some("Cross-validation was repeated in each draw.")
        }
    }
}

/// What the intervals of anything made from this model do and do not allow for.
pub fn model_notes(fit: &Fit) -> impl Iterator<Item = String> {
    let may_be_biased = fit.details.inference().is_none() && fit.quantile_name().is_none();
    let bias = may_be_biased.then_some(
        "The intervals show how this model's estimates vary, and do not allow for their bias.",
    );
    let notes = search_note(fit).into_iter().chain(bias).map(str::to_owned);
    notes.chain(crossed_note(fit))
}

fn crossed_note(fit: &Fit) -> Option<String> {
    let crossed = outermost(&fit.sample().ok()?.random);
    let names = listed(crossed.iter().map(|it| &it.levels.grouping.label));
    (crossed.len() > 1).then(|| {
        format!(
            "{names} are crossed, and only one can be drawn, so the intervals leave out the \
             variation of the rest. The model's own allow for all."
        )
    })
}

/// The model whose coefficients are looked for in each draw's.
struct Original<'a> {
    fit: &'a Fit,
    /// Each coefficient's place in the result, by its label.
    places: HashMap<&'a str, usize>,
    aliased: HashSet<&'a str>,
}

impl<'a> Original<'a> {
    fn new(fit: &'a Fit) -> Result<Self> {
        let label = |slot: usize| fit.recipe().labels[slot].as_str();
        let slots = shown_slots(fit).into_iter();
        Ok(Self {
            fit,
            places: slots.map(label).zip(0..).collect(),
            aliased: coefficients_of(fit)?.aliased().map(label).collect(),
        })
    }

    /// Zero for a column that the draw's search did not choose.
    fn counterparts_in(&self, refit: &Fit) -> Result<Vec<f64>> {
        let labels = self.labels_of(refit)?;
        let estimates = self.comparable_estimates(coefficients_of(refit)?, &labels);
        let mut values = vec![0.0; shown_slots(self.fit).len()];
        for slot in refit.recipe().coefficient_slots() {
            if let Some(&place) = self.places.get(labels[slot].as_str()) {
                values[place] = estimates[slot];
            }
        }
        Ok(values)
    }

    /// Missing where a dependence that only the draw has gives a coefficient another meaning, as
    /// when the baseline was not drawn.
    fn comparable_estimates(&self, coefficients: &Coefficients, labels: &[String]) -> Vec<f64> {
        let mut estimates = coefficients.estimates();
        for direction in coefficients.null_space.with_cause(NotEstimable::Aliased) {
            if !self.aliased.contains(labels[direction.slot].as_str()) {
                for slot in direction.sources() {
                    estimates[slot] = f64::NAN;
                }
            }
        }
        estimates
    }

    /// The draw's labels. Polynomials of two degrees share their lower columns, which therefore get
    /// the original's labels.
    fn labels_of(&self, refit: &Fit) -> Result<Vec<String>> {
        let mut labels = refit.recipe().labels.clone();
        let is_raw = |variable: &Variable| variable.shape.as_poly().map(|poly| poly.raw);
        for variable in &refit.formula().variables {
            let Some(replaced) = self.replaced_by(variable, refit.formula()) else {
                continue;
            };
            if is_raw(variable) != is_raw(replaced) || is_raw(variable).is_none() {
                refuse!("the search chose {} in place of {}, so the coefficients have another \
                    meaning", variable.typed, replaced.typed;
                    "bootstrap effects(m), which keep theirs");
            }
            for label in &mut labels {
                *label = label.replace(&variable.label, &replaced.label);
            }
        }
        Ok(labels)
    }

    /// The original's variable that a search has turned into another basis of the same columns.
    fn replaced_by(&self, variable: &Variable, chosen: &Formula) -> Option<&Variable> {
        let original = self.fit.formula();
        if has(original, variable) {
            return None;
        }
        let offered = &self.fit.procedure().formula;
        let is_basis = |variable: &Variable| matches!(variable.shape, Shape::Basis(_));
        original.variables.iter().find(|own| {
            let are_separate_terms = has(offered, own) && has(offered, variable);
            !has(chosen, own)
                && !are_separate_terms
                && (is_basis(own) || is_basis(variable))
                && own.column_names() == variable.column_names()
        })
    }
}

fn has(formula: &Formula, variable: &Variable) -> bool {
    let mut variables = formula.variables.iter();
    variables.any(|own| own.typed == variable.typed)
}
