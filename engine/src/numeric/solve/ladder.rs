//! Least squares by a ladder: the cheapest method whose measured loss of digits is harmless.

use super::extended_products::ExtendedProducts;
use super::level_products::LevelProducts;
use super::reduce::{ExtendedQr, Qr};
use super::rung::{DEPENDENCE, Rung, floors};
use super::solution::{SlotTotals, Solution};
use crate::context::Context;
use crate::error::Result;
use crate::numeric::combinations::Combinations;
use crate::numeric::kernels::add_scaled;
use crate::numeric::moments::{Moments, Problem};
use crate::numeric::regression::{CrossProducts, Regression, ResidualProducts, SquaredLengths};
use crate::numeric::sparse::Entry;
use crate::numeric::triangular::Triangle;
use std::sync::Arc;

/// Of a dependent column's length. Even thousands of such terms stay under [`DEPENDENCE`].
const NEGLIGIBLE_TERM: f64 = 1e-13;
/// The factor by which a rung may magnify rounding errors: six of sixteen digits.
pub const HARMLESS_LOSS: f64 = 1e6;
/// Up to this rows × columns², extended precision takes a fraction of a millisecond, so it is used
/// from the start.
const TRIVIAL_WORK: f64 = 5e4;
/// Past this rows × columns², QR takes many seconds, so cross-products may lose nine digits.
const HEAVY_WORK: f64 = 2e10;
const HEAVY_WORK_LOSS: f64 = 1e9;

pub fn least_squares(problem: &impl Regression) -> Result<Solution> {
    least_squares_given(problem, &problem.reduce(CrossProducts)?)
}

/// For a problem whose moments are at hand.
pub fn least_squares_given(problem: &impl Regression, moments: &Moments) -> Result<Solution> {
    moments.require_finite()?;
    let start = if work(moments) <= TRIVIAL_WORK {
        Rung::ExtendedQr
    } else {
        Rung::CrossProducts
    };
    climb(problem, moments, start)
}

/// Climbs from the rung `start`.
pub fn least_squares_from(problem: &Problem, start: Rung) -> Result<Solution> {
    climb(problem, &Moments::of(problem)?, start)
}

fn climb(problem: &impl Regression, moments: &Moments, start: Rung) -> Result<Solution> {
    let context = problem.context();
    if start == Rung::CrossProducts
        && let Some(solution) = by_cross_products(problem, moments)?
    {
        return Ok(solution);
    }
    let floors = floors_of(moments, Rung::Qr, problem.has_intercept());
    let totals = || SlotTotals::of(moments);
    if !moments.cross.levels().is_empty() {
        let cross = problem.reduce(ExtendedProducts(moments.shift.clone()))?;
        let products = Arc::new(LevelProducts::Extended(cross));
        return Solution::compact(&products, &floors, &[], totals(), context);
    }
    if start != Rung::ExtendedQr {
        let reduced = problem.reduce(Qr(moments.shift.clone()))?;
        let triangle = Triangle::from_columns(reduced.into_columns(), &floors, context)?;
        let solution = Solution::new(&triangle, totals(), Rung::Qr, context)?;
        if inflation(&solution, moments).sqrt() <= HARMLESS_LOSS {
            return Ok(solution);
        }
    }
    let reduced = problem.reduce(ExtendedQr(moments.shift.clone()))?;
    let triangle = Triangle::from_columns(reduced.0, &floors, context)?;
    Solution::new(&triangle, totals(), Rung::ExtendedQr, context)
}

/// The solution from moments alone, if every column is clearly independent and few digits are lost.
pub fn from_moments(
    moments: &Moments,
    intercept: bool,
    context: &Context,
) -> Result<Option<Solution>> {
    let solution = by_cholesky(moments, intercept, context)?;
    let full_rank = moments.response() - usize::from(!intercept);
    let is_sound = solution.rank() == full_rank && inflation(&solution, moments) <= HARMLESS_LOSS;
    Ok(is_sound.then_some(solution))
}

/// Rows × columns², with the response and without any levels that are eliminated.
fn work(moments: &Moments) -> f64 {
    moments.rows as f64 * (moments.cross.border_width() as f64).powi(2)
}

/// The sum of the variance inflation factors: about the squared condition number of the scaled
/// columns.
fn inflation(solution: &Solution, moments: &Moments) -> f64 {
    let variances = solution.whitener.row_squares().into_iter().enumerate();
    variances
        .map(|(slot, variance)| variance * moments.cross[(slot, slot)])
        .sum()
}

fn floors_of(moments: &Moments, rung: Rung, intercept: bool) -> Vec<f64> {
    let lengths = Vec::from_iter((0..=moments.response()).map(|slot| moments.length(slot)));
    let shifted_length = |slot| moments.cross[(slot, slot)].sqrt();
    floors(rung, &lengths, shifted_length, intercept)
}

fn by_cholesky(moments: &Moments, intercept: bool, context: &Context) -> Result<Solution> {
    let (cross, rung) = (&moments.cross, Rung::CrossProducts);
    let (floors, totals) = (floors_of(moments, rung, intercept), SlotTotals::of(moments));
    if !cross.levels().is_empty() {
        let products = Arc::new(LevelProducts::Plain(cross.clone()));
        return Solution::compact(&products, &floors, &[], totals, context);
    }
    let triangle = Triangle::from_cross_products(&cross.matrix(), &floors, context)?;
    Solution::new(&triangle, totals, rung, context)
}

