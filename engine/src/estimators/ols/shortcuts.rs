//! Cross-validated predictions of least squares without a fit for each fold.
//!
//! They hold when neither a term's shape nor the weights are learnt from the rows, so that every
//! fold's problem is the whole problem on fewer rows.

use super::solve::sums_of_squares;
use crate::context::Context;
use crate::error::Result;
use crate::formula::{Memory, Unseen};
use crate::model::{Coefficients, Family, FoldMoments, Predictor, Sample, leverages};
use crate::numeric::solve::from_moments;
use crate::resample::Folds;
use std::sync::Arc;

/// Dividing a residual by less than this would magnify its rounding, so that fold is fitted.
const LEAST_REMAINDER: f64 = 1e-4;

pub fn held_out(sample: &Sample, folds: &Folds, context: &Context) -> Result<Option<Vec<f64>>> {
    let is_learnt = sample.formula.memory() == Memory::Shape || sample.roles.weights_are_learnt();
    if is_learnt || !sample.absorbed.is_empty() {
        return Ok(None);
    }
    if folds.is_row_by_row() {
        return by_leverage(sample, folds, context).map(Some);
    }
    by_moments(sample, folds, context)
}

/// Leaving a row out stretches its residual by 1/(1 − leverage).
fn by_leverage(sample: &Sample, folds: &Folds, context: &Context) -> Result<Vec<f64>> {
    let solution = sums_of_squares(sample, context)?.solution;
    let residuals = sample.residuals_of(&solution.linear, context)?;
    let design = sample.design(context)?;
    let leverages = leverages(&design, &solution, sample.precisions.as_deref())?;
    let mut predictions = Vec::with_capacity(residuals.len());
    for (position, actual) in sample.response.values().iter().enumerate() {
        let remainder = 1.0 - leverages[position] * folds.copies_left_out(position);
        let is_exact = remainder > LEAST_REMAINDER && leverages[position] < 1.0;
        predictions.push(if is_exact {
            actual - residuals[position] / remainder
        } else {
            by_fitting(sample, folds, folds.groups[position] as usize, context)?
        });
    }
    Ok(predictions)
}

/// The prediction for a fold's one row; missing if the other rows do not determine it.
fn by_fitting(sample: &Sample, folds: &Folds, fold: usize, context: &Context) -> Result<f64> {
    let training = sample.relearn(&folds.train(fold), context)?;
    let solution = sums_of_squares(&training, context)?.solution;
    let coefficients = Coefficients::of_solution(&solution, &training.recipe);
    let predictor = Predictor {
        recipe: training.recipe,
        response: training.response_scale,
        family: Family::GAUSSIAN,
        function: Arc::new(solution.linear),
        coefficients: Some(coefficients),
        noise: None,
        group_effects: Vec::new(),
        connected_sets: Default::default(),
    };
    let predictions = predictor.predict(&folds.test(fold), Unseen::Missing, context)?;
    Ok(predictions.linear_predictor()[0])
}

/// This does without `Predictor::predict`, which would check every row's inputs again and compute
/// its offset again. They are the sample's own rows, and no fold that gets here loses a direction.
fn by_moments(sample: &Sample, folds: &Folds, context: &Context) -> Result<Option<Vec<f64>>> {
    let Some(moments) = FoldMoments::new(sample, folds, context)? else {
        return Ok(None);
    };
    let design = sample.design(context)?;
    let intercept = sample.formula.intercept;
    let mut predictions = vec![f64::NAN; sample.rows.len()];
    for fold in folds.held_out() {
        let Some(solution) = from_moments(&moments.training(fold), intercept, context)? else {
            return Ok(None);
        };
        let values = solution.linear.apply(&design.over(&folds.test(fold)))?;
        for (position, value) in folds.positions(fold).zip(values) {
            let offset = sample.offset.as_ref();
            predictions[position] = value + offset.map_or(0.0, |offset| offset[position]);
        }
    }
    Ok(Some(predictions))
}
