//! Cross-validation of any model, and the measures of error.

use super::error_sums::{ErrorSums, Metrics};
use super::family::Loss;
use super::fit::Fit;
use super::predictor::Predictor;
use super::response::Units;
use super::spec::{Purpose, Spec};
use crate::context::Context;
use crate::error::Result;
use crate::formula::Unseen;
use crate::numeric::stats::{sum, sum_by};
use crate::numeric::sums::Sums;
use crate::resample::{FoldLoss, Folds, Score};
use crate::table::Rows;

/// Some rows' responses and predictions. A row where either is missing is not scored.
#[derive(Clone, Default)]
pub struct Scored {
    pub actual: Vec<f64>,
    pub predicted: Vec<f64>,
    /// Times the trials, where the response is their share.
    pub frequencies: Option<Vec<f64>>,
}

/// For each of `folds.rows`, its prediction by a fit that never saw it. All that went into the
/// model is repeated in each fold.
pub fn held_out(fit: &Fit, folds: &Folds, units: Units, context: &Context) -> Result<Scored> {
    match by_shortcut(fit.procedure(), folds, units, context)? {
        Some(scored) => Ok(scored),
        None => held_out_by_refitting(fit.procedure(), folds, units, context),
    }
}

fn by_shortcut(
    spec: &Spec,
    folds: &Folds,
    units: Units,
    context: &Context,
) -> Result<Option<Scored>> {
    if spec.search.is_some() {
        return Ok(None);
    }
    let sample = spec.sample(&folds.rows, context)?;
    if sample.rows.len() != folds.rows.len() {
        return Ok(None);
    }
    let Some(eta) = spec.estimator.held_out_shortcut(&sample, folds, context)? else {
        return Ok(None);
    };
    let family = spec.family();
    let means = eta.into_iter().map(|value| family.mean(value));
    Ok(Some(Scored {
        actual: sample
            .response_scale
            .observed(&folds.rows, units)?
            .values()
            .to_vec(),
        predicted: sample.response_scale.in_units(means, units),
        frequencies: sample.response_scale.scoring_counts(&folds.rows)?,
    }))
}

/// The general route, which the shortcuts are tested against.
pub fn held_out_by_refitting(
    spec: &Spec,
    folds: &Folds,
    units: Units,
    context: &Context,
) -> Result<Scored> {
    let by_fold = folds.each(context, |fold| {
        let predictor = spec
            .fit_for(Purpose::Prediction, &folds.train(fold), context)?
            .predictor;
        Scored::of(&predictor, &folds.test(fold), units, context)
    })?;
    let mut scored = Scored {
        actual: vec![f64::NAN; folds.rows.len()],
        predicted: vec![f64::NAN; folds.rows.len()],
        frequencies: None,
    };
    for (fold, own) in folds.held_out().zip(by_fold) {
        for (index, position) in folds.positions(fold).enumerate() {
            scored.actual[position] = own.actual[index];
            scored.predicted[position] = own.predicted[index];
            if let Some(counts) = &own.frequencies {
                let all = || vec![1.0; folds.rows.len()];
                scored.frequencies.get_or_insert_with(all)[position] = counts[index];
            }
        }
    }
    Ok(scored)
}

impl Scored {
    /// Of held-out rows, which may have levels that the predictor never saw.
    pub(super) fn of(
        predictor: &Predictor,
        rows: &Rows,
        units: Units,
        context: &Context,
    ) -> Result<Self> {
        Ok(Self {
            actual: predictor.response.observed(rows, units)?.values().to_vec(),
            predicted: predictor
                .predict(rows, Unseen::Missing, context)?
                .means(units),
            frequencies: predictor.response.scoring_counts(rows)?,
        })
    }

    pub fn frequency(&self, position: usize) -> f64 {
        let frequencies = self.frequencies.as_ref();
        frequencies.map_or(1.0, |counts| counts[position])
    }

    pub(super) fn is_scored(&self, position: usize) -> bool {
        !(self.actual[position] - self.predicted[position]).is_nan()
    }

    /// The number of held-out observations that could not be predicted.
    pub fn unscored(&self, folds: &Folds) -> f64 {
        let held_out = folds.held_out().flat_map(|fold| folds.positions(fold));
        let unscored = held_out.filter(|&position| !self.is_scored(position));
        unscored.fold(0.0, |count, position| {
            count + folds.rows.frequency(position)
        })
    }

    /// One for each fold that is held out.
    pub fn fold_losses(&self, folds: &Folds, loss: Loss) -> Vec<FoldLoss> {
        let of_fold = |fold: usize| {
            let mut total = FoldLoss::default();
            for position in folds.positions(fold) {
                let value = loss.of(self.actual[position], self.predicted[position]);
                total.add(value, self.frequency(position));
            }
            total
        };
        folds.held_out().map(of_fold).collect()
    }

    pub fn score(&self, folds: &Folds, loss: Loss) -> Score {
        // A row's trials are held out together, so they must not pass for as many folds.
        let counts = self.frequencies.as_deref();
        let scale = counts.map_or(1.0, |counts| folds.rows.observations() / sum(counts));
        let in_rows = |fold: FoldLoss| FoldLoss {
            total: scale * fold.total,
            count: scale * fold.count,
        };
        folds.score(self.fold_losses(folds, loss).into_iter().map(in_rows))
    }

    fn without_unscored(&self) -> Self {
        let positions: Vec<usize> = (0..self.actual.len())
            .filter(|&at| self.is_scored(at))
            .collect();
        let pick = |values: &Vec<f64>| positions.iter().map(|&at| values[at]).collect();
        Self {
            actual: pick(&self.actual),
            predicted: pick(&self.predicted),
            frequencies: self.frequencies.as_ref().map(pick),
        }
    }

    fn total(&self, measure: impl Fn(f64, f64) -> f64) -> f64 {
        let term = |at: usize| self.frequency(at) * measure(self.actual[at], self.predicted[at]);
        sum_by(self.actual.len(), &term)
    }

    pub fn sums(&self, loss: Loss) -> ErrorSums {
        let scored = self.without_unscored();
        ErrorSums {
            actual: Sums::of(&scored.actual, scored.frequencies.as_deref()),
            absolute: scored.total(|actual, predicted| (actual - predicted).abs()),
            squared: scored.total(|actual, predicted| (actual - predicted).powi(2)),
            loss: scored.total(|actual, predicted| loss.of(actual, predicted)),
        }
    }

    pub fn metrics(&self, loss: Loss) -> Metrics {
        self.sums(loss).metrics()
    }
}