/// The first rung; `None` if it loses too many digits or leaves out an independent column.
fn by_cross_products(problem: &impl Regression, moments: &Moments) -> Result<Option<Solution>> {
    let context = problem.context();
    let mut solution = by_cholesky(moments, problem.has_intercept(), context)?;
    let allowed_loss = if work(moments) > HEAVY_WORK {
        HEAVY_WORK_LOSS
    } else {
        HARMLESS_LOSS
    };
    if inflation(&solution, moments) > allowed_loss
        || leaves_out_too_much(problem, moments, &solution)?
    {
        return Ok(None);
    }
    let response = moments.response();
    let rss_has_cancelled = solution.rss * HARMLESS_LOSS < moments.cross[(response, response)];
    if rss_has_cancelled {
        refine(problem, &mut solution)?;
    }
    Ok(Some(solution))
}

/// Checks each column that looks dependent against the rows themselves.
fn leaves_out_too_much(
    problem: &impl Regression,
    moments: &Moments,
    solution: &Solution,
) -> Result<bool> {
    let suspects: Vec<usize> = (1..moments.response())
        .filter(|&slot| !solution.is_kept(slot) && moments.cross[(slot, slot)] > 0.0)
        .collect();
    if suspects.is_empty() {
        return Ok(false);
    }
    // Any combination that comes to nothing proves a dependence, so rounding may be left out of it.
    let remainder = |&slot: &usize| {
        let floor = NEGLIGIBLE_TERM * moments.length(slot);
        let is_real = |&(other, weight): &Entry| weight.abs() * solution.lengths[other] > floor;
        Vec::from_iter(solution.dependence(slot).entries().filter(is_real))
    };
    let remainders = Combinations::new(
        suspects.iter().map(remainder),
        solution.linear.shift.clone(),
    );
    let squares = problem.reduce(SquaredLengths(remainders))?;
    let mut pairs = suspects.into_iter().zip(squares);
    Ok(pairs.any(|(slot, square)| square.sqrt() > DEPENDENCE * moments.length(slot)))
}

/// Fits the residuals, which recovers their sum of squares and also refines the estimates.
fn refine(problem: &impl Regression, solution: &mut Solution) -> Result<()> {
    let moments = problem.reduce(ResidualProducts(solution.linear.clone()))?;
    let correction = by_cholesky(&moments, problem.has_intercept(), problem.context())?;
    add_scaled(
        &mut solution.linear.weights,
        1.0,
        &correction.linear.weights,
    );
    solution.coefficients = solution.linear.coefficients();
    solution.rss = correction.rss;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::columns::Augmented;

    const RUNGS: [Rung; 3] = [Rung::CrossProducts, Rung::Qr, Rung::ExtendedQr];

    fn fit(columns: &[&[f64]], response: &[f64], start: Rung) -> Solution {
        let context = Context::default();
        let columns = Augmented::new(None, columns.to_vec(), &context);
        least_squares_from(
            &Problem {
                columns: &columns,
                response,
                weights: None,
                intercept: true,
            },
            start,
        )
        .unwrap()
    }

    fn wave(frequency: f64) -> Vec<f64> {
        (0..9000)
            .map(|row| (frequency * f64::from(row)).sin())
            .collect()
    }

    #[test]
    fn every_rung_fits_a_line_through_three_points() {
        for rung in RUNGS {
            let solution = fit(&[&[0.0, 1.0, 2.0]], &[0.0, 2.0, 1.0], rung);
            assert_eq!(solution.rung, rung);
            assert!(
                solution
                    .coefficients
                    .iter()
                    .all(|value| (value - 0.5).abs() < 1e-14)
            );
            assert!((solution.rss - 1.5).abs() < 1e-14);
        }
    }

    #[test]
    fn the_rungs_agree_across_blocks_and_on_a_dependent_column() {
        let (a, b, response) = (wave(1.0), wave(0.37), wave(0.3701));
        let sum: Vec<f64> = a.iter().zip(&b).map(|(a, b)| a + b + 7.0).collect();
        let solutions = RUNGS.map(|rung| fit(&[&a, &b, &sum], &response, rung));
        for (solution, rung) in solutions.iter().zip(RUNGS) {
            assert_eq!((solution.rung, &solution.kept[..]), (rung, &[0, 1, 2][..]));
            assert!((solution.rss / solutions[2].rss - 1.0).abs() < 1e-12);
            assert!((solution.coefficients[2] - solutions[2].coefficients[2]).abs() < 1e-12);
        }
    }

    #[test]
    fn the_ladder_climbs_as_columns_draw_together() {
        let (a, b) = (wave(1.0), wave(0.37));
        for (gap, expected) in [1.0, 1e-4, 1e-9].into_iter().zip(RUNGS) {
            let near: Vec<f64> = a.iter().zip(&b).map(|(a, b)| a + gap * b).collect();
            let solution = fit(&[&a, &near], &wave(2.0), Rung::CrossProducts);
            assert_eq!((solution.rung, solution.rank()), (expected, 3));
        }
    }

    #[test]
    fn cross_products_recognise_an_exact_fit() {
        let a = wave(1.0);
        let response: Vec<f64> = a.iter().map(|a| 0.1 + 0.3 * a).collect();
        assert!(fit(&[&a], &response, Rung::CrossProducts).is_exact());
    }
}
