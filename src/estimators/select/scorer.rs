//! Scores subsets of the terms by the criterion, on all the rows or on held-out ones.

use super::criterion::{Criterion, SampleStatistics, SubsetFit};
use super::full_model::{FullModel, SampleMoments, TestSet};
use super::path::{Action, Move, Step, Subset};
use super::settings::Select;
use super::split::Split;
use super::sweep::SweepMatrix;
use crate::context::require_memory;
use crate::error::Result;
use crate::numeric::columns::in_parallel;
use crate::numeric::moments::Moments;
use crate::resample::{Folds, Score};
use crate::table::{Rows, Table};
use std::borrow::Cow;

/// A design with this many columns to an observation all but surely fits exactly, and is slow to
/// fit. It is more than 1 because dependent columns do not count towards the rank.
const SATURATING_COLUMNS_PER_OBSERVATION: f64 = 2.0;

pub struct Scorer<'a> {
    pub settings: &'a Select,
    pub model: &'a FullModel,
    /// The full design's, on all the rows.
    pub moments: Moments,
    pub statistics: SampleStatistics,
    pub all_rows: Split<'a>,
    pub validation: ValidationSplits<'a>,
}

/// Empty unless the criterion is the error on held-out rows.
#[derive(Default)]
pub struct ValidationSplits<'a> {
    pub splits: Vec<Split<'a>>,
    pub description: String,
    /// Including those that cannot be predicted.
    held_out_rows: usize,
}

impl<'a> Scorer<'a> {
    pub fn new(settings: &'a Select, model: &'a FullModel) -> Result<Self> {
        let folds = if settings.is_validated() && settings.holdout.is_none() {
            Some(settings.validation.plan.split(model.rows())?)
        } else {
            None
        };
        let moments = model.moments(folds.as_ref().filter(|_| settings.takes_shortcuts))?;
        let splitter = Splitter {
            model,
            takes_shortcuts: settings.takes_shortcuts,
        };
        let validation = match (&folds, &settings.holdout) {
            (Some(folds), _) => splitter.by_folds(folds, &moments)?,
            (None, Some(table)) if settings.is_validated() => splitter.by_holdout(table)?,
            _ => ValidationSplits::default(),
        };
        let all_rows = splitter.with_shared_design(model.rows().clone(), &moments.total, None);
        let statistics = sample_statistics(&all_rows, settings.criterion)?;
        Ok(Self {
            settings,
            model,
            moments: moments.total,
            statistics,
            all_rows,
            validation,
        })
    }

    pub fn all_terms(&self) -> Subset {
        (0..self.model.term_count()).collect()
    }

    pub fn is_too_wide_to_fit(&self) -> bool {
        is_too_wide_to_fit(self.model, self.statistics.n)
    }

    /// Makes subsets near this one cheap.
    pub fn sweep_to(&mut self, subset: &[usize]) {
        self.all_rows.sweep_to(subset);
        for split in &mut self.validation.splits {
            split.sweep_to(subset);
        }
    }

    pub fn start_at(&mut self, subset: Subset) -> Result<Step> {
        self.sweep_to(&subset);
        let action = Action::Start;
        self.score_move(&Move { action, subset })
    }

    pub fn score_moves(&self, moves: &[Move]) -> Result<Vec<Step>> {
        in_parallel(moves, |candidate| self.score_move(candidate))
    }

    pub fn score_move(&self, candidate: &Move) -> Result<Step> {
        let fit = self.all_rows.fit(&candidate.subset)?;
        let score = if self.validation.splits.is_empty() {
            self.in_sample_score(fit)
        } else {
            self.validation.score(&candidate.subset)?
        };
        Ok(Step {
            action: candidate.action,
            subset: candidate.subset.clone(),
            fit,
            score,
        })
    }

    pub fn in_sample_score(&self, fit: SubsetFit) -> Score {
        Score::exact(self.statistics.value(self.settings.criterion, fit))
    }

    /// A step's score, signed so that lower is better.
    pub fn objective(&self, step: &Step) -> f64 {
        self.settings.criterion.objective(step.score.mean)
    }
}

impl ValidationSplits<'_> {
    /// How many held-out rows could not be predicted.
    pub fn unscored_rows(&self) -> usize {
        let test_sets = self.splits.iter().filter_map(|split| split.test.as_ref());
        self.held_out_rows - test_sets.map(|test| test.rows.len()).sum::<usize>()
    }

    fn score(&self, subset: &[usize]) -> Result<Score> {
        let mut losses = Vec::with_capacity(self.splits.len());
        for split in &self.splits {
            losses.push(split.evaluate(subset)?.test_loss);
        }
        Ok(Score::pooled(losses))
    }
}

