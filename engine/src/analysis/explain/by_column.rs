//! With `lag` and the like no row can be made up, so the main effects' own columns are explained.

use super::change::{Change, Step};
use super::sentence::{Account, Effect, Omission, Sentence};
use crate::expr::Node;
use crate::formula::{Encoder, Recipe, Term, Variable};
use crate::model::{Coefficients, InputSummary, Quantity};
use crate::numeric::Matrix;
use std::ops::Range;

pub fn explain_columns(
    recipe: &Recipe,
    coefficients: &Coefficients,
    inputs: &[InputSummary],
) -> Account {
    let mut account = Account::default();
    for (term, slots) in recipe.formula.terms.iter().zip(&recipe.term_slots) {
        let subject = recipe.formula.term_label(term);
        let changes = unit_changes(recipe, term[0], &subject, inputs);
        if !is_plain_main_effect(recipe, term) || changes.len() != slots.len() {
            account.omissions.push(Omission::Term(subject));
            continue;
        }
        let quantities = coefficients_in(coefficients, slots.clone());
        for (change, quantity) in changes.into_iter().zip(quantities) {
            account.sentences.push(Sentence {
                subject: subject.clone(),
                setting: None,
                effect: Effect { change, quantity },
                average: None,
            });
        }
    }
    account
}

/// Unlike a summary's, each is missing if it depends on which dependent column was left out.
pub fn coefficients_in(coefficients: &Coefficients, slots: Range<usize>) -> Vec<Quantity> {
    let is_own = |row: usize, slot: usize| f64::from(slot == slots.start + row);
    let gradients = Matrix::from_fn(slots.len(), coefficients.slots(), is_own);
    coefficients.delta(&coefficients.combinations(&gradients), &gradients)
}

/// Whether each of the term's columns can change while all the others stay.
fn is_plain_main_effect(recipe: &Recipe, term: &Term) -> bool {
    let [index] = term[..] else {
        return false;
    };
    let formula = &recipe.formula;
    let variable = &formula.variables[index];
    let mut other_terms = formula.terms.iter().filter(|other| *other != term);
    !other_terms.any(|other| {
        let mut variables = formula.variables_of(other);
        other.contains(&index) || variables.any(|other| share_a_value(variable, other))
    })
}

/// As `x` and `I(x^2)` do, and `x` and `lag(x)` do not.
fn share_a_value(first: &Variable, second: &Variable) -> bool {
    let mut inputs = first.inputs.iter().chain(&second.inputs);
    let names = second.column_names();
    !inputs.any(Node::uses_order) && first.column_names().iter().any(|name| names.contains(name))
}

/// What it means for each of a variable's columns to rise by 1; nothing where that is not plain.
pub fn unit_changes(
    recipe: &Recipe,
    variable: usize,
    label: &str,
    inputs: &[InputSummary],
) -> Vec<Change> {
    let groups = |level: &str, baseline: &str| Change::Groups {
        group: format!("{label} = {level}"),
        baseline: format!("{label} = {baseline}"),
    };
    let is_binary = |input: &InputSummary| input.name == label && input.is_binary;
    match &recipe.encoders[variable] {
        Encoder::Factor(levels) if !levels.sum_to_zero => {
            let baseline = &levels.names[levels.baseline];
            let others = levels.names.iter().filter(|name| *name != baseline);
            others.map(|name| groups(name, baseline)).collect()
        }
        Encoder::Number if inputs.iter().any(is_binary) => vec![groups("1", "0")],
        Encoder::Number => vec![Change::Step(Step {
            name: label.to_owned(),
            size: 1.0,
            is_date: false,
        })],
        Encoder::Factor(_) | Encoder::Basis(_) => Vec::new(),
    }
}
