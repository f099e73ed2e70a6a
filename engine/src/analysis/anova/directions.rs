//! What each term of a least-squares fit adds to the span of those that it is adjusted for, as
//! columns in the solution's orthonormal basis.

use super::table::Sums;
use crate::context::Context;
use crate::error::Result;
use crate::model::LeastSquares;
use crate::numeric::Matrix;
use crate::numeric::solve::Solution;
use nalgebra::DVector;
use std::ops::Range;

pub fn by_term(view: &LeastSquares, sums: Sums) -> Result<Vec<Matrix>> {
    view.solution().require_room_in_full("these tests")?;
    let term_slots = view.fit.recipe().term_slots.iter().cloned();
    match sums {
        Sums::Sequential if has_full_rank(view) => {
            Ok(term_slots.map(|slots| axes(view, slots)).collect())
        }
        // The column that was left out need not be the last of those that depend on each other.
        Sums::Sequential => {
            let mut basis = Basis::of_terms(view, &[])?;
            term_slots.map(|slots| basis.extend(slots)).collect()
        }
        Sums::Marginal | Sums::Partial => (0..term_slots.len())
            .map(|term| after_others(view, term, sums))
            .collect(),
    }
}

fn has_full_rank(view: &LeastSquares) -> bool {
    view.solution().rank() == view.fit.recipe().coefficient_slots().len()
}

/// At full rank the basis was built in the order of the slots, so each adds one of its axes.
fn axes(view: &LeastSquares, slots: Range<usize>) -> Matrix {
    let first_axis = slots.start - view.fit.recipe().coefficient_slots().start;
    let entry = |row, column| f64::from(row == first_axis + column);
    Matrix::from_fn(view.solution().rank(), slots.len(), entry)
}

fn after_others(view: &LeastSquares, term: usize, sums: Sums) -> Result<Matrix> {
    let recipe = view.fit.recipe();
    let slots = recipe.term_slots[term].clone();
    let others = sums.adjusted_for(&recipe.formula, term);
    let follows_all_others = others.len() + 1 == recipe.term_slots.len();
    if follows_all_others && has_full_rank(view) {
        return Ok(view
            .solution()
            .whitener
            .rows(&Vec::from_iter(slots))
            .transpose());
    }
    Basis::of_terms(view, &others)?.extend(slots)
}

/// An orthonormal basis of some of the design's columns.
pub struct Basis<'a> {
    solution: &'a Solution,
    context: &'a Context,
    vectors: Vec<DVector<f64>>,
}

impl<'a> Basis<'a> {
    /// With the intercept, if there is one.
    fn of_terms(view: &'a LeastSquares<'a>, terms: &[usize]) -> Result<Self> {
        let slots = view.fit.recipe().slots_of(terms);
        Self::of_slots(view.solution(), slots, view.context)
    }

    pub fn of_slots(
        solution: &'a Solution,
        slots: impl IntoIterator<Item = usize>,
        context: &'a Context,
    ) -> Result<Self> {
        let mut basis = Self {
            solution,
            context,
            vectors: Vec::new(),
        };
        basis.extend(slots)?;
        Ok(basis)
    }

    /// Adds whatever it does not yet span of these slots' columns, and gives what it added.
    pub fn extend(&mut self, slots: impl IntoIterator<Item = usize>) -> Result<Matrix> {
        let solution = self.solution;
        let before = self.vectors.len();
        for slot in slots {
            self.context.checkpoint()?;
            let mut remainder = solution.coordinates.column(slot);
            // Gram and Schmidt's process is accurate when done twice.
            for _ in 0..2 {
                for earlier in &self.vectors {
                    let projection = earlier.dot(&remainder);
                    remainder.axpy(-projection, earlier, 1.0);
                }
            }
            if remainder.norm() > solution.negligible(slot) {
                self.vectors.push(remainder.normalize());
            }
        }
        let added = &self.vectors[before..];
        let entry = |row: usize, column: usize| added[column][row];
        Ok(Matrix::from_fn(solution.rank(), added.len(), entry))
    }
}
