//! Cross-validated predictions of least squares without a fit per fold.
//!
//! They hold when no term's shape is learnt from the rows and the weights are given, so that every fold's design spans
//! what the whole design does on its rows.

use super::{Errors, Ols, Weights};
use crate::error::Result;
use crate::formula::Memory;
use crate::model::Spec;
use crate::numeric::moments::{Moments, Problem};
use crate::numeric::solve::from_moments;
use crate::resample::group_moments;
use crate::table::Rows;

pub fn predict_without_group(
    ols: &Ols,
    spec: &Spec,
    rows: &Rows,
    groups: &[u32],
    count: usize,
) -> Result<Option<Vec<f64>>> {
    if spec.formula.memory() == Memory::Shape || matches!(ols.weights, Some(Weights::Estimated(_)))
    {
        return Ok(None);
    }
    let fit = Ols {
        errors: Errors::Classic,
        ..ols.clone()
    }
    .solve(spec, rows)?;
    let training = &fit.training;
    if training.rows.len() != rows.len() {
        return Ok(None);
    }
    let without = |position: usize| rows.filter(|other| other != position).into_fold();
    if count == rows.len() {
        // Leaving a row out stretches its residual by 1/(1 − leverage).
        let mut predictions = Vec::new();
        for (position, (residual, leverage)) in fit
            .model()
            .residuals()?
            .into_iter()
            .zip(fit.leverages()?)
            .enumerate()
        {
            let rest = 1.0
                - leverage
                    * fit
                        .frequencies
                        .as_ref()
                        .map_or(1.0, |counts| counts[position]);
            predictions.push(if rest > 1e-4 {
                training.response.values()[position] - residual / rest
            } else {
                spec.fit(&without(position))?.predict(
                    &rows.at([position]),
                    crate::formula::Unseen::Missing,
                    crate::model::Units::Model,
                )?[0]
            });
        }
        return Ok(Some(predictions));
    }
    let (design, target, intercept) = (
        training.design()?,
        training.target(),
        spec.formula.intercept,
    );
    let problem = Problem {
        columns: &design,
        response: &target,
        weights: fit.weights.as_deref(),
        intercept,
    };
    let Some(by_group) = group_moments(&design, &problem, groups, count, |(first, last)| {
        first != last
    })?
    else {
        return Ok(None);
    };
    let mut predictions = training
        .offset
        .clone()
        .unwrap_or_else(|| vec![0.0; rows.len()]);
    for group in 0..count {
        let others = Moments::merged(by_group[..group].iter().chain(&by_group[group + 1..]));
        let Some(solution) = from_moments(&others, intercept)? else {
            return Ok(None);
        };
        let positions: Vec<usize> = (0..rows.len())
            .filter(|&position| groups[position] as usize == group)
            .collect();
        let values = solution
            .linear
            .apply(&design.over(&rows.at(positions.iter().copied())))?;
        positions
            .into_iter()
            .zip(values)
            .for_each(|(position, value)| predictions[position] += value);
    }
    Ok(Some(predictions))
}
