//! The tests of a least-squares fit's terms beside eliminated levels, which need no basis of what
//! each term adds.

use super::deviance::has_sandwich;
use super::table::Sums;
use crate::error::Result;
use crate::model::{LeastSquares, Wald};
use crate::numeric::kernels::{add_scaled, dot};

/// `None` for a fit that has no such levels.
pub fn test_terms(view: &LeastSquares, sums: Sums) -> Result<Option<Vec<Wald>>> {
    let is_robust = has_sandwich(view.fit);
    if !view.solution().has_eliminated_levels() {
        return Ok(None);
    }
    let (recipe, covariance) = (view.fit.recipe(), view.coordinate_covariance()?);
    let test = |term: usize| {
        let [without, with] = sums.slots_around(recipe, term);
        if is_robust {
            return covariance.test_addition(&without, &with);
        }
        let (df, ss) = addition(view, &without, &with)?;
        Ok(covariance.covariance.wald_of_squares(ss, df))
    };
    (0..recipe.term_slots.len()).map(test).collect()
}

/// What the second slots add to the rank of the first, and take from the residual sum of squares.
/// That is the squared distance between the two fits, so no large sums are subtracted.
fn addition(view: &LeastSquares, without: &[usize], with: &[usize]) -> Result<(usize, f64)> {
    let solution = view.solution();
    let smaller = solution.fit_of(without, view.context)?;
    let mut larger = solution.fit_of(with, view.context)?;
    if larger.rank <= smaller.rank {
        return Ok((0, 0.0));
    }
    add_scaled(&mut larger.linear.weights, -1.0, &smaller.linear.weights);
    let gap = solution.coordinates.of_combination(&larger.linear.weights);
    Ok((larger.rank - smaller.rank, dot(&gap, &gap)))
}
