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

/// What the grid needs of the fit with no slopes.
#[derive(Clone, Copy)]
pub struct NullFit {
    /// The largest size of a column's product with its residuals, or its scores.
    pub largest_pull: f64,
    /// What the family multiplies a typical row's weight by.
    pub working_weight: f64,
}

impl NullFit {
    pub fn by_least_squares(design: &Standardised) -> Self {
        Self {
            largest_pull: design.largest_xty(),
            working_weight: 1.0,
        }
    }
}

struct GridEnds {
    largest: f64,
    smallest: f64,
}

/// Descending, in equal ratios.
pub fn default_grid(
    design: &Standardised,
    null: NullFit,
    observations: f64,
    mix: f64,
) -> Result<Vec<f64>> {
    let GridEnds { largest, smallest } = if mix == 0.0 {
        ridge_ends(design, null, observations)?
    } else {
        sparse_ends(design, null, observations, mix)
    };
    if largest <= 0.0 {
        return Ok(vec![0.0]);
    }
    let logs = linspace(0.0, (smallest / largest).ln(), GRID_STEPS);
    Ok(logs.into_iter().map(|log| largest * log.exp()).collect())
}

fn ridge_ends(design: &Standardised, null: NullFit, observations: f64) -> Result<GridEnds> {
    /// Shrinks the strongest direction to a hundredth.
    const ABOVE_STRONGEST: f64 = 100.0;
    /// Spares the weakest direction.
    const BELOW_WEAKEST: f64 = 1e-3;
    /// The end where the weakest is nothing, as with dependent columns.
    const BELOW_STRONGEST: f64 = 1e-8;
    let strongest = design.largest_eigenvalue()?;
    // A wide design has an eigenvalue for each observation, though copies of rows give zeros.
    let weakest =
        design.least_eigenvalue_among(design.width().min(observations.ceil() as usize))?;
    Ok(GridEnds {
        largest: null.working_weight * ABOVE_STRONGEST * strongest,
        smallest: null.working_weight * (BELOW_WEAKEST * weakest).max(BELOW_STRONGEST * strongest),
    })
}

/// From where every coefficient is zero.
fn sparse_ends(design: &Standardised, null: NullFit, observations: f64, mix: f64) -> GridEnds {
    /// glmnet's ratio of the ends.
    const TALL_RATIO: f64 = 1e-4;
    /// A wide design is interpolated sooner.
    const WIDE_RATIO: f64 = 1e-3;
    /// A ridge this small beside a standardised column's squares hardly shrinks it.
    const NEGLIGIBLE_RIDGE: f64 = 1e-3;
    let largest = 2.0 * null.largest_pull / mix;
    let is_tall = observations > design.width() as f64;
    let mut smallest = largest * if is_tall { TALL_RATIO } else { WIDE_RATIO };
    if mix < 1.0 {
        // The squared part does not grow with the response's units, so it needs its own reach.
        smallest = smallest.min(NEGLIGIBLE_RIDGE * null.working_weight * design.total_weight);
    }
    GridEnds { largest, smallest }
}

pub fn solve_path(design: &Standardised, lambdas: &[f64], mix: f64) -> Result<Path> {
    let mut solver = ActiveSet::new(design);
    let mut coefficients = Vec::with_capacity(lambdas.len());
    let mut has_converged = true;
    for &lambda in lambdas {
        if mix * lambda == 0.0 {
            coefficients.push(design.ridge_fit(lambda)?);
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
    design.effective_slopes(lambda)
}

/// The number of slopes that are not zero.
pub fn nonzero(linear: &Linear) -> usize {
    let slopes = &linear.weights[1..];
    slopes.iter().filter(|slope| **slope != 0.0).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::estimators::features::fixture::{Sample, assert_close};
    use crate::estimators::standardised::Scaling;

    fn standardised(sample: &Sample, weights: Option<&[f64]>, centre: bool) -> Standardised {
        let scaling = Scaling {
            centre,
            scale: true,
        };
        Standardised::from_columns(&sample.design(), &sample.target, weights, scaling).unwrap()
    }

    fn assert_same_path(counted: &Standardised, expanded: &Standardised, mix: f64) {
        let observations = expanded.total_weight;
        let grid_of = |design| {
            default_grid(design, NullFit::by_least_squares(design), observations, mix).unwrap()
        };
        let grid = grid_of(expanded);
        assert_close(&grid_of(counted), &grid, 1e-10);
        let actual = solve_path(counted, &grid, mix).unwrap().coefficients;
        let expected = solve_path(expanded, &grid, mix).unwrap().coefficients;
        assert_close(&actual.concat(), &expected.concat(), 1e-7);
    }

    #[test]
    fn frequencies_give_the_grid_and_the_path_of_copies() {
        // The second has fewer rows than columns, but more observations.
        for sample in [Sample::new(40, 5), Sample::new(8, 12)] {
            for centre in [true, false] {
                let counted = standardised(&sample, Some(&sample.frequencies), centre);
                let expanded = standardised(&sample.expanded(), None, centre);
                for mix in [0.0, 0.5, 1.0] {
                    assert_same_path(&counted, &expanded, mix);
                }
            }
        }
    }

    #[test]
    fn equal_weights_of_any_size_divide_lambda() {
        let sample = Sample::new(40, 5);
        let plain = solve_path(&standardised(&sample, None, true), &[20.0], 0.5).unwrap();
        for weight in [0.3, 1e15] {
            let design = standardised(&sample, Some(&[weight; 40]), true);
            let weighted = solve_path(&design, &[20.0 * weight], 0.5).unwrap();
            assert_close(&weighted.coefficients[0], &plain.coefficients[0], 1e-12);
        }
    }
}
