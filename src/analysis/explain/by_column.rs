//! With `lag` and the like no row can be made up, so the main effects' own columns are explained.

use super::contrast::Effect;
use super::sentence::{Account, Change, Omission, Sentence};
use crate::formula::{Encoder, Recipe, Term};
use crate::model::{Coefficients, Uncertainty};

pub fn explain_columns(recipe: &Recipe, coefficients: &Coefficients) -> Account {
    let errors = coefficients.standard_errors();
    let uncertainty = coefficients.uncertainty.as_ref();
    let critical = uncertainty.map_or(f64::NAN, Uncertainty::critical);
    let mut account = Account::default();
    for (term, slots) in recipe.formula.terms.iter().zip(&recipe.term_slots) {
        let subject = recipe.formula.term_label(term);
        if !is_plain_main_effect(recipe, term) {
            account.omissions.push(Omission::Term(subject));
            continue;
        }
        for slot in slots.clone() {
            let se = errors.as_ref().map_or(f64::NAN, |errors| errors[slot]);
            account.sentences.push(Sentence {
                subject: subject.clone(),
                condition: None,
                change: unit_change(recipe, term[0], slot),
                effect: Effect {
                    estimate: coefficients.estimates[slot],
                    margin: critical * se,
                },
            });
        }
    }
    account
}

/// Whether each of the term's columns can change while all the others stay.
fn is_plain_main_effect(recipe: &Recipe, term: &Term) -> bool {
    let [variable] = term[..] else {
        return false;
    };
    let mut terms = recipe.formula.terms.iter();
    let is_shared = terms.any(|other| other != term && other.contains(&variable));
    !is_shared && !matches!(recipe.encoders[variable], Encoder::Basis(_))
}

/// What it means for a column to rise by 1.
fn unit_change(recipe: &Recipe, variable: usize, slot: usize) -> Change {
    let label = recipe.labels[slot].clone();
    if recipe.levels(variable).is_some() {
        Change::Instead {
            case: label,
            other: "the baseline".into(),
        }
    } else {
        Change::Step {
            size: 1.0,
            name: label,
            is_date: false,
        }
    }
}
