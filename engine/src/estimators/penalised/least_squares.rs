//! The search along λ where the loss is RSS.

use super::candidates::{Candidates, LambdaSearch, chosen_step};
use super::path::{NullFit, default_grid, effective_slopes, solve_path};
use crate::error::Result;
use crate::estimators::standardised::{Prepared, Series};
use crate::numeric::linear::Linear;
use crate::resample::{Folds, Measure, Score};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub fn search(
    candidates: &mut Candidates,
    series: &Series,
    prepared: &Prepared,
) -> Result<LambdaSearch> {
    let design = &prepared.design;
    let mix = candidates.mix;
    if candidates.lambdas.is_empty() {
        let null = NullFit::by_least_squares(design);
        candidates.lambdas = default_grid(design, null, series.sample.n(), mix)?;
    }
    let validate = |folds| validate(candidates, series, prepared, folds);
    let (whole, validated) = rayon::join(
        || solve_path(design, &candidates.lambdas, mix),
        || candidates.folds.map(validate).transpose(),
    );
    let whole = whole?;
    let (scores, folds_converged) = validated?.unzip();
    let curve = candidates.curve(scores, Measure::MSE)?;
    let chosen = chosen_step(curve.as_ref());
    let path = whole.coefficients.iter();
    let fits: Vec<Linear> = path.map(|slopes| design.linear(slopes)).collect();
    Ok(LambdaSearch {
        effective_slopes: effective_slopes(design, &fits[chosen], candidates.lambdas[chosen], mix)?,
        fits,
        curve,
        has_converged: whole.has_converged && folds_converged.unwrap_or(true),
    })
}

/// The scores, and whether every fold converged.
fn validate(
    candidates: &Candidates,
    series: &Series,
    prepared: &Prepared,
    folds: &Folds,
) -> Result<(Vec<Score>, bool)> {
    let has_converged = AtomicBool::new(true);
    let scores = series.validate(prepared, folds, &|design| {
        let path = solve_path(design, &candidates.lambdas, candidates.mix)?;
        has_converged.fetch_and(path.has_converged, Relaxed);
        Ok(path.coefficients)
    })?;
    Ok((scores, has_converged.into_inner()))
}
