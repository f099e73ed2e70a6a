//! The number of trees, by cross-validation. The folds grow side by side until their pooled error
//! has stopped falling.

use super::grow::{Booster, Growth};
use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::estimators::ensemble::nodes::Values;
use crate::estimators::features::weight_of;
use crate::model::{Family, Loss, Sample, Units};
use crate::numeric::Matrix;
use crate::numeric::columns::{Columns, in_parallel};
use crate::numeric::kernels::add_scaled;
use crate::report::figure::Scale;
use crate::resample::{Choice, Curve, FoldLoss, Folds, Measure, Score, Validation};
use rayon::prelude::*;

pub const MOST_TREES_TRIED: usize = 5000;
/// The trees that each fold adds between two looks at the error.
const ROUND: usize = 10;
/// It goes on for this many trees over the rate, 50 at the usual one, after the last improvement.
const PATIENCE: f64 = 5.0;
const LEAST_PATIENCE: f64 = 20.0;
/// A fall in the error by less than this share is not worth more trees.
const LEAST_IMPROVEMENT: f64 = 1e-3;
/// So many held-out observations place the lowest error as well as all would.
const ENOUGH_HELD_OUT: f64 = 10_000.0;
/// A standard error needs two.
const FEWEST_FOLDS: usize = 2;
/// What a fold keeps of each row, besides half a word for each column.
const WORDS_PER_ROW: f64 = 8.0;

pub struct Validator<'a> {
    pub growth: Growth,
    pub family: Family,
    pub validation: &'a Validation,
    /// Otherwise a large sample is validated on its first few folds.
    pub uses_every_fold: bool,
}

/// One fold's boosting, and its held-out rows.
struct Trial {
    booster: Box<dyn Booster>,
    columns: Matrix,
    response: Vec<f64>,
    frequencies: Option<Vec<f64>>,
    linear_predictor: Vec<f64>,
}

impl Trial {
    /// The held-out loss after each tree of a round.
    fn advance(&mut self, family: Family, context: &Context) -> Result<Vec<FoldLoss>> {
        let mut losses = Vec::with_capacity(ROUND);
        for _ in 0..ROUND {
            let tree = self.booster.add_tree(context)?;
            tree.add_predictions(
                Values::of(&self.columns),
                |row| row,
                &mut self.linear_predictor,
            );
            losses.push(self.loss(family));
        }
        Ok(losses)
    }

    fn loss(&self, family: Family) -> FoldLoss {
        let mut loss = FoldLoss::default();
        let pairs = self.response.iter().zip(&self.linear_predictor);
        for (row, (&actual, &eta)) in pairs.enumerate() {
            let frequency = weight_of(self.frequencies.as_deref(), row);
            loss.add(family.loss().of(actual, family.mean(eta)), frequency);
        }
        loss
    }
}

/// How many trees have come since the last that lowered the error by enough.
fn trees_without_improvement(scores: &[Score]) -> usize {
    let mut to_beat = f64::INFINITY;
    let mut count = 0;
    for score in scores {
        count += 1;
        if score.mean < to_beat {
            to_beat = (1.0 - LEAST_IMPROVEMENT) * score.mean;
            count = 0;
        }
    }
    count
}

impl Validator<'_> {
    fn trial(
        &self,
        sample: &Sample,
        folds: &Folds,
        fold: usize,
        context: &Context,
    ) -> Result<Trial> {
        let training = sample.relearn(&folds.train(fold), context)?;
        let design = training.test_set(&folds.test(fold), context)?.design;
        let booster = self.growth.start(&training, self.family, context)?;
        let mut linear_predictor = vec![booster.constant(); design.rows.len()];
        if let Some(offset) = design.offset()? {
            add_scaled(&mut linear_predictor, 1.0, &offset);
        }
        let response = training
            .response_scale
            .observed(&design.rows, Units::Model)?;
        Ok(Trial {
            booster,
            columns: design.whole()?,
            response: response.values().to_vec(),
            frequencies: design.rows.frequencies().map(<[f64]>::to_vec),
            linear_predictor,
        })
    }

    fn scores(&self, trials: &mut [Trial], folds: &Folds, context: &Context) -> Result<Vec<Score>> {
        let task = context.start("choosing the number of trees", MOST_TREES_TRIED / ROUND);
        let patience = (PATIENCE / self.growth.rate).max(LEAST_PATIENCE) as usize;
        let mut scores = Vec::new();
        while scores.len() < MOST_TREES_TRIED && trees_without_improvement(&scores) < patience {
            let advance = |trial: &mut Trial| trial.advance(self.family, context);
            let by_fold: Result<Vec<_>> = trials.par_iter_mut().map(advance).collect();
            scores.extend(folds.scores(&by_fold?));
            task.step()?;
        }
        Ok(scores)
    }

    pub fn curve(&self, sample: &Sample, context: &Context) -> Result<Curve> {
        let mut folds = sample.folds(&self.validation.plan)?;
        if !self.uses_every_fold {
            folds = folds.first_few(ENOUGH_HELD_OUT, FEWEST_FOLDS);
        }
        let used = Vec::from_iter(folds.held_out());
        let row_words = WORDS_PER_ROW + sample.recipe.layout.slots as f64 / 2.0;
        let words = row_words * sample.rows.len() as f64 * used.len() as f64;
        require_memory(words, "choosing the number of trees")
            .map_err(|error| error.hint("give trees=, or fewer folds="))?;
        let mut trials = in_parallel(&used, |&fold| {
            let place = format!("in fold {}", folds.names[fold]);
            let trial = self.trial(sample, &folds, fold, context);
            trial.map_err(|error| error.within(place))
        })?;
        let scores = self.scores(&mut trials, &folds, context)?;
        Ok(Curve {
            setting: "trees".into(),
            scale: Scale::Whole,
            values: (1..=scores.len()).map(|trees| trees as f64).collect(),
            choice: Choice::among(&scores, |step| step as f64, self.validation.rule)?,
            scores,
            measure: match self.family.loss() {
                Loss::LogLoss => Measure::LOG_LOSS,
                _ => Measure::MSE,
            },
            folds: folds.description,
        })
    }
}
