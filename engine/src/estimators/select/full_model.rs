//! The model with every candidate term. All that selection takes from rows, it takes here.

use super::criterion::{Evaluation, SubsetFit};
use super::full_fit::FullFit;
use super::likelihood;
use super::projection::Projection;
use crate::context::Context;
use crate::error::Result;
use crate::estimators::ols::Ols;
use crate::formula::{Formula, Memory, Recipe, Unseen};
use crate::model::scanned::Estimable;
use crate::model::{Family, Fit, FoldMoments, Purpose, Sample, Spec, StandardErrors};
use crate::numeric::columns::in_turn_if;
use crate::numeric::linear::Linear;
use crate::numeric::moments::{Moments, Problem};
use crate::numeric::regression::{CrossProducts, Regression};
use crate::resample::{FoldLoss, Folds, Validation};
use crate::table::Rows;
use std::borrow::Cow;
use std::sync::Arc;

pub struct FullModel<'a> {
    pub spec: &'a Spec,
    /// Of the rows on which every candidate term is known.
    pub sample: &'a Sample,
    pub validation: &'a Validation,
    /// Whether its rows, or those that it is scored on, are scanned.
    pub may_pass: bool,
    pub context: &'a Context,
}

/// The rows that subsets are fitted on.
#[derive(Clone)]
pub enum Train {
    All,
    /// They are picked out only when asked for, since most folds never are.
    Fold(Arc<Folds>, usize),
}

impl Train {
    /// `None` for all.
    pub fn fold_rows(&self) -> Option<Rows> {
        match self {
            Self::All => None,
            Self::Fold(folds, fold) => Some(folds.train(*fold)),
        }
    }
}

/// Held-out rows that can be predicted.
pub struct TestRows {
    pub rows: Rows,
    pub count: usize,
    /// The full design's, unless a projection scores the rows.
    moments: Option<Moments>,
}

/// The full design, learnt from some rows and applied to others.
pub struct Relearnt {
    pub recipe: Arc<Recipe>,
    pub train_moments: Moments,
    pub full_fit: Option<FullFit>,
    pub test: TestRows,
}

/// Likewise, as a projection.
pub struct Projected {
    pub recipe: Arc<Recipe>,
    pub projection: Projection,
    pub test: Option<TestRows>,
}

impl TestRows {
    /// `moments` are those of `rows`.
    pub fn new(rows: Rows, moments: Moments) -> Self {
        Self {
            rows: rows.known_to_be(moments.rows),
            count: moments.rows,
            moments: Some(moments),
        }
    }

    /// Those of `rows` that have a row in the sample's design.
    fn of(rows: &Rows, sample: &Sample, shift: &[f64], context: &Context) -> Result<Self> {
        if rows.is_scanned() {
            let tester = sample.tester();
            let moments = rows.pass(&tester, context)?;
            return Ok(Self::new(rows.then(tester), moments));
        }
        let test_set = sample.test_set(rows, context)?;
        let rows = test_set.design.rows.clone();
        let problem = Problem {
            columns: &test_set.design,
            response: &test_set.target,
            weights: rows.frequencies(),
            intercept: sample.formula.intercept,
        };
        let moments = Moments::shifted(&problem, shift)?;
        Ok(Self::new(rows, moments))
    }

    /// Of a function of the full design.
    pub fn loss_of(&self, fit: &Linear) -> FoldLoss {
        let moments = self.moments.as_ref();
        let moments = moments.expect("a projection scores its own test rows");
        FoldLoss {
            total: moments.squared_error(fit),
            count: moments.weight(),
        }
    }

    pub fn observations(&self) -> f64 {
        match &self.moments {
            Some(moments) if self.rows.is_scanned() => moments.weight(),
            _ => self.rows.observations(),
        }
    }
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

    pub fn is_least_squares(&self) -> bool {
        self.spec.family() == Family::GAUSSIAN
    }

