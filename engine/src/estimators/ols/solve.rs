//! The least-squares solution of a sample, and the scores that its robust covariances need.

use crate::context::Context;
use crate::error::Result;
use crate::model::scanned::LinearScorer;
use crate::model::{
    Dispersion, Inference, Sample, ScannedScores, Scores, SumsOfSquares, with_baselines_left_out,
};
use crate::numeric::combinations::Combinations;
use crate::numeric::regression::{Regression, SquaredLengths};
use crate::numeric::solve::{Solution, least_squares, least_squares_given};

/// Columns that hold less than all but this share of a constant's squared length clearly do not
/// span it, and the rows need not be looked at.
const CLEARLY_SHORT: f64 = 1e-6;
/// They span it if at most this share is left on the rows themselves: the square of 10⁻⁸.
const ONLY_ROUNDING: f64 = 1e-16;

pub fn sums_of_squares(sample: &Sample, context: &Context) -> Result<SumsOfSquares> {
    if sample.rows.is_scanned() {
        return solved(&sample.posed(context), sample);
    }
    let design = sample.design(context)?;
    solved(&sample.problem(&design, &sample.target()), sample)
}

fn solved(problem: &impl Regression, sample: &Sample) -> Result<SumsOfSquares> {
    let context = problem.context();
    let solution = match sample.survey.as_ref().and_then(|it| it.moments.as_ref()) {
        Some(moments) => least_squares_given(problem, moments)?,
        None => least_squares(problem)?,
    };
    let mut solution = with_baselines_left_out(solution, &sample.recipe, context)?;
    if solution.is_exact() {
        solution.rss = 0.0;
    }
    let is_centred = problem.has_intercept() || spans_constant(&solution, problem)?;
    let target = sample.target_sums();
    let tss = if is_centred {
        target.squares
    } else {
        target.squares_about_zero()
    };
    Ok(SumsOfSquares::new(solution, sample.n(), tss, is_centred))
}

fn spans_constant(solution: &Solution, problem: &impl Regression) -> Result<bool> {
    let projection = solution.constant_direction();
    let squared_length = solution.sums[0];
    if projection.norm_squared() < squared_length * (1.0 - CLEARLY_SHORT) {
        return Ok(false);
    }
    let mut weights = solution.whitener.combination(projection.as_slice());
    weights[0] = -1.0;
    let shift = solution.linear.shift.clone();
    let combination = Combinations::new([weights.into_iter().enumerate()], shift);
    let remainder = problem.reduce(SquaredLengths(combination))?;
    Ok(remainder[0] <= ONLY_ROUNDING * squared_length)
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
        let residuals = sample.residuals_of(&self.solution.linear, context)?;
        Ok(Some(Scores::of_least_squares(residuals, sample)))
    }

    fn scanned_scores(&self) -> Option<Box<dyn ScannedScores>> {
        Some(Box::new(LinearScorer(self.solution.linear.clone())))
    }
}
