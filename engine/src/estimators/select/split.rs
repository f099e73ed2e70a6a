//! Fits subsets of the terms on one set of rows, and perhaps scores them on another.
//!
//! A shortcut holds for least squares, and a subset whose terms are coded as they are in the full design
//! and whose columns are not nearly dependent. Any other subset is fitted from its rows or, where
//! those are scanned and it is coded alike, from the fit of every term.

use super::criterion::{Evaluation, SubsetFit};
use super::full_fit::FullFit;
use super::full_model::{FullModel, TestRows, Train};
use super::settings::{Method, Select};
use super::shortcut::{Shortcut, evaluation};
use super::sweep::SweepMatrix;
use crate::context::require_memory;
use crate::error::Result;
use crate::formula::Recipe;
use crate::model::scanned::Estimable;
use crate::numeric::moments::Moments;
use crate::table::Rows;
use std::sync::Arc;

pub struct Split<'a> {
    pub model: &'a FullModel<'a>,
    /// The full design's, as `train` would learn it.
    pub recipe: Arc<Recipe>,
    pub train: Train,
    pub test: Option<TestRows>,
    shortcut: Option<Shortcut>,
    /// Only where `train` is scanned.
    full_fit: Option<FullFit>,
}

/// Makes the splits of one model's rows.
pub struct Splitter<'a> {
    pub model: &'a FullModel<'a>,
    takes_shortcuts: bool,
    /// Whether its splits have projections.
    pub projects: bool,
    /// Whether they have sweeps although some levels are eliminated.
    fills_in_levels: bool,
}

/// Whether the design's rows take less than twice the room of its cross-products: without
/// eliminated levels, whether it has under two rows to a column.
fn is_flat(model: &FullModel) -> bool {
    let layout = &model.recipe().layout;
    layout.slots * model.sample.row_count() < 2 * layout.product_count()
}

/// A sweep takes about slots³ steps, once. Solving a subset afresh takes slots × terms², and best
/// subsets may solve 2^terms of them.
fn repays_filling_in_levels(model: &FullModel, settings: &Select) -> bool {
    let terms = model.term_count() as f64;
    let slots = model.recipe().layout.slots as f64;
    settings.method == Method::Best && terms.exp2() * terms.powi(2) > slots.powi(2)
}

impl<'a> Splitter<'a> {
    pub fn new(model: &'a FullModel<'a>, settings: &Select) -> Result<Self> {
        let layout = &model.recipe().layout;
        let fills_in_levels =
            !layout.levels.is_empty() && repays_filling_in_levels(model, settings);
        if fills_in_levels {
            let numbers = model.term_count() as f64 * (layout.slots as f64).powi(2);
            require_memory(numbers, "best subsets beside so many levels")?;
        }
        let starts_empty = matches!(settings.method, Method::Forward | Method::Both);
        let can_project = model.is_least_squares() && !model.may_pass;
        Ok(Self {
            model,
            takes_shortcuts: settings.takes_shortcuts,
            projects: settings.takes_shortcuts && is_flat(model) && starts_empty && can_project,
            fills_in_levels,
        })
    }

