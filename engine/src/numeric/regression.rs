//! A least-squares problem whose rows need not be in memory. The solver asks only for results that
//! merge, each of which is one pass over the rows.

use super::columns::{in_parallel, stretches};
use super::combinations::Combinations;
use super::linear::Linear;
use super::merge::{Merge, Portable};
use super::moments::{Moments, Problem};
use crate::context::Context;
use crate::error::Result;
use serde::{Deserialize, Serialize};

/// What one pass makes of some of a problem's rows.
pub trait Reduction: Portable {
    type State: Merge;

    fn of(&self, problem: &Problem) -> Result<Self::State>;
}

pub trait Regression {
    fn has_intercept(&self) -> bool;

    fn context(&self) -> &Context;

    /// Over all the rows.
    fn reduce<R: Reduction>(&self, reduction: R) -> Result<R::State>;
}

impl Regression for Problem<'_> {
    fn has_intercept(&self) -> bool {
        self.intercept
    }

    fn context(&self) -> &Context {
        self.columns.context()
    }

    fn reduce<R: Reduction>(&self, reduction: R) -> Result<R::State> {
        reduction.of(self)
    }
}

#[derive(Serialize, Deserialize)]
pub struct CrossProducts;

impl Reduction for CrossProducts {
    type State = Moments;

    fn of(&self, problem: &Problem) -> Result<Moments> {
        Moments::of(problem)
    }
}

/// The moments with a fit's residuals in place of the response, about the fit's shift.
#[derive(Serialize, Deserialize)]
pub struct ResidualProducts(pub Linear);

impl Reduction for ResidualProducts {
    type State = Moments;

    fn of(&self, problem: &Problem) -> Result<Moments> {
        let mut residuals = self.0.apply(problem.columns)?;
        for (value, actual) in residuals.iter_mut().zip(problem.response) {
            *value = actual - *value;
        }
        let of_residuals = Problem {
            response: &residuals,
            ..*problem
        };
        Moments::shifted(&of_residuals, &[&self.0.shift[..], &[0.0]].concat())
    }
}

/// The weighted sum of squares of each of these functions of the columns.
#[derive(Serialize, Deserialize)]
pub struct SquaredLengths(pub Combinations);

impl Reduction for SquaredLengths {
    type State = Vec<f64>;

    fn of(&self, problem: &Problem) -> Result<Vec<f64>> {
        let count = self.0.count();
        let parts = stretches(problem.columns.row_count(), count)?;
        let of_parts = in_parallel(&parts, |rows| {
            let mut squares = vec![0.0; count];
            self.0
                .visit_rows(problem.columns, rows.clone(), |row, sums| {
                    let weight = problem.weights.map_or(1.0, |all| all[row]);
                    for (function, sum) in sums.drain() {
                        squares[function] += weight * sum.value * sum.value;
                    }
                })?;
            Ok(squares)
        })?;
        let total = |function: usize| of_parts.iter().map(|it| it[function]).sum();
        Ok((0..count).map(total).collect())
    }
}
