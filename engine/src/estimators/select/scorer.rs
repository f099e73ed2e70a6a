//! Scores subsets of the terms by the criterion, on all the rows or on held-out ones.

use super::criterion::{Criterion, SampleStatistics, SubsetFit};
use super::full_model::FullModel;
use super::path::{Action, Move, Step, Subset};
use super::settings::Select;
use super::split::{Split, Splitter};
use super::validation::ValidationSplits;
use crate::error::Result;
use crate::model::FoldMoments;
use crate::resample::Score;

/// A design with this many columns to an observation all but surely fits exactly, and is slow to
/// fit. It is more than 1 because dependent columns do not count towards the rank.
const SATURATING_COLUMNS_PER_OBSERVATION: f64 = 2.0;

pub struct Scorer<'a> {
    pub settings: &'a Select,
    pub model: &'a FullModel<'a>,
    pub statistics: SampleStatistics,
    pub all_rows: Split<'a>,
    pub validation: ValidationSplits<'a>,
}

impl<'a> Scorer<'a> {
    pub fn new(settings: &'a Select, model: &'a FullModel) -> Result<Self> {
        let splitter = Splitter::new(model, settings)?;
        let folds = if settings.is_validated() && settings.holdout.is_none() {
            Some(
                model
                    .sample
                    .any_folds(&settings.validation.plan, model.context)?,
            )
        } else {
            None
        };
        let fold_moments = match &folds {
            Some(folds) if settings.takes_shortcuts && !splitter.projects => {
                model.fold_moments(folds)?
            }
            _ => None,
        };
        let all_rows = splitter.of_all_rows(fold_moments.as_ref().map(FoldMoments::whole))?;
        let validation = match (&folds, &settings.holdout) {
            (Some(folds), _) => {
                ValidationSplits::by_folds(&splitter, folds, fold_moments.as_ref())?
            }
            (None, Some(table)) if settings.is_validated() => {
                ValidationSplits::by_holdout(&splitter, table)?
            }
            _ => ValidationSplits::default(),
        };
        let statistics = sample_statistics(&all_rows, settings.criterion)?;
        Ok(Self {
            settings,
            model,
            statistics,
            all_rows,
            validation,
        })
    }

    pub fn is_too_wide_to_fit(&self) -> bool {
        is_too_wide_to_fit(self.model, self.statistics.n)
    }

    /// Makes subsets near this one cheap.
    pub fn move_to(&mut self, subset: &[usize]) {
        self.all_rows.move_to(subset);
        for split in &mut self.validation.splits {
            split.move_to(subset);
        }
    }

    pub fn start_at(&mut self, subset: Subset) -> Result<Step> {
        self.move_to(&subset);
        let action = Action::Start;
        self.score_move(&Move { action, subset })
    }

    pub fn score_moves(&self, moves: &[Move]) -> Result<Vec<Step>> {
        self.model
            .each(moves, |candidate| self.score_move(candidate))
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

fn is_too_wide_to_fit(model: &FullModel, n: f64) -> bool {
    model.recipe().layout.slots as f64 >= SATURATING_COLUMNS_PER_OBSERVATION * n
}

fn sample_statistics(all_rows: &Split, criterion: Criterion) -> Result<SampleStatistics> {
    let model = all_rows.model;
    let n = model.sample.n();
    let full_variance = full_variance(all_rows, n)?;
    if criterion == Criterion::Cp && full_variance.is_nan() {
        refuse!("Cp needs the residual variance of the model with every term, which fits exactly \
            here";
            "use by=cv or by=bic");
    }
    Ok(SampleStatistics {
        n,
        tss: all_rows.fit(&[])?.misfit,
        intercept: model.formula().intercept,
        log_precisions: model.sample.log_precisions(),
        full_variance,
    })
}

/// The residual variance with every term. Missing where that model fits exactly, and in other
/// families.
fn full_variance(all_rows: &Split, n: f64) -> Result<f64> {
    if !all_rows.model.is_least_squares() || is_too_wide_to_fit(all_rows.model, n) {
        return Ok(f64::NAN);
    }
    let fit = all_rows.fit(&all_rows.model.all_terms())?;
    let variance = fit.misfit / (n - fit.rank as f64);
    Ok(if variance.is_normal() {
        variance
    } else {
        f64::NAN
    })
}
