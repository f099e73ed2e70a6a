//! A solved problem with a penalty on the squares of some coefficients.
//!
//! Everything is done on the solution's coordinates, so no row is read again.

use super::solution::Solution;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::matrix::{Matrix, to_columns};
use crate::numeric::moments::Moments;
use crate::numeric::triangular::Triangle;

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
        self.require_room_in_full("this fit")?;
        let coordinates = self.coordinates.matrix().into_owned();
        let mut stacked = coordinates.insert_rows(self.rank(), penalised.len(), 0.0);
        for (row, &slot) in (self.rank()..).zip(&penalised) {
            stacked[(row, slot)] = penalties[slot].sqrt();
        }
        let mut floors = vec![f64::INFINITY; slots + 1];
        for &slot in unpenalised.iter().chain(&penalised) {
            floors[slot] = 0.0;
        }
        let triangle = Triangle::from_columns(to_columns(&stacked), &floors, context)?;
        let shifts_only = Moments {
            cross: Matrix::identity(slots + 1, slots + 1).into(),
            shift: [&self.linear.shift[..], &[self.response_shift()]].concat(),
            rows: 0,
        };
        let solution = Solution::new(&triangle, &shifts_only, self.rung, context)?;
        Ok(Solution {
            rss: self.rss + solution.rss,
            lengths: self.lengths.clone(),
            sums: self.sums.clone(),
            ..solution
        })
    }

    /// What was taken off the response before its coordinates were found.
    fn response_shift(&self) -> f64 {
        self.linear.weights[0] - self.whitener.combination(self.response().as_slice())[0]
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
