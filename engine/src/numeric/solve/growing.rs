//! Cholesky's factor of some slots' cross-products beside eliminated levels, which slots can join in
//! any order.

use super::compact_factoring::{Factoring, Product};
use super::eliminated::LevelsEliminated;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::cross::Cross;
use std::sync::Arc;

/// A column that cannot join a factor, since it is this combination of those that have.
pub struct Dependent(pub Vec<f64>);

pub struct GrowingFactor {
    cross: Arc<Cross>,
    /// It is added to the square of every slot but the constant.
    ridge: f64,
    /// In the order in which they joined.
    slots: Vec<usize>,
    factoring: Factoring<f64>,
}

/// Of two slots, given by their places in a list.
fn product_among<'a>(slots: &'a [usize], cross: &'a Cross, ridge: f64) -> impl Product<f64> + 'a {
    move |a: usize, b: usize| match (slots[a], slots[b]) {
        (a, b) if a == b && a > 0 => cross[(a, a)] + ridge,
        pair => cross[pair],
    }
}

impl GrowingFactor {
    pub fn new(cross: Arc<Cross>, ridge: f64) -> Self {
        Self {
            factoring: Factoring::new(cross.levels()),
            cross,
            ridge,
            slots: Vec::new(),
        }
    }

    pub fn slots(&self) -> &[usize] {
        &self.slots
    }

    /// The slot joins if more than this share of its square remains after the others.
    pub fn push(&mut self, slot: usize, least_share: f64) -> Result<(), Dependent> {
        let place = self.slots.len();
        self.slots.push(slot);
        let product = product_among(&self.slots, &self.cross, self.ridge);
        let floor = (least_share * product(place, place)).max(0.0).sqrt();
        let level = self.cross.levels().level_of(slot);
        if self.factoring.push(level, floor, &product) > floor {
            return Ok(());
        }
        let triangle = &mut self.factoring.triangle;
        triangle.columns.pop();
        let combination = triangle.solve(&triangle.coordinates_of(place, &product));
        drop(product);
        self.slots.pop();
        Err(Dependent(combination))
    }

    /// The combination of its slots that has these products with them.
    pub fn solve(&self, mut products: Vec<f64>) -> Vec<f64> {
        self.factoring.triangle.substitute(&mut products);
        self.factoring.triangle.solve(&products)
    }

    /// Of the inverse of the matrix that it is the factor of.
    pub fn inverse_diagonal(&self, context: &Context) -> Result<Vec<f64>> {
        let levels = self.cross.levels().restricted_to(&self.slots);
        let product = product_among(&self.slots, &self.cross, self.ridge);
        let triangle = &self.factoring.triangle;
        let basis = LevelsEliminated::new(triangle, self.slots.len(), &levels, &product, context)?;
        Ok(basis.row_squares())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::level_blocks::LevelBlocks;

    /// Of a constant and two levels that have 1 and 3 rows.
    fn factor(ridge: f64) -> GrowingFactor {
        let mut cross = Cross::zeros(3, LevelBlocks::new([None, Some(0), Some(1)]).into());
        for (a, b, count) in [
            (0, 0, 4.0),
            (0, 1, 1.0),
            (1, 1, 1.0),
            (0, 2, 3.0),
            (2, 2, 3.0),
        ] {
            cross.set(a, b, count);
        }
        GrowingFactor::new(cross.into(), ridge)
    }

    #[test]
    fn the_last_level_is_the_constant_less_the_other() {
        let mut factor = factor(0.0);
        assert!(factor.push(2, 1e-9).is_ok() && factor.push(0, 1e-9).is_ok());
        let Dependent(combination) = factor.push(1, 1e-9).unwrap_err();
        assert!((combination[0] + 1.0).abs() < 1e-14 && (combination[1] - 1.0).abs() < 1e-14);
        assert_eq!(factor.slots(), [2, 0]);
    }

    #[test]
    fn a_ridge_spares_the_constant() {
        // The matrix is [4 1; 1 2].
        let mut factor = factor(1.0);
        assert!(factor.push(0, 0.0).is_ok() && factor.push(1, 0.0).is_ok());
        let solution = factor.solve(vec![6.0, 5.0]);
        assert!((solution[0] - 1.0).abs() < 1e-14 && (solution[1] - 2.0).abs() < 1e-14);
        let diagonal = factor.inverse_diagonal(&Context::default()).unwrap();
        assert!((diagonal[1] - 4.0 / 7.0).abs() < 1e-14);
    }
}
