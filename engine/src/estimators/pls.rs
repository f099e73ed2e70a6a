//! The components of partial least squares, for one response.
//!
//! In the basis of the singular vectors the design is diagonal, so Wold's algorithm needs no rows
//! and no deflated matrix: each component's scores are the eigenvalues times what is still
//! unexplained, less their part along the earlier scores.

use crate::context::Context;
use crate::error::Result;
use crate::numeric::kernels::{add_scaled, dot, sum_of_squares};
use crate::numeric::spectrum::Spectrum;

/// With less than this share of the least-squares fit still to reach, more components add rounding.
const EXHAUSTED: f64 = 1e-14;

/// The fit on the first so many components.
#[derive(Clone)]
pub struct Stage {
    /// Of the standardised columns.
    pub coefficients: Vec<f64>,
    /// The columns' sum of squares along those components.
    pub kept: f64,
}

/// One for each number of components from 0 to `most`.
pub fn stages(spectrum: &Spectrum, most: usize, context: &Context) -> Result<Vec<Stage>> {
    let values = &spectrum.values[..spectrum.rank];
    let pairs = spectrum.xty.iter().zip(values);
    let mut unexplained: Vec<f64> = pairs.map(|(xty, value)| xty / value.sqrt()).collect();
    let least = EXHAUSTED * length(&unexplained);
    let mut earlier: Vec<Vec<f64>> = Vec::new();
    let mut stage = Stage {
        coefficients: vec![0.0; spectrum.vectors.nrows()],
        kept: 0.0,
    };
    let mut stages = vec![stage.clone()];
    while earlier.len() < most.min(spectrum.rank) && length(&unexplained) > least {
        context.checkpoint()?;
        let scores = next_scores(values, &unexplained, &earlier);
        let slope = dot(&scores, &unexplained);
        add_scaled(&mut unexplained, -slope, &scores);
        for (index, (score, value)) in scores.iter().zip(values).enumerate() {
            let vector = spectrum.vectors.column(index);
            let weight = slope * score / value.sqrt();
            add_scaled(&mut stage.coefficients, weight, vector.as_slice());
        }
        stage.kept += sum_of_squares(&scores, Some(values));
        stages.push(stage.clone());
        earlier.push(scores);
    }
    stages.resize(most + 1, stage);
    Ok(stages)
}

fn length(values: &[f64]) -> f64 {
    dot(values, values).sqrt()
}

/// Of unit length.
fn next_scores(values: &[f64], unexplained: &[f64], earlier: &[Vec<f64>]) -> Vec<f64> {
    let pairs = values.iter().zip(unexplained);
    let mut scores: Vec<f64> = pairs.map(|(value, part)| value * part).collect();
    // The second pass removes what the first one's rounding left.
    for other in earlier.iter().chain(earlier) {
        let overlap = dot(&scores, other);
        add_scaled(&mut scores, -overlap, other);
    }
    let size = length(&scores);
    scores.iter().map(|score| score / size).collect()
}
