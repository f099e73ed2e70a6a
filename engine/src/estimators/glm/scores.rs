//! Each row's linear predictor and score at some estimates.

use super::linearised::Linearised;
use crate::error::Result;
use crate::formula::Design;
use crate::model::{Family, Sample, Scores};
use crate::numeric::kernels::add_scaled;
use crate::numeric::linear::Linear;
use crate::numeric::solve::Solution;

/// What the last step leaves of a row that is fitted exactly, which converges quadratically.
const ITERATION_ERROR: f64 = 1e-11;

pub fn linear_predictor(solution: &Solution, sample: &Sample, design: &Design) -> Result<Vec<f64>> {
    eta_at(&solution.linear, sample, design)
}

/// Offset included.
pub fn eta_at(estimates: &Linear, sample: &Sample, design: &Design) -> Result<Vec<f64>> {
    let mut eta = estimates.apply(design)?;
    if let Some(offset) = &sample.offset {
        add_scaled(&mut eta, 1.0, offset);
    }
    Ok(eta)
}

/// `is_separated` may be empty if no row is.
pub fn scores_at(family: Family, sample: &Sample, eta: &[f64], is_separated: &[bool]) -> Scores {
    let mut residuals = vec![0.0; eta.len()];
    let mut weights = vec![0.0; eta.len()];
    for (row, &y) in sample.response.values().iter().enumerate() {
        if is_separated.get(row) != Some(&true) {
            let linearised = Linearised::at(family, y, eta[row]);
            residuals[row] = linearised.score * sample.precision(row);
            weights[row] = linearised.weight * sample.precision(row);
        }
    }
    Scores {
        residuals,
        working_weights: Some(weights),
        iteration_error: ITERATION_ERROR,
    }
}