    /// With no test rows. Their moments may be at hand.
    pub fn of_all_rows(&self, moments: Option<Moments>) -> Result<Split<'a>> {
        if self.projects {
            return self.projected(Train::All, None);
        }
        let moments = moments.map_or_else(|| self.model.moments(), Ok)?;
        Ok(self.with_shared_design(Train::All, &moments, None))
    }

    /// With the design that all the rows learnt.
    pub fn with_shared_design(
        &self,
        train: Train,
        train_moments: &Moments,
        test: Option<TestRows>,
    ) -> Split<'a> {
        let FullModel {
            sample, context, ..
        } = *self.model;
        let full_fit = sample.rows.is_scanned().then(|| {
            let rows = train.fold_rows().unwrap_or_else(|| sample.rows.clone());
            FullFit::new(sample, &rows, train_moments, context)
        });
        Split {
            full_fit: full_fit.flatten(),
            model: self.model,
            recipe: self.model.sample.recipe.clone(),
            train,
            test,
            shortcut: self.shortcut(train_moments),
        }
    }

    pub fn with_relearnt_design(&self, train: Train, test: &Rows) -> Result<Split<'a>> {
        if self.projects {
            return self.projected(train, Some(test));
        }
        let relearnt = self.model.relearn(&train, test)?;
        Ok(Split {
            model: self.model,
            recipe: relearnt.recipe,
            full_fit: relearnt.full_fit,
            train,
            test: Some(relearnt.test),
            shortcut: self.shortcut(&relearnt.train_moments),
        })
    }

    fn projected(&self, train: Train, test: Option<&Rows>) -> Result<Split<'a>> {
        let projected = self.model.project(&train, test)?;
        Ok(Split {
            model: self.model,
            recipe: projected.recipe,
            full_fit: None,
            train,
            test: projected.test,
            shortcut: Some(Shortcut::Projection(projected.projection)),
        })
    }

    fn shortcut(&self, moments: &Moments) -> Option<Shortcut> {
        let intercept = self.model.formula().intercept;
        self.takes_shortcuts.then(|| {
            if self.fills_in_levels || moments.cross.levels().is_empty() {
                return Shortcut::Sweep(SweepMatrix::new(moments, intercept));
            }
            let moments = moments.clone();
            Shortcut::Moments { moments, intercept }
        })
    }
}

impl Split<'_> {
    pub fn evaluate(&self, subset: &[usize]) -> Result<Evaluation> {
        self.model.context.checkpoint()?;
        match self.evaluate_without_rows(subset)? {
            Some(evaluation) => Ok(evaluation),
            None => self.model.refit(subset, &self.train, self.test.as_ref()),
        }
    }

    pub fn fit(&self, subset: &[usize]) -> Result<SubsetFit> {
        Ok(self.evaluate(subset)?.fit)
    }

    /// Makes subsets near this one cheap.
    pub fn move_to(&mut self, subset: &[usize]) {
        if let Some(shortcut) = &mut self.shortcut {
            shortcut.move_to(&self.recipe.slots_of(subset), self.model.context);
        }
    }

    /// Those of the test rows that keep every dependence among the training rows' columns.
    pub fn estimable_test_rows(&self) -> Result<Option<Rows>> {
        self.model.context.checkpoint()?;
        let Some(test) = &self.test else {
            return Ok(None);
        };
        if test.count == 0 || self.has_clearly_full_rank()? {
            return Ok(Some(test.rows.clone()));
        }
        if let Some(full_fit) = self.full_fit.as_ref().filter(|_| test.rows.is_scanned()) {
            return Ok(Some(test.rows.then(Estimable {
                recipe: self.recipe.clone(),
                solution: full_fit.solution(self.model.context)?.clone(),
            })));
        }
        self.model.estimable_rows(&self.train, &test.rows).map(Some)
    }

    /// For any family, a shortcut tells which columns are dependent.
    fn has_clearly_full_rank(&self) -> Result<bool> {
        let Some(shortcut) = &self.shortcut else {
            return Ok(false);
        };
        let slots = self.recipe.slots_of(&self.model.all_terms());
        let evaluation = shortcut.evaluate(&slots, None, self.model.context)?;
        Ok(evaluation.is_some_and(|it| it.fit.rank == slots.len()))
    }

    /// If it gives the subsets' fits.
    fn fitting_shortcut(&self) -> Option<&Shortcut> {
        let shortcut = self.shortcut.as_ref();
        shortcut.filter(|_| self.model.is_least_squares())
    }

    /// Likewise.
    pub fn fitting_sweep(&self) -> Option<&SweepMatrix> {
        match self.fitting_shortcut()? {
            Shortcut::Sweep(sweep) => Some(sweep),
            _ => None,
        }
    }

    fn evaluate_without_rows(&self, subset: &[usize]) -> Result<Option<Evaluation>> {
        let shortcut = self.fitting_shortcut();
        let Some(shortcut) = shortcut.filter(|_| self.recipe.codes_alike(subset)) else {
            return Ok(None);
        };
        let (slots, test) = (self.recipe.slots_of(subset), self.test.as_ref());
        let context = self.model.context;
        match (shortcut.evaluate(&slots, test, context)?, &self.full_fit) {
            (None, Some(full_fit)) => {
                Ok(Some(evaluation(full_fit.of_slots(&slots, context)?, test)))
            }
            (found, _) => Ok(found),
        }
    }
}
