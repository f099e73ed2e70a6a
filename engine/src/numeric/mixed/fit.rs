//! A fitted mixed model.

use super::criterion::{Criterion, FixedPart};
use super::optimiser::minimise;
use super::problem::MixedProblem;
use super::term_estimate::{TermEstimate, term_estimates};
use crate::context::Context;
use crate::error::Result;
use crate::numeric::kernels::add_scaled;
use crate::numeric::matrix::{Matrix, product_in_steps};
use crate::numeric::solve::Solution;

#[derive(Clone, Debug)]
pub struct MixedSolution {
    /// Generalised least squares: XᵀV⁻¹X stands for XᵀWX, and `rss` includes the effects' penalty.
    pub fixed: Solution,
    pub sigma: f64,
    /// Minus twice the (restricted) log-likelihood.
    pub criterion: f64,
    /// In the order of the problem's.
    pub terms: Vec<TermEstimate>,
    pub is_converged: bool,
    /// For Satterthwaite's degrees of freedom: the derivatives of β's covariance, in the basis
    /// where it is the identity, along variance parameters that are uncorrelated with variance 1.
    pub derivatives: Vec<Matrix>,
}

impl MixedSolution {
    pub fn log_likelihood(&self) -> f64 {
        -self.criterion / 2.0
    }
}

pub fn fit_mixed(problem: &MixedProblem) -> Result<MixedSolution> {
    let criterion = Criterion::new(problem)?;
    let optimum = minimise(&criterion)?;
    Ok(MixedSolution {
        sigma: (optimum.point.fixed.rss / criterion.df).sqrt(),
        criterion: optimum.point.value,
        terms: term_estimates(problem.terms, &criterion, &optimum)?,
        is_converged: optimum.is_converged,
        derivatives: optimum.curvature.covariance_derivatives(&criterion),
        fixed: generalised(criterion.ordinary, &optimum.point.fixed, criterion.context)?,
    })
}

/// Moves the ordinary solution to the generalised estimates, and to the basis that V⁻¹ makes
/// orthonormal.
fn generalised(mut solution: Solution, fixed: &FixedPart, context: &Context) -> Result<Solution> {
    let root = solution.root();
    let shifted_change = solution.whitener.combination(fixed.change.as_slice());
    let change = &root * &fixed.change;
    add_scaled(&mut solution.linear.weights, 1.0, &shifted_change);
    add_scaled(&mut solution.coefficients, 1.0, change.as_slice());
    let mut coordinates = solution.coordinates.matrix().into_owned();
    let mut response = coordinates.column_mut(change.len());
    response += &fixed.change;

    let intercept_row = root.row(0) * &fixed.inverse_root;
    solution.intercept_row = intercept_row.iter().copied().collect();
    solution.whitener = solution.whitener.combinations(&fixed.inverse_root).into();
    solution.coordinates = product_in_steps(&fixed.root, &coordinates, context)?.into();
    solution.rss = fixed.rss;
    Ok(solution)
}
