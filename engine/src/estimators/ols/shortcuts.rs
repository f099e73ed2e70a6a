//! Cross-validated predictions of least squares without a fit for each fold.
//!
//! They hold when neither a term's shape nor the weights are learnt from the rows, so that every
//! fold's problem is the whole problem on fewer rows.

use super::downdating::{LEAST_REMAINDER, WholeFit};
use super::solve::sums_of_squares;
use crate::context::Context;
use crate::error::Result;
use crate::formula::{Memory, Unseen};
use crate::model::{Coefficients, Family, FoldMoments, Predictor, Sample, leverages};
use crate::numeric::linear::Linear;
use crate::numeric::solve::from_moments;
use crate::resample::Folds;
use std::sync::Arc;

/// Up to so many groups, a fit for each is little more work than all the rows' coordinates.
const MOST_GROUPS_FITTED: usize = 20;

fn holds_for(sample: &Sample) -> bool {
    let is_learnt = sample.formula.memory() == Memory::Shape || sample.roles.weights_are_learnt();
    !is_learnt && sample.absorbed.is_empty()
}

pub fn fold_predictors(
    sample: &Sample,
    folds: &Folds,
    context: &Context,
) -> Result<Option<Vec<Predictor>>> {
    if !holds_for(sample) {
        return Ok(None);
    }
    let predictor = |function| predictor_of(sample, function, None);
    let functions = fold_functions(sample, folds, context)?;
    Ok(functions.map(|all| all.into_iter().map(predictor).collect()))
}

pub fn held_out(sample: &Sample, folds: &Folds, context: &Context) -> Result<Option<Vec<f64>>> {
    if !holds_for(sample) {
        return Ok(None);
    }
    if folds.is_row_by_row() {
        return by_leverage(sample, folds, context).map(Some);
    }
    match by_moments(sample, folds, context)? {
        None if suits_downdating(sample, folds) => by_downdating(sample, folds, context).map(Some),
        predictions => Ok(predictions),
    }
}

/// Whether it takes fewer products for each row than a fit for each fold would.
fn suits_downdating(sample: &Sample, folds: &Folds) -> bool {
    let (layout, groups) = (&sample.recipe.layout, folds.group_count());
    let by_downdating = layout.slots * layout.slots.min(sample.rows.len() / groups);
    let by_fitting = groups * (layout.dense.len() + layout.strips + 2).pow(2);
    folds.is_partition() && groups > MOST_GROUPS_FITTED && by_downdating < by_fitting
}

/// For groups that are too many to keep their moments, or of which some lose a direction.
fn by_downdating(sample: &Sample, folds: &Folds, context: &Context) -> Result<Vec<f64>> {
    let solution = sums_of_squares(sample, context)?.solution;
    let whole = WholeFit {
        sample,
        design: &sample.design(context)?,
        solution: &solution,
        residuals: &sample.residuals_of(&solution.linear, context)?,
    };
    let actual = sample.response.values();
    let by_fold = folds.each(context, |fold| {
        let Some(residuals) = whole.residuals_without(folds.members(fold))? else {
            return by_fitting(sample, folds, fold, context);
        };
        let pairs = folds.positions(fold).zip(residuals);
        Ok(pairs
            .map(|(position, residual)| actual[position] - residual)
            .collect())
    })?;
    let mut predictions = vec![f64::NAN; actual.len()];
    for (fold, values) in folds.held_out().zip(by_fold) {
        for (position, value) in folds.positions(fold).zip(values) {
            predictions[position] = value;
        }
    }
    Ok(predictions)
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
            by_fitting(sample, folds, folds.groups[position] as usize, context)?[0]
        });
    }
    Ok(predictions)
}

/// The predictions for a fold's rows; missing where the other rows do not determine them.
fn by_fitting(sample: &Sample, folds: &Folds, fold: usize, context: &Context) -> Result<Vec<f64>> {
    let training = sample.relearn(&folds.train(fold), context)?;
    let solution = sums_of_squares(&training, context)?.solution;
    let coefficients = Coefficients::of_solution(&solution, &training.recipe);
    let predictor = predictor_of(&training, solution.linear, Some(coefficients));
    let predictions = predictor.predict(&folds.test(fold), Unseen::Missing, context)?;
    Ok(predictions.linear_predictor().to_vec())
}

fn predictor_of(
    sample: &Sample,
    function: Linear,
    coefficients: Option<Coefficients>,
) -> Predictor {
    Predictor {
        recipe: sample.recipe.clone(),
        response: sample.response_scale.clone(),
        family: Family::GAUSSIAN,
        function: Arc::new(function),
        coefficients,
        noise: None,
        group_effects: Vec::new(),
        connected_sets: Default::default(),
    }
}

/// One for each fold that is held out, from the folds' cross-products; `None` where those do not
/// serve, as when a fold loses a direction.
fn fold_functions(
    sample: &Sample,
    folds: &Folds,
    context: &Context,
) -> Result<Option<Vec<Linear>>> {
    let Some(moments) = FoldMoments::new(sample, folds, context)? else {
        return Ok(None);
    };
    let mut functions = Vec::new();
    for fold in folds.held_out() {
        let training = moments.training(fold);
        let Some(solution) = from_moments(&training, sample.formula.intercept, context)? else {
            return Ok(None);
        };
        functions.push(solution.linear);
    }
    Ok(Some(functions))
}

/// This does without `Predictor::predict`, which would check every row's inputs again and compute
/// its offset again. They are the sample's own rows, and no fold that gets here loses a direction.
fn by_moments(sample: &Sample, folds: &Folds, context: &Context) -> Result<Option<Vec<f64>>> {
    let Some(functions) = fold_functions(sample, folds, context)? else {
        return Ok(None);
    };
    let design = sample.design(context)?;
    let mut predictions = vec![f64::NAN; sample.rows.len()];
    for (fold, function) in folds.held_out().zip(functions) {
        let values = function.apply(&design.over(&folds.test(fold)))?;
        for (position, value) in folds.positions(fold).zip(values) {
            let offset = sample.offset.as_ref();
            predictions[position] = value + offset.map_or(0.0, |offset| offset[position]);
        }
    }
    Ok(Some(predictions))
}
