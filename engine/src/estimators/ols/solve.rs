//! The least-squares solution of a sample, and the scores that its robust covariances need.

use crate::context::Context;
use crate::error::Result;
use crate::model::{Dispersion, Inference, Sample, Scores, SumsOfSquares, with_baselines_left_out};
use crate::numeric::linear::Linear;
use crate::numeric::moments::Problem;
use crate::numeric::solve::{Solution, least_squares, sum_of_squares};
use crate::numeric::stats::centred_sum_of_squares;

/// Columns that hold less than all but this share of a constant's squared length clearly do not
/// span it, and the rows need not be looked at.
const CLEARLY_SHORT: f64 = 1e-6;
/// They span it if at most this share is left on the rows themselves: the square of 10⁻⁸.
const ONLY_ROUNDING: f64 = 1e-16;

pub fn sums_of_squares(sample: &Sample, context: &Context) -> Result<SumsOfSquares> {
    let design = sample.design(context)?;
    let target = sample.target();
    let problem = sample.problem(&design, &target);
    let solution = least_squares(&problem)?;
    let mut solution = with_baselines_left_out(solution, &sample.recipe, context)?;
    if solution.is_exact() {
        solution.rss = 0.0;
    }
    let is_centred = problem.intercept || spans_constant(&solution, &problem)?;
    let tss = if is_centred {
        centred_sum_of_squares(&target, problem.weights)
    } else {
        sum_of_squares(&target, problem.weights)
    };
    Ok(SumsOfSquares::new(solution, sample.n(), tss, is_centred))
}

fn spans_constant(solution: &Solution, problem: &Problem) -> Result<bool> {
    let projection = solution.constant_direction();
    let squared_length = solution.sums[0];
    if projection.norm_squared() < squared_length * (1.0 - CLEARLY_SHORT) {
        return Ok(false);
    }
    let mut weights: Vec<f64> = (&solution.whitener * projection).iter().copied().collect();
    weights[0] = -1.0;
    let shift = solution.linear.shift.clone();
    let remainder = Linear { weights, shift }.apply(problem.columns)?;
    Ok(sum_of_squares(&remainder, problem.weights) <= ONLY_ROUNDING * squared_length)
}

pub fn residuals(solution: &Solution, sample: &Sample, context: &Context) -> Result<Vec<f64>> {
    let fitted = solution.linear.apply(&sample.design(context)?)?;
    let target = sample.target();
    let pairs = target.iter().zip(fitted);
    Ok(pairs.map(|(actual, fitted)| actual - fitted).collect())
}

impl Inference for SumsOfSquares {
    fn bread(&self) -> &Solution {
        &self.solution
    }

    fn df_resid(&self) -> f64 {
        SumsOfSquares::df_resid(self)
    }

    fn dispersion(&self) -> Dispersion {
        Dispersion::Estimated(self.variance())
    }

    fn scores(&self, sample: &Sample, context: &Context) -> Result<Option<Scores>> {
        let residuals = residuals(&self.solution, sample, context)?;
        Ok(Some(Scores::of_least_squares(residuals, sample)))
    }
}
