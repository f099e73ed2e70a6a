//! With `lag` and the like no row can be made up, so the main effects' own columns are explained.

use super::contrast::Effect;
use super::sentence::{Account, Change, Omission, Sentence};
use crate::formula::{Encoder, Recipe, Term};
use crate::model::Coefficients;
use crate::numeric::Matrix;

pub fn explain_columns(recipe: &Recipe, coefficients: &Coefficients, level: f64) -> Account {
    let mut account = Account::default();
    for (term, slots) in recipe.formula.terms.iter().zip(&recipe.term_slots) {
        let subject = recipe.formula.term_label(term);
        if !is_plain_main_effect(recipe, term) {
            account.omissions.push(Omission::Term(subject));
            continue;
        }
        // Each row raises one of the term's columns by 1, and holds all the others.
        let is_raised = |row: usize, slot: usize| f64::from(slot == slots.start + row);
        let gradients = Matrix::from_fn(slots.len(), coefficients.slots(), is_raised);
        let quantities = coefficients.delta(&coefficients.combinations(&gradients), &gradients);
        for (slot, quantity) in slots.clone().zip(&quantities) {
            account.sentences.push(Sentence {
                subject: subject.clone(),
                condition: None,
                change: unit_change(recipe, term[0], slot),
                effect: Effect::of(quantity, level),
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
