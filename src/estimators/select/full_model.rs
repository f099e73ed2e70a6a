//! The model with every candidate term. All that selection takes from rows, it takes here.

use super::criterion::SubsetFit;
use super::selected::sums_of_squares;
use crate::context::Context;
use crate::error::Result;
use crate::formula::{Formula, Memory, Recipe, Unseen};
use crate::model::{Fit, FoldMoments, Purpose, Sample, Spec, StandardErrors};
use crate::numeric::moments::{Moments, Problem};
use crate::resample::{FoldLoss, Folds};
use crate::table::Rows;
use std::sync::Arc;

pub struct FullModel<'a> {
    pub spec: &'a Spec,
    /// Of the rows on which every candidate term is known.
    pub sample: &'a Sample,
    pub context: &'a Context,
}

/// The rows that subsets are fitted on.
#[derive(Clone)]
pub enum Train {
    All,
    Fold(Rows),
}

/// Held-out rows that can be predicted, with the full design's cross-products on them.
pub struct TestRows {
    pub rows: Rows,
    pub moments: Moments,
}

/// The full design, learnt from some rows and applied to others.
pub struct Relearnt {
    pub recipe: Arc<Recipe>,
    pub train_moments: Moments,
    pub test: TestRows,
}

/// A subset's fit, and its loss on the test rows if there are any.
pub struct Evaluation {
    pub fit: SubsetFit,
    pub test_loss: FoldLoss,
}

impl FullModel<'_> {
    pub fn recipe(&self) -> &Recipe {
        &self.sample.recipe
    }

    pub fn formula(&self) -> &Formula {
        &self.recipe().formula
    }

    pub fn term_count(&self) -> usize {
        self.recipe().term_slots.len()
    }

    pub fn all_terms(&self) -> Vec<usize> {
        (0..self.term_count()).collect()
    }

    pub fn has_classic_errors(&self) -> bool {
        self.spec.errors == StandardErrors::Classic && self.spec.roles.cluster.is_none()
    }

    /// The full design's cross-products on all the rows.
    pub fn moments(&self) -> Result<Moments> {
        moments_of(self.sample, self.context)
    }

    /// The same by fold, provided that no fold would learn another design.
    pub fn fold_moments<'f>(&self, folds: &'f Folds) -> Result<Option<FoldMoments<'f>>> {
        if self.spec.formula.memory() > Memory::BasisOnly {
            return Ok(None);
        }
        FoldMoments::new(self.sample, folds, self.context)
    }

    /// Learns the full design from `train`, and keeps those of `test` that have a row in it.
    pub fn relearn(&self, train: &Train, test: &Rows) -> Result<Relearnt> {
        let relearnt;
        let sample = match train {
            Train::All => self.sample,
            Train::Fold(rows) => {
                relearnt = self.sample.relearn(rows, self.context)?;
                &relearnt
            }
        };
        let train_moments = moments_of(sample, self.context)?;
        let test_set = sample.test_set(test, self.context)?;
        let test_problem = Problem {
            columns: &test_set.design,
            response: &test_set.target,
            weights: test_set.design.rows.frequencies(),
            intercept: sample.formula.intercept,
        };
        let test = TestRows {
            rows: test_set.design.rows.clone(),
            moments: Moments::shifted(&test_problem, &train_moments.shift)?,
        };
        Ok(Relearnt {
            recipe: sample.recipe.clone(),
            train_moments,
            test,
        })
    }

    /// The general route to a subset's fit, which learns everything from `train`.
    pub fn refit(
        &self,
        subset: &[usize],
        train: &Train,
        test: Option<&TestRows>,
    ) -> Result<Evaluation> {
        let model = self.estimate(subset, train)?;
        let test_loss = match test {
            Some(test) => self.test_loss(&model, &test.rows)?,
            None => FoldLoss::default(),
        };
        let sums = sums_of_squares(&model)?;
        let fit = SubsetFit {
            rss: sums.rss(),
            rank: sums.solution.rank(),
        };
        Ok(Evaluation { fit, test_loss })
    }

    /// These terms, in this order, on all the rows and with the user's standard errors.
    pub fn fit_with_errors(&self, terms: &[usize]) -> Result<Fit> {
        let sample = self.sample_of(terms, &Train::All)?;
        self.spec
            .fit_sample(Purpose::Inference, sample, self.context)
    }

    /// Those of `test` whose prediction from every term is determined by `train`.
    pub fn estimable_rows(&self, train: &Train, test: &Rows) -> Result<Rows> {
        let predictor = self.estimate(&self.all_terms(), train)?.predictor;
        let predictions = predictor.predict(test, Unseen::Missing, self.context)?;
        let values = predictions.linear_predictor();
        Ok(test.filter(|position| !values[position].is_nan()))
    }

    fn sample_of(&self, terms: &[usize], train: &Train) -> Result<Sample> {
        let formula = self.spec.formula.with_terms(terms);
        match train {
            Train::All => self.sample.with_formula(formula, self.context),
            Train::Fold(rows) => self.spec.with_formula(formula).sample(rows, self.context),
        }
    }

    fn estimate(&self, terms: &[usize], train: &Train) -> Result<Fit> {
        let sample = self.sample_of(terms, train)?;
        self.spec
            .fit_sample(Purpose::Prediction, sample, self.context)
    }

    /// Every row counts, as it does in a sweep: which of them are scored is settled beforehand, for
    /// all subsets alike.
    fn test_loss(&self, model: &Fit, test: &Rows) -> Result<FoldLoss> {
        let test_set = model.sample()?.test_set(test, self.context)?;
        let predicted = model.predictor.function.evaluate(&test_set.design)?;
        let frequencies = test_set.design.rows.frequencies();
        Ok(FoldLoss::squared(&test_set.target, &predicted, frequencies))
    }
}

fn moments_of(sample: &Sample, context: &Context) -> Result<Moments> {
    let design = sample.design(context)?;
    let target = sample.target();
    Moments::of(&sample.problem(&design, &target))
}
