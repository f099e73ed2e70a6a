//! The values of λ to try, and the coefficients along them.

use super::active_set::ActiveSet;
use crate::error::Result;
use crate::estimators::standardised::Standardised;
use crate::numeric::linear::Linear;
use crate::numeric::stats::linspace;

/// As many as glmnet's.
const GRID_STEPS: usize = 100;

pub struct Path {
    /// Of the standardised columns, at each λ.
    pub coefficients: Vec<Vec<f64>>,
    /// Whether every λ was solved.
    pub has_converged: bool,
}

struct GridEnds {
    largest: f64,
    smallest: f64,
}

/// Descending, in equal ratios.
pub fn default_grid(design: &Standardised, mix: f64) -> Result<Vec<f64>> {
    let GridEnds { largest, smallest } = if mix == 0.0 {
        ridge_ends(design)?
    } else {
        sparse_ends(design, mix)
    };
    if largest <= 0.0 {
        return Ok(vec![0.0]);
    }
    let logs = linspace(0.0, (smallest / largest).ln(), GRID_STEPS);
    Ok(logs.into_iter().map(|log| largest * log.exp()).collect())
}

fn ridge_ends(design: &Standardised) -> Result<GridEnds> {
    /// Shrinks the strongest direction to a hundredth.
    const ABOVE_STRONGEST: f64 = 100.0;
    /// Spares the weakest direction.
    const BELOW_WEAKEST: f64 = 1e-3;
    /// The end where the weakest is nothing, as with dependent columns.
    const BELOW_STRONGEST: f64 = 1e-8;
    let eigenvalues = &design.spectrum()?.values;
    let strongest = eigenvalues.first().copied().unwrap_or(0.0);
    let weakest = eigenvalues.last().copied().unwrap_or(0.0);
    Ok(GridEnds {
        largest: ABOVE_STRONGEST * strongest,
        smallest: (BELOW_WEAKEST * weakest).max(BELOW_STRONGEST * strongest),
    })
}

/// From where every coefficient is zero.
fn sparse_ends(design: &Standardised, mix: f64) -> GridEnds {
    /// glmnet's ratio of the ends.
    const TALL_RATIO: f64 = 1e-4;
    /// A wide design is interpolated sooner.
    const WIDE_RATIO: f64 = 1e-3;
    /// A ridge this small beside a standardised column's squares hardly shrinks it.
    const NEGLIGIBLE_RIDGE: f64 = 1e-3;
    let largest = 2.0 * design.largest_xty() / mix;
    let is_tall = design.rows > design.width();
    let mut smallest = largest * if is_tall { TALL_RATIO } else { WIDE_RATIO };
    if mix < 1.0 {
        // The squared part does not grow with the response's units, so it needs its own reach.
        smallest = smallest.min(NEGLIGIBLE_RIDGE * design.rows as f64);
    }
    GridEnds { largest, smallest }
}

pub fn solve_path(design: &Standardised, lambdas: &[f64], mix: f64) -> Result<Path> {
    let mut solver = ActiveSet::new(design);
    let mut coefficients = Vec::with_capacity(lambdas.len());
    let mut has_converged = true;
    for &lambda in lambdas {
        if mix * lambda == 0.0 {
            let ridge = |eigenvalue: f64| (eigenvalue + lambda).recip();
            coefficients.push(design.spectrum()?.combination(ridge, usize::MAX));
        } else {
            has_converged &= solver.solve(lambda * mix / 2.0, lambda * (1.0 - mix))?;
            coefficients.push(solver.coefficients());
        }
    }
    Ok(Path {
        coefficients,
        has_converged,
    })
}

/// Whether cross-products are accurate enough down to the `least` λ; `None` for the default grid.
pub fn trusts_cross_products(design: &Standardised, least: Option<f64>, mix: f64) -> Result<bool> {
    match least {
        None => Ok(true),
        // An L1 part keeps the solution small, and with it the errors of cross-products.
        Some(lambda) if mix * lambda > 0.0 => Ok(true),
        Some(lambda) => design.is_well_conditioned(lambda),
    }
}

/// The degrees of freedom of the fit at `lambda`, its intercept aside.
pub fn effective_slopes(design: &Standardised, fit: &Linear, lambda: f64, mix: f64) -> Result<f64> {
    if mix != 0.0 {
        return Ok(nonzero(fit) as f64);
    }
    let spectrum = design.spectrum()?;
    let eigenvalues = spectrum.values.iter().take(spectrum.rank);
    Ok(eigenvalues.map(|value| value / (value + lambda)).sum())
}

/// The number of slopes that are not zero.
pub fn nonzero(linear: &Linear) -> usize {
    let slopes = &linear.weights[1..];
    slopes.iter().filter(|slope| **slope != 0.0).count()
}
