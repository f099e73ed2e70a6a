//! A mixed model's residuals about its groups' own fits.

use crate::analysis::check::axes;
use crate::analysis::check::residuals::Residuals;
use crate::context::Context;
use crate::error::Result;
use crate::model::{EffectVariances, Fit};
use crate::numeric::kernels::{add_scaled, sum_of_squares};

pub fn sigma(fit: &Fit) -> f64 {
    fit.details.residual_sd().unwrap_or(f64::NAN)
}

pub fn residuals<'a>(fit: &Fit, context: &'a Context) -> Result<Residuals<'a>> {
    let sample = fit.sample()?;
    let rows = || 0..sample.rows.len();
    let root_weights: Vec<f64> = rows().map(|row| sample.precision(row).sqrt()).collect();
    let counts: Vec<f64> = rows().map(|row| sample.rows.frequency(row)).collect();
    let mut pearson = fit.residuals(context)?;
    for (residual, root) in pearson.iter_mut().zip(&root_weights) {
        *residual *= root;
    }
    // Of the fixed terms alone: the predicted effects go with the residuals by construction.
    let mut linear_predictor = fit.predictor.function.evaluate(&sample.design(context)?)?;
    if let Some(offset) = &sample.offset {
        add_scaled(&mut linear_predictor, 1.0, offset);
    }
    Ok(Residuals {
        fit: fit.clone(),
        context,
        root_weights,
        prior_weights: sample.precisions.clone(),
        deviance: None,
        leverages: leverages(fit, context)?,
        linear_predictor,
        predictors: axes::predictors(sample, context)?,
        rss: sum_of_squares(&pearson, Some(&counts)),
        n: sample.n(),
        pearson,
        counts,
    })
}

/// Each random term takes its share of what the others leave of a row's error. That is exact for one
/// term, but for the little that the fixed effects take.
fn leverages(fit: &Fit, context: &Context) -> Result<Vec<f64>> {
    let sample = fit.sample()?;
    let error_variance = sigma(fit).powi(2);
    let mut left = vec![1.0; sample.rows.len()];
    for term in fit.predictor.group_effects.chunks(1) {
        let variances = EffectVariances::of(term, &sample.rows, context)?;
        for (row, variance) in variances.iter().flat_map(|it| &it.seen).enumerate() {
            left[row] *= (1.0 - sample.precision(row) * variance / error_variance).max(0.0);
        }
    }
    Ok(left.into_iter().map(|share| 1.0 - share).collect())
}
