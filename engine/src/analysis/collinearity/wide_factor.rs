//! What stands in for centring, where numbers multiply a factor of very many levels.
//!
//! Coded to sum to zero, the factor's levels could not be eliminated. So it keeps its baseline, and
//! each margin is judged by its slope averaged over the levels, which is what that coding would
//! estimate. The product's own figure is a root of high degree, which the coding hardly moves.

use crate::formula::Recipe;
use crate::numeric::Matrix;

/// The variable whose levels are eliminated, if it is multiplied only by numbers.
pub fn variable_in(recipe: &Recipe) -> Option<usize> {
    let (formula, blocks) = (&recipe.formula, recipe.layout.levels.blocks());
    let slot = blocks.first()?[0];
    let term = recipe.term_slots.iter().position(|it| it.contains(&slot))?;
    let is_factor = |variable: &usize| recipe.levels(*variable).is_some();
    let factor = formula.terms[term].iter().copied().find(is_factor)?;
    let has_no_other = |term: &Vec<usize>| term.iter().all(|it| *it == factor || !is_factor(it));
    let mut own_terms = formula.terms.iter().filter(|term| term.contains(&factor));
    own_terms.all(has_no_other).then_some(factor)
}

/// The gradients of a term's slopes averaged over the factor's levels, one to a row. `None` unless
/// the model has their product, with a baseline.
pub fn averaged_slopes(recipe: &Recipe, factor: usize, term: usize) -> Option<Matrix> {
    let (terms, own) = (&recipe.formula.terms, &recipe.term_slots[term]);
    let is_product = |other: &Vec<usize>| {
        other.len() == terms[term].len() + 1
            && terms[term]
                .iter()
                .chain([&factor])
                .all(|it| other.contains(it))
            && !terms[term].contains(&factor)
    };
    let product = &recipe.term_slots[terms.iter().position(is_product)?];
    let levels = recipe.levels(factor)?.names.len();
    if product.len() != own.len() * (levels - 1) {
        return None;
    }
    let mut gradients = Matrix::zeros(own.len(), recipe.layout.slots);
    gradients
        .columns_range_mut(own.clone())
        .fill_with_identity();
    for block in recipe.layout.levels.blocks() {
        let of_product = block.iter().filter(|slot| product.contains(slot));
        for (row, &slot) in of_product.enumerate() {
            gradients[(row, slot)] = (levels as f64).recip();
        }
    }
    Some(gradients)
}