    /// Maps in parallel, unless the work may take passes.
    pub fn each<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&T) -> Result<R> + Sync + Send,
    ) -> Result<Vec<R>> {
        in_turn_if(self.may_pass, items, work)
    }

    /// Whether the difference of two fits' deviances is a test under the model's own errors.
    pub fn tests_by_deviance(&self) -> bool {
        matches!(
            self.spec.errors,
            StandardErrors::Classic | StandardErrors::Quasi
        ) && self.spec.roles.cluster.is_none()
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
        let sample = &*self.sample_on(train)?;
        let train_moments = moments_of(sample, self.context)?;
        Ok(Relearnt {
            recipe: sample.recipe.clone(),
            test: TestRows::of(test, sample, &train_moments.shift, self.context)?,
            full_fit: FullFit::new(sample, &sample.rows, &train_moments, self.context),
            train_moments,
        })
    }

    /// The same as a projection, which holds the rows and not their cross-products.
    pub fn project(&self, train: &Train, test: Option<&Rows>) -> Result<Projected> {
        let sample = &*self.sample_on(train)?;
        let test_set = test.map(|rows| sample.test_set(rows, self.context));
        let test_set = test_set.transpose()?;
        let design = sample.design(self.context)?;
        Ok(Projected {
            recipe: sample.recipe.clone(),
            projection: Projection::new(sample, &design, test_set.as_ref())?,
            test: test_set.map(|set| TestRows {
                count: set.design.rows.len(),
                rows: set.design.rows,
                moments: None,
            }),
        })
    }

    fn sample_on(&self, train: &Train) -> Result<Cow<'_, Sample>> {
        match train.fold_rows() {
            None => Ok(Cow::Borrowed(self.sample)),
            Some(rows) => self.sample.relearn(&rows, self.context).map(Cow::Owned),
        }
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
        let fit = match model.details.sums_of_squares() {
            Some(sums) => SubsetFit::by_least_squares(sums.rss(), sums.solution.rank()),
            None => {
                let is_quasi = self.spec.errors == StandardErrors::Quasi;
                likelihood::subset_fit(&model, is_quasi, self.context)?
            }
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
        // Only the design decides that, and least squares knows no separation.
        let least_squares = Spec::new(self.spec.formula.clone(), Arc::new(Ols));
        let sample = self.sample_of(&self.all_terms(), train)?;
        let fit = least_squares.fit_sample(Purpose::Prediction, sample, self.context)?;
        if let Some(sums) = fit.details.sums_of_squares().filter(|_| test.is_scanned()) {
            return Ok(test.then(Estimable {
                recipe: fit.predictor.recipe.clone(),
                solution: sums.solution.clone(),
            }));
        }
        let predictions = fit.predictor.predict(test, Unseen::Missing, self.context)?;
        let values = predictions.linear_predictor();
        Ok(test.filter(|position| !values[position].is_nan()))
    }

    fn sample_of(&self, terms: &[usize], train: &Train) -> Result<Sample> {
        let formula = self.spec.formula.with_terms(terms);
        match train.fold_rows() {
            None => self.sample.with_formula(formula, self.context),
            Some(rows) => self.spec.with_formula(formula).sample(&rows, self.context),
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
        // The Gaussian deviance is the squared error.
        if !self.is_least_squares() || test.is_scanned() {
            return likelihood::test_loss(model, test, self.validation, self.context);
        }
        let test_set = model.any_sample()?.test_set(test, self.context)?;
        let predicted = model.predictor.function.evaluate(&test_set.design)?;
        let frequencies = test_set.design.rows.frequencies();
        Ok(FoldLoss::squared(&test_set.target, &predicted, frequencies))
    }
}

fn moments_of(sample: &Sample, context: &Context) -> Result<Moments> {
    if let Some(survey) = &sample.survey {
        let by_a_pass = || sample.posed(context).reduce(CrossProducts);
        return survey.moments.clone().map_or_else(by_a_pass, Ok);
    }
    let design = sample.design(context)?;
    let target = sample.target();
    Moments::of(&sample.problem(&design, &target))
}
