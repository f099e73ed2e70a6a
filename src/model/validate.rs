//! Cross-validation of any model, and the measures of error.

use super::{Family, Model, Units};
use crate::error::Result;
use crate::formula::Unseen;
use crate::numeric::stats::{centred_sum_of_squares, sum, sum_by};
use crate::resample::{Folds, Loss, Score};

/// Each row's response, and its prediction by a model that never saw it. Both are missing where there is none.
pub struct HeldOut {
    pub actual: Vec<f64>,
    pub predicted: Vec<f64>,
    pub frequencies: Option<Vec<f64>>,
    pub family: Family,
}

impl HeldOut {
    /// Repeats all that went into `model` in each fold.
    pub fn of(model: &dyn Model, folds: &Folds, units: Units) -> Result<Self> {
        let spec = model.spec();
        if folds.is_partition()
            && let Some(predicted) = spec.estimator.predict_without_group(
                spec,
                &folds.rows,
                &folds.groups,
                folds.group_count(),
            )?
        {
            let predicted = model.in_units(predicted, units);
            let actual = model.observed(&folds.rows, units)?.values().to_vec();
            return Ok(Self {
                actual,
                predicted,
                frequencies: spec.estimator.frequencies(&folds.rows)?,
                family: model.family(),
            });
        }
        Self::by_refitting(model, folds, units)
    }

    /// The general route, which the shortcuts are tested against.
    pub fn by_refitting(model: &dyn Model, folds: &Folds, units: Units) -> Result<Self> {
        let spec = model.spec();
        let parts = folds.each(|fold| {
            let (refitted, test) = (spec.fit(&folds.train(fold))?, folds.test(fold));
            Ok((
                refitted.observed(&test, units)?,
                refitted.predict(&test, Unseen::Missing, units)?,
            ))
        })?;
        let (mut actual, mut predicted) = (
            vec![f64::NAN; folds.rows.len()],
            vec![f64::NAN; folds.rows.len()],
        );
        for (fold, (observed, predictions)) in folds.held_out().zip(parts) {
            for (index, position) in folds.positions(fold).enumerate() {
                (actual[position], predicted[position]) =
                    (observed.values()[index], predictions[index]);
            }
        }
        Ok(Self {
            actual,
            predicted,
            frequencies: spec.estimator.frequencies(&folds.rows)?,
            family: model.family(),
        })
    }

    /// Held-out rows that could not be predicted.
    pub fn unscored(&self, folds: &Folds) -> usize {
        folds
            .held_out()
            .flat_map(|fold| folds.positions(fold))
            .filter(|&position| self.predicted[position].is_nan())
            .count()
    }

    /// Each fold's loss, as `family` measures it.
    pub fn losses(&self, folds: &Folds, family: Family) -> Vec<Loss> {
        let of_fold = |fold| {
            let scored = folds
                .positions(fold)
                .filter(|&position| !self.predicted[position].is_nan());
            scored.fold(Loss::default(), |loss, position| {
                let count = self
                    .frequencies
                    .as_ref()
                    .map_or(1.0, |counts| counts[position]);
                Loss {
                    total: loss.total
                        + count * family.loss(self.actual[position], self.predicted[position]),
                    count: loss.count + count,
                }
            })
        };
        folds.held_out().map(of_fold).collect()
    }

    pub fn score(&self, folds: &Folds, family: Family) -> Score {
        Score::pooled(self.losses(folds, family))
    }

    pub fn metrics(&self) -> Metrics {
        let scored: Vec<usize> = (0..self.actual.len())
            .filter(|&row| !(self.actual[row] - self.predicted[row]).is_nan())
            .collect();
        let pick = |values: &[f64]| scored.iter().map(|&row| values[row]).collect::<Vec<f64>>();
        let (actual, predicted, counts) = (
            pick(&self.actual),
            pick(&self.predicted),
            self.frequencies.as_deref().map(pick),
        );
        let n = counts.as_deref().map_or(scored.len() as f64, sum);
        let mean = |of: &dyn Fn(f64, f64) -> f64| {
            sum_by(scored.len(), &|i| {
                counts.as_ref().map_or(1.0, |counts| counts[i]) * of(actual[i], predicted[i])
            }) / n
        };
        let (mse, spread) = (
            mean(&|actual, predicted| (actual - predicted).powi(2)),
            centred_sum_of_squares(&actual, counts.as_deref()) / n,
        );
        Metrics {
            n,
            mse,
            mae: mean(&|actual, predicted| (actual - predicted).abs()),
            fvu: if spread > 0.0 { mse / spread } else { f64::NAN },
            loss: mean(&|actual, predicted| self.family.loss(actual, predicted)),
            accuracy: mean(&|actual, predicted| f64::from((predicted > 0.5) == (actual > 0.5))),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Metrics {
    pub n: f64,
    pub mae: f64,
    pub mse: f64,
    /// The fraction of variance unexplained, 1 − R².
    pub fvu: f64,
    pub loss: f64,
    /// Meaningful for a two-level response only.
    pub accuracy: f64,
}
