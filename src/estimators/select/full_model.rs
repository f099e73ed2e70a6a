//! The model with every candidate term. All that selection takes from rows, it takes here.

use super::criterion::SubsetFit;
use crate::error::Result;
use crate::estimators::ols::{Errors, Ols, OlsFit, Weights, weights_of};
use crate::formula::{Coding, Formula, Memory, Recipe, Unseen};
use crate::model::{Estimator, Spec, Training};
use crate::numeric::moments::{Moments, Problem};
use crate::numeric::solve::sum_of_squares;
use crate::numeric::stats::sum;
use crate::resample::{Folds, Loss};
use crate::table::Rows;
use std::sync::Arc;

pub struct FullModel {
    training: Training,
    /// With classic errors: no criterion reads a candidate's covariance.
    ols: Ols,
    /// The whole formula, by `ols`.
    spec: Spec,
}

/// The full design's cross-products on all the rows.
pub struct SampleMoments {
    pub total: Moments,
    /// Those of each group of the folds, if they can stand in for the folds' rows.
    pub by_group: Option<Vec<Moments>>,
}

/// Held-out rows that can be predicted, with the full design's cross-products on them.
pub struct TestSet {
    pub rows: Rows,
    pub moments: Moments,
}

/// The full design, learnt from some rows and applied to others.
pub struct Relearnt {
    pub recipe: Recipe,
    pub train_moments: Moments,
    pub test: TestSet,
}

/// A subset's fit, and its loss on the test set if there is one.
pub struct Evaluation {
    pub fit: SubsetFit,
    pub test_loss: Loss,
}

impl FullModel {
    pub fn new(ols: &Ols, search: &Spec, rows: &Rows) -> Result<Self> {
        let training = Training::new(search, rows, Coding::Contrasts)?;
        let ols = Ols {
            errors: Errors::Classic,
            ..ols.clone()
        };
        let spec = Spec {
            formula: search.formula.clone(),
            estimator: Arc::new(ols.clone()),
        };
        Ok(Self {
            training,
            ols,
            spec,
        })
    }

    /// The rows on which every candidate term is known.
    pub fn rows(&self) -> &Rows {
        &self.training.rows
    }

    pub fn recipe(&self) -> &Recipe {
        &self.training.recipe
    }

    pub fn formula(&self) -> &Formula {
        &self.recipe().formula
    }

    pub fn term_count(&self) -> usize {
        self.recipe().term_slots.len()
    }

    pub fn is_weighted(&self) -> bool {
        self.ols.weights.is_some()
    }

    /// The number of rows, each counted as often as its frequency says.
    pub fn observation_count(&self) -> f64 {
        match self.frequencies(self.rows()) {
            Some(frequencies) => sum(&frequencies),
            None => self.rows().len() as f64,
        }
    }

    pub fn sum_log_weights(&self) -> Result<f64> {
        let Some(mut logs) = self.precisions(self.rows())? else {
            return Ok(0.0);
        };
        for value in &mut logs {
            *value = value.ln();
        }
        Ok(self.times_frequencies(logs, self.rows()).iter().sum())
    }

    /// With `folds`, also by group, provided that no fold would learn another design.
    pub fn moments(&self, folds: Option<&Folds>) -> Result<SampleMoments> {
        let design = self.training.design()?;
        let weights = self.row_weights(self.rows())?;
        let problem = Problem {
            columns: &design,
            response: &self.training.target(),
            weights: weights.as_deref(),
            intercept: self.spec.formula.intercept,
        };
        let may_share = self.spec.formula.memory() <= Memory::BasisOnly && !self.is_weighted();
        let by_group = match folds {
            Some(folds) if may_share => folds.moments(&design, &problem)?,
            _ => None,
        };
        let total = match &by_group {
            Some(groups) => Moments::merged(groups),
            None => Moments::of(&problem)?,
        };
        Ok(SampleMoments { total, by_group })
    }

    /// Learns the full design from `train`, and keeps those of `test` that it can predict.
    pub fn relearn(&self, train: &Rows, test: &Rows) -> Result<Relearnt> {
        let intercept = self.spec.formula.intercept;
        let training = Training::new(&self.spec, train, Coding::Contrasts)?;
        let train_moments = Moments::of(&Problem {
            columns: &training.design()?,
            response: &training.target(),
            weights: self.row_weights(train)?.as_deref(),
            intercept,
        })?;
        let (design, target) = training.held_out(test, Unseen::Missing)?;
        let frequencies = self.frequencies(&design.rows);
        let test_problem = Problem {
            columns: &design,
            response: &target,
            weights: frequencies.as_deref(),
            intercept,
        };
        let test = TestSet {
            rows: design.rows.clone(),
            moments: Moments::shifted(&test_problem, &train_moments.shift)?,
        };
        Ok(Relearnt {
            recipe: training.recipe.clone(),
            train_moments,
            test,
        })
    }

    /// The general route to a subset's fit, which learns everything from `train`.
    pub fn refit(
        &self,
        subset: &[usize],
        train: &Rows,
        test: Option<&TestSet>,
    ) -> Result<Evaluation> {
        let spec = self.spec.with_formula(self.spec.formula.with_terms(subset));
        let model = self.ols.solve(&spec, train)?;
        let test_loss = match test {
            Some(test) => self.test_loss(&model, test)?,
            None => Loss::default(),
        };
        let fit = SubsetFit {
            rss: model.solution.rss,
            rank: model.solution.rank(),
        };
        Ok(Evaluation { fit, test_loss })
    }

    /// The model that the user gets: by their own `ols`, on the rows that the search used.
    pub fn fit_selected(&self, ols: &Ols, subset: &[usize]) -> Result<OlsFit> {
        let spec = Spec::new(self.spec.formula.with_terms(subset), ols.clone());
        let mut model = ols.solve(&spec, self.rows())?;
        model.training.dropped = self.training.dropped.clone();
        Ok(model)
    }

    fn test_loss(&self, model: &OlsFit, test: &TestSet) -> Result<Loss> {
        let (design, target) = model.training.held_out(&test.rows, Unseen::Missing)?;
        let predictions = model.solution.linear.apply(&design)?;
        let errors: Vec<f64> = target
            .iter()
            .zip(predictions)
            .map(|(actual, predicted)| actual - predicted)
            .collect();
        Ok(Loss {
            total: sum_of_squares(&errors, self.frequencies(&design.rows).as_deref()),
            count: test.moments.weight(),
        })
    }

    /// A held-out table need not have the column of frequencies, so its absence is no error.
    fn frequencies(&self, rows: &Rows) -> Option<Vec<f64>> {
        self.ols.frequencies(rows).unwrap_or_default()
    }

    fn precisions(&self, rows: &Rows) -> Result<Option<Vec<f64>>> {
        match &self.ols.weights {
            Some(Weights::Given(variable)) => Ok(Some(weights_of(variable, rows)?)),
            _ => Ok(None),
        }
    }

    /// Each row's precision times its frequency.
    fn row_weights(&self, rows: &Rows) -> Result<Option<Vec<f64>>> {
        Ok(match self.precisions(rows)? {
            Some(precisions) => Some(self.times_frequencies(precisions, rows)),
            None => self.frequencies(rows),
        })
    }

    fn times_frequencies(&self, mut values: Vec<f64>, rows: &Rows) -> Vec<f64> {
        if let Some(frequencies) = self.frequencies(rows) {
            for (value, frequency) in values.iter_mut().zip(frequencies) {
                *value *= frequency;
            }
        }
        values
    }
}
