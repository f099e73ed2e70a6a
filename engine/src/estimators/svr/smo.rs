//! Sequential minimal optimisation, in rounds.
//!
//! A round moves pairs of coefficients until none violates the optimality conditions by more than
//! a tolerance. It ends by computing every residual afresh, which gives the duality gap; while that
//! is too wide, the tolerance is tightened.

use super::expansion::Expansion;
use super::problem::DualProblem;
use super::working_set::WorkingSet;
use crate::context::Context;
use crate::error::Result;

/// Up to this many points a problem is solved almost to rounding, since that costs nothing.
const SMALL_PROBLEM: usize = 2000;
const SMALL_PROBLEM_GAP: f64 = 1e-10;
/// Far below the sampling error of the objective.
const LARGE_PROBLEM_GAP: f64 = 1e-4;
/// LIBSVM's default, on a response of standard deviation 1.
const FIRST_TOLERANCE: f64 = 1e-3;
/// A smaller violation is lost in the rounding of the residuals.
const LEAST_TOLERANCE: f64 = 1e-11;
/// The budget of steps is the larger of these two. Only an ill-conditioned problem spends it.
const LEAST_STEP_BUDGET: usize = 2_000_000;
const STEP_BUDGET_PER_POINT: usize = 200;

/// A relative duality gap above this, ten times the widest that the solver aims at, is a failure.
pub const CONVERGED_GAP: f64 = 1e-3;

pub struct DualSolution {
    pub coefficients: Vec<f64>,
    pub bias: f64,
    /// The target less the fit, its bias included.
    pub residuals: Vec<f64>,
    /// The duality gap over the primal objective.
    pub gap: f64,
}

pub fn solve(problem: &DualProblem, context: &Context) -> Result<DualSolution> {
    let count = problem.target.len();
    let wanted_gap = if count <= SMALL_PROBLEM {
        SMALL_PROBLEM_GAP
    } else {
        LARGE_PROBLEM_GAP
    };
    let mut coefficients = vec![0.0; count];
    let mut residuals = problem.target.to_vec();
    let mut tolerance = FIRST_TOLERANCE;
    let mut steps_left = LEAST_STEP_BUDGET.max(STEP_BUDGET_PER_POINT * count);
    loop {
        let working_set = WorkingSet::new(problem, &coefficients, &residuals);
        let violation = working_set.violation();
        let bias = working_set.bias();
        let gap = problem.relative_gap(&coefficients, &residuals, bias)?;
        while violation <= tolerance && gap > wanted_gap && tolerance > LEAST_TOLERANCE {
            tolerance /= 10.0;
        }
        if gap <= wanted_gap || violation <= tolerance || steps_left == 0 {
            return Ok(DualSolution {
                coefficients,
                bias,
                residuals: residuals.iter().map(|residual| residual - bias).collect(),
                gap,
            });
        }
        // Computing the residuals afresh costs about a step for each point.
        steps_left = steps_left.saturating_sub(count);
        steps_left -= working_set.optimise(&mut coefficients, tolerance, steps_left, context)?;
        residuals = fresh_residuals(problem, &coefficients, context)?;
    }
}

fn fresh_residuals(
    problem: &DualProblem,
    coefficients: &[f64],
    context: &Context,
) -> Result<Vec<f64>> {
    let expansion = Expansion::new(problem.kernel, problem.points, coefficients);
    let fitted = expansion.at(problem.points, context)?;
    let pairs = problem.target.iter().zip(fitted);
    Ok(pairs.map(|(target, fit)| target - fit).collect())
}
