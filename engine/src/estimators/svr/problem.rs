//! The dual problem: minimise ½βᵀKβ − yᵀβ + ε Σ|β|, with Σβ = 0 and |β| ≤ C w.
//!
//! The β are the *coefficients*, one for each point. A *residual* is y − Kβ, which leaves out the
//! bias.

use super::kernel::Kernel;
use crate::error::Result;
use crate::estimators::features::weight_of;
use crate::numeric::Matrix;
use crate::numeric::kernels::dot;

pub struct DualProblem<'a> {
    pub points: &'a Matrix,
    pub target: &'a [f64],
    /// What each point's slack counts for.
    pub weights: Option<&'a [f64]>,
    pub kernel: Kernel,
    pub cost: f64,
    pub epsilon: f64,
}

impl DualProblem<'_> {
    /// The largest size of a point's coefficient.
    pub fn bound(&self, index: usize) -> f64 {
        self.cost * weight_of(self.weights, index)
    }

    /// What to add to a point's residual to get the gain from raising its coefficient.
    pub fn up_offset(&self, index: usize, coefficient: f64) -> f64 {
        if coefficient >= self.bound(index) {
            f64::NEG_INFINITY
        } else if coefficient < 0.0 {
            self.epsilon
        } else {
            -self.epsilon
        }
    }

    /// What to add to a point's residual to get the loss from lowering its coefficient.
    pub fn down_offset(&self, index: usize, coefficient: f64) -> f64 {
        if coefficient <= -self.bound(index) {
            f64::INFINITY
        } else if coefficient > 0.0 {
            -self.epsilon
        } else {
            self.epsilon
        }
    }

    /// The duality gap over the primal objective.
    pub fn relative_gap(&self, coefficients: &[f64], residuals: &[f64], bias: f64) -> Result<f64> {
        let linear = dot(coefficients, self.target);
        let quadratic = linear - dot(coefficients, residuals);
        let mut total_slack = 0.0;
        for (index, residual) in residuals.iter().enumerate() {
            let slack = ((residual - bias).abs() - self.epsilon).max(0.0);
            total_slack += weight_of(self.weights, index) * slack;
        }
        let primal = quadratic / 2.0 + self.cost * total_slack;
        if !primal.is_finite() {
            refuse!("the kernel's values are too large to work with"; "lower degree= or gamma=");
        }
        let l1_norm: f64 = coefficients.iter().map(|value| value.abs()).sum();
        let dual = linear - quadratic / 2.0 - self.epsilon * l1_norm;
        if primal > 0.0 {
            Ok(((primal - dual) / primal).max(0.0))
        } else {
            Ok(0.0)
        }
    }
}