fn is_too_wide_to_fit(model: &FullModel, n: f64) -> bool {
    model.recipe().layout.slots as f64 >= SATURATING_COLUMNS_PER_OBSERVATION * n
}

fn sample_statistics(all_rows: &Split, criterion: Criterion) -> Result<SampleStatistics> {
    let model = all_rows.model;
    let n = model.observation_count();
    let full_variance = full_variance(all_rows, n)?;
    if criterion == Criterion::Cp && full_variance.is_nan() {
        refuse!("Cp needs the error of the model with every term, which fits exactly here";
            "use by=cv or by=bic");
    }
    Ok(SampleStatistics {
        n,
        tss: all_rows.fit(&[])?.rss,
        intercept: model.formula().intercept,
        sum_log_weights: model.sum_log_weights()?,
        full_variance,
    })
}

/// The residual variance with every term. Missing where that model fits exactly.
fn full_variance(all_rows: &Split, n: f64) -> Result<f64> {
    if is_too_wide_to_fit(all_rows.model, n) {
        return Ok(f64::NAN);
    }
    let all_terms: Subset = (0..all_rows.model.term_count()).collect();
    let fit = all_rows.fit(&all_terms)?;
    let variance = fit.rss / (n - fit.rank as f64);
    Ok(if variance.is_normal() {
        variance
    } else {
        f64::NAN
    })
}

/// Makes the splits of one model's rows.
struct Splitter<'a> {
    model: &'a FullModel,
    takes_shortcuts: bool,
}

impl<'a> Splitter<'a> {
    fn by_folds(&self, folds: &Folds, moments: &SampleMoments) -> Result<ValidationSplits<'a>> {
        // A fold keeps two matrices of cross-products, and row numbers of half a number's size.
        let numbers_per_fold = 2 * moments.total.cross.len() + self.model.rows().len() / 2;
        let numbers = folds.group_count() as f64 * numbers_per_fold as f64;
        require_memory(numbers, "selection on so many folds")?;
        let splits = folds.each(|fold| match &moments.by_group {
            Some(by_group) => Ok(self.fold_from_moments(folds, by_group, fold)),
            None => self.with_relearnt_design(folds.train(fold), &folds.test(fold)),
        })?;
        let fold_sizes = folds.held_out().map(|fold| folds.positions(fold).count());
        Ok(ValidationSplits {
            splits,
            description: folds.description.clone(),
            held_out_rows: fold_sizes.sum(),
        })
    }

    fn by_holdout(&self, table: &Table) -> Result<ValidationSplits<'a>> {
        let split = self.with_relearnt_design(self.model.rows().clone(), &Rows::all(table))?;
        Ok(ValidationSplits {
            splits: vec![split],
            description: format!("the held-out rows of {}", table.name),
            held_out_rows: table.height(),
        })
    }

    fn fold_from_moments(&self, folds: &Folds, by_group: &[Moments], fold: usize) -> Split<'a> {
        let test = TestSet {
            rows: folds.test(fold),
            moments: by_group[fold].clone(),
        };
        let train_moments = folds.training_moments(by_group, fold);
        self.with_shared_design(folds.train(fold), &train_moments, Some(test))
    }

    /// With the design that all the rows learnt.
    fn with_shared_design(
        &self,
        train: Rows,
        train_moments: &Moments,
        test: Option<TestSet>,
    ) -> Split<'a> {
        Split {
            model: self.model,
            recipe: Cow::Borrowed(self.model.recipe()),
            train,
            test,
            sweep: self.sweep_matrix(train_moments),
        }
    }

    fn with_relearnt_design(&self, train: Rows, test: &Rows) -> Result<Split<'a>> {
        let relearnt = self.model.relearn(&train, test)?;
        Ok(Split {
            model: self.model,
            recipe: Cow::Owned(relearnt.recipe),
            train,
            test: Some(relearnt.test),
            sweep: self.sweep_matrix(&relearnt.train_moments),
        })
    }

    fn sweep_matrix(&self, moments: &Moments) -> Option<SweepMatrix> {
        let intercept = self.model.formula().intercept;
        self.takes_shortcuts
            .then(|| SweepMatrix::new(moments, intercept))
    }
}
