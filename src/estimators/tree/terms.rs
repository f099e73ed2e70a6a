//! What a tree's column is in the formula. Columns leave out the constant, which is slot 0.

use crate::formula::Recipe;
use crate::formula::transforms::factor::Levels;

pub fn term_of(recipe: &Recipe, column: usize) -> usize {
    let slot = column + 1;
    recipe.term_slots.partition_point(|slots| slots.end <= slot)
}

/// The variable that a column is, if its term has only one.
pub fn variable_of(recipe: &Recipe, column: usize) -> Option<usize> {
    match recipe.formula.terms[term_of(recipe, column)][..] {
        [only] => Some(only),
        _ => None,
    }
}

pub fn levels_of(recipe: &Recipe, column: usize) -> Option<&Levels> {
    recipe.levels(variable_of(recipe, column)?)
}
