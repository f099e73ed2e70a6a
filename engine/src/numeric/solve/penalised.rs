//! A solved problem with a penalty on the squares of some coefficients.
//!
//! No row is read again.

use super::rung::keeping;
use super::solution::Solution;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::matrix::to_columns;
use crate::numeric::triangular::Triangle;
use std::sync::Arc;

impl Solution {
    /// Minimises the residual sum of squares plus each slot's squared coefficient times its
    /// penalty, and that minimum is the result's `rss`. Its whitener is of XᵀWX plus the penalties.
    /// Of the slots with no penalty, it keeps those in `unpenalised`.
    pub fn penalised(
        &self,
        penalties: &[f64],
        unpenalised: &[usize],
        context: &Context,
    ) -> Result<Solution> {
        let slots = self.slots();
        let penalised: Vec<usize> = (0..slots).filter(|&slot| penalties[slot] > 0.0).collect();
        let floors = keeping(unpenalised.iter().chain(&penalised).copied(), slots);
        if let Some(products) = self.coordinates.level_products() {
            let products = Arc::new(products.with_penalties(penalties));
            let mut solution = Solution::compact(&products, &floors, &[], self.totals(), context)?;
            // What the products leave of the response has lost digits, if the fit is close.
            let mut weights = solution.linear.weights.clone();
            weights[0] -= self.response_shift;
            let penalty = |&slot: &usize| penalties[slot] * weights[slot].powi(2);
            let penalty: f64 = penalised.iter().map(penalty).sum();
            solution.rss = self.rss + self.distance_from_fit(&weights).powi(2) + penalty;
            return Ok(solution);
        }
        let coordinates = self.coordinates.matrix().into_owned();
        let mut stacked = coordinates.insert_rows(self.rank(), penalised.len(), 0.0);
        for (row, &slot) in (self.rank()..).zip(&penalised) {
            stacked[(row, slot)] = penalties[slot].sqrt();
        }
        let triangle = Triangle::from_columns(to_columns(&stacked), &floors, context)?;
        let mut solution = Solution::new(&triangle, self.totals(), self.rung, context)?;
        solution.rss += self.rss;
        Ok(solution)
    }
}

#[cfg(test)]
mod tests {
    use crate::context::Context;
    use crate::numeric::columns::Augmented;
    use crate::numeric::moments::Problem;
    use crate::numeric::solve::least_squares;

    #[test]
    fn a_penalty_equal_to_the_sum_of_squares_halves_a_slope() {
        let context = Context::default();
        let free = least_squares(&Problem {
            columns: &Augmented::new(None, vec![&[1.0, 2.0, 3.0]], &context),
            response: &[12.0, 14.0, 16.0],
            weights: None,
            intercept: true,
        });
        let shrunk = free
            .unwrap()
            .penalised(&[0.0, 2.0], &[0], &context)
            .unwrap();
        assert!((shrunk.coefficients[0] - 12.0).abs() < 1e-13);
        assert!((shrunk.coefficients[1] - 1.0).abs() < 1e-14);
        assert!((shrunk.rss - 4.0).abs() < 1e-13);
    }
}
