//! Hendricks and Koenker's (1992) standard errors. The response's density at each row is read from
//! the distance between the fits of two nearby quantiles. Clustered scores follow Parente and Santos
//! Silva (2016).

use super::solver::Solver;
use crate::error::Result;
use crate::model::{DensitySandwich, Sample, with_baselines_left_out};
use crate::numeric::columns::in_parallel;
use crate::numeric::distributions::normal_quantile;
use crate::numeric::kernels::add_scaled;
use crate::numeric::moments::Problem;
use crate::numeric::solve::{Solution, least_squares};
use crate::numeric::stats::mean;
use std::f64::consts::TAU;

/// Hall and Sheather's bandwidth is the best for 95% intervals, and R uses it at any level.
const UPPER_LIMIT: f64 = 0.975;
/// Fits that are nearer than this share of the response's size have met, but for rounding.
const MET: f64 = 1e-10;
/// In place of no density, this share of the usual one keeps the bread regular and changes no
/// digit that is shown. With weights of zero, rounding could pass for the spread of a column that
/// only such rows have.
const TOKEN_DENSITY: f64 = 1e-8;
/// With fewer rows between the two fits for each of many levels, many a level's fits nearly meet, and
/// the densities that they give are far too high.
const ROWS_BETWEEN_PER_LEVEL: f64 = 12.0;
/// With fewer beyond the quantile, each level's fit is at its most extreme row, and no density can
/// be read there.
pub const LEAST_IN_TAIL_PER_LEVEL: f64 = 2.0;
/// Up to so many levels, the standard errors are R's.
const FEW_LEVELS: usize = 30;
/// The bandwidth is widened to at most this share of the way to the nearer end.
const MOST_OF_TAIL: f64 = 0.8;

/// Hall and Sheather's, widened beside many small levels; `None` if they are too small for any.
pub fn bandwidth(tau: f64, n: f64, levels: usize) -> Option<f64> {
    if levels <= FEW_LEVELS {
        return Some(hall_sheather(tau, n));
    }
    let (tail, per_level) = (tau.min(1.0 - tau), n / levels as f64);
    let enough = (ROWS_BETWEEN_PER_LEVEL / (2.0 * per_level)).min(MOST_OF_TAIL * tail);
    (tail * per_level >= LEAST_IN_TAIL_PER_LEVEL).then(|| hall_sheather(tau, n).max(enough))
}

/// Hall and Sheather's (1988) bandwidth, halved until both quantiles exist.
fn hall_sheather(tau: f64, n: f64) -> f64 {
    // The lower tail keeps its digits.
    let tail = tau.min(1.0 - tau);
    let z = normal_quantile(tail);
    let density = (-z * z / 2.0).exp() / TAU.sqrt();
    let shape = 1.5 * density * density / (2.0 * z * z + 1.0);
    let mut bandwidth = (normal_quantile(UPPER_LIMIT).powi(2) * shape / n).cbrt();
    while bandwidth >= tail {
        bandwidth /= 2.0;
    }
    bandwidth
}

/// At each row, times its precision; zero where the two fits meet or cross.
pub fn densities(
    solver: &Solver,
    sample: &Sample,
    tau: f64,
    bandwidth: f64,
    residuals: &[f64],
) -> Result<Vec<f64>> {
    let fits = in_parallel(&[tau + bandwidth, tau - bandwidth], |&other| {
        Ok(solver.solve_from(tau, residuals, other)?.linear)
    })?;
    let mut difference = fits[0].clone();
    add_scaled(&mut difference.weights, -1.0, &fits[1].weights);
    let mut values = difference.apply(solver.problem.columns)?;
    for (row, value) in values.iter_mut().enumerate() {
        let is_apart = *value > MET * solver.geometry.typical;
        *value = if is_apart {
            2.0 * bandwidth * sample.precision(row) / *value
        } else {
            0.0
        };
    }
    Ok(values)
}

pub fn sandwich(
    solver: &Solver,
    sample: &Sample,
    tau: f64,
    residuals: &[f64],
    mut densities: Vec<f64>,
) -> Result<DensitySandwich> {
    let rank = solver.geometry.coordinates.width;
    let token = token_density(&densities);
    let mut without_density = Vec::new();
    for (row, density) in (0..).zip(&mut densities).filter(|pair| *pair.1 == 0.0) {
        without_density.push(row);
        *density = token;
    }
    let bread = bread_under(&densities, solver, sample)?;
    Ok(DensitySandwich {
        bread,
        densities,
        scores: scores(sample, tau, residuals),
        without_density,
        df_resid: (sample.n() - rank as f64).max(0.0),
    })
}

/// The usual density is the harmonic mean, which the rows where the fits nearly meet cannot inflate.
fn token_density(densities: &[f64]) -> f64 {
    let positive = densities.iter().filter(|density| **density > 0.0);
    let sparsities: Vec<f64> = positive.map(|density| density.recip()).collect();
    if sparsities.is_empty() {
        return 1.0;
    }
    TOKEN_DENSITY / mean(&sparsities)
}

fn bread_under(densities: &[f64], solver: &Solver, sample: &Sample) -> Result<Solution> {
    let rows = densities.iter().enumerate();
    let weights: Vec<f64> = rows
        .map(|(row, density)| density * sample.rows.frequency(row))
        .collect();
    // Only the columns matter, and the response's outliers would be taken for their rounding.
    let solution = least_squares(&Problem {
        weights: Some(&weights),
        response: &vec![0.0; weights.len()],
        ..solver.problem
    })?;
    with_baselines_left_out(solution, &sample.recipe, solver.problem.columns.context())
}

fn scores(sample: &Sample, tau: f64, residuals: &[f64]) -> Vec<f64> {
    let deviation = (tau * (1.0 - tau)).sqrt();
    let score = |residual: f64| match sample.roles.cluster {
        None => deviation,
        Some(_) if residual == 0.0 => 0.0,
        Some(_) => tau - f64::from(residual < 0.0),
    };
    let rows = residuals.iter().enumerate();
    rows.map(|(row, &residual)| sample.precision(row) * score(residual))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_small_levels_widen_the_bandwidth_or_leave_none() {
        assert_eq!(bandwidth(0.5, 2400.0, 30), Some(hall_sheather(0.5, 2400.0)));
        assert_eq!(bandwidth(0.5, 2400.0, 100), Some(0.25));
        assert_eq!(bandwidth(0.5, 2400.0, 400), Some(0.4));
        assert_eq!(bandwidth(0.9, 2400.0, 400), None);
    }
}
