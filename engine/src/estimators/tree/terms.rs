//! What a tree's column is in the formula. Columns leave out the constant, which is slot 0.

use crate::formula::Recipe;
use crate::formula::transforms::factor::Levels;
use crate::table::{Kind, Table};

pub fn term_of(recipe: &Recipe, column: usize) -> usize {
    let slot = column + 1;
    recipe.term_slots.partition_point(|slots| slots.end <= slot)
}

/// The variable that a column is, if its term has only one.
fn variable_of(recipe: &Recipe, column: usize) -> Option<usize> {
    match recipe.formula.terms[term_of(recipe, column)][..] {
        [only] => Some(only),
        _ => None,
    }
}

pub fn levels_of(recipe: &Recipe, column: usize) -> Option<&Levels> {
    recipe.levels(variable_of(recipe, column)?)
}

/// `None` unless the column is one of the table's, as it stands.
pub fn kind_of(recipe: &Recipe, column: usize, table: &Table) -> Option<Kind> {
    let variable = &recipe.formula.variables[variable_of(recipe, column)?];
    let name = variable.node().column_name()?;
    Some(table.column(name)?.kind)
}
