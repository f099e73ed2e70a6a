//! Fits subsets of the terms on one set of rows, and perhaps scores them on another.
//!
//! The shortcut sweeps the cross-products of the full design. It holds for least squares, and a
//! subset whose terms are coded as they are in the full design and whose columns are not nearly
//! dependent. Any other subset is fitted from its rows or, where those are scanned and it is coded
//! alike, from the fit of every term.

use super::criterion::SubsetFit;
use super::full_fit::FullFit;
use super::full_model::{Evaluation, FullModel, TestRows, Train};
use super::sweep::SweepMatrix;
use crate::error::Result;
use crate::formula::Recipe;
use crate::model::scanned::Estimable;
use crate::numeric::moments::Moments;
use crate::resample::FoldLoss;
use crate::table::Rows;
use std::sync::Arc;

pub struct Split<'a> {
    pub model: &'a FullModel<'a>,
    /// The full design's, as `train` would learn it.
    pub recipe: Arc<Recipe>,
    pub train: Train,
    pub test: Option<TestRows>,
    /// Of the cross-products on `train`. `None` turns the shortcut off.
    pub sweep: Option<SweepMatrix>,
    /// Only where `train` is scanned.
    full_fit: Option<FullFit>,
}

/// Makes the splits of one model's rows.
pub struct Splitter<'a> {
    pub model: &'a FullModel<'a>,
    pub takes_shortcuts: bool,
}

impl<'a> Splitter<'a> {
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
        let rows = match &train {
            Train::All => &sample.rows,
            Train::Fold(rows) => rows,
        };
        Split {
            full_fit: FullFit::new(sample, rows, train_moments, context),
            model: self.model,
            recipe: self.model.sample.recipe.clone(),
            train,
            test,
            sweep: self.sweep_matrix(train_moments),
        }
    }

    pub fn with_relearnt_design(&self, train: Train, test: &Rows) -> Result<Split<'a>> {
        let relearnt = self.model.relearn(&train, test)?;
        Ok(Split {
            model: self.model,
            recipe: relearnt.recipe,
            full_fit: relearnt.full_fit,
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

impl Split<'_> {
    pub fn evaluate(&self, subset: &[usize]) -> Result<Evaluation> {
        self.model.context.checkpoint()?;
        if let Some(evaluation) = self.evaluate_by_sweeping(subset) {
            return Ok(evaluation);
        }
        match self.evaluate_by_full_fit(subset)? {
            Some(evaluation) => Ok(evaluation),
            None => self.model.refit(subset, &self.train, self.test.as_ref()),
        }
    }

    pub fn fit(&self, subset: &[usize]) -> Result<SubsetFit> {
        Ok(self.evaluate(subset)?.fit)
    }

    /// Makes subsets near this one cheap.
    pub fn sweep_to(&mut self, subset: &[usize]) {
        if let Some(sweep) = &mut self.sweep {
            // Stopping short is harmless: a regression starts from wherever the matrix stands.
            sweep.sweep_to(&self.recipe.slots_of(subset));
        }
    }

    /// Those of the test rows that keep every dependence among the training rows' columns.
    pub fn estimable_test_rows(&self) -> Result<Option<Rows>> {
        self.model.context.checkpoint()?;
        let Some(test) = &self.test else {
            return Ok(None);
        };
        if test.moments.rows == 0 || self.has_clearly_full_rank() {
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

    fn has_clearly_full_rank(&self) -> bool {
        let slots = self.recipe.slots_of(&self.model.all_terms());
        let sweep = self.sweep.as_ref();
        sweep.is_some_and(|sweep| sweep.rss(&slots).is_some())
    }

    /// If sweeping it gives the subsets' fits. For any family it tells which columns are dependent.
    pub fn fitting_sweep(&self) -> Option<&SweepMatrix> {
        self.sweep
            .as_ref()
            .filter(|_| self.model.is_least_squares())
    }

    fn evaluate_by_full_fit(&self, subset: &[usize]) -> Result<Option<Evaluation>> {
        let holds = self.fitting_sweep().is_some() && self.recipe.codes_alike(subset);
        let Some(full_fit) = self.full_fit.as_ref().filter(|_| holds) else {
            return Ok(None);
        };
        let fit = full_fit.of_slots(&self.recipe.slots_of(subset), self.model.context)?;
        let test_loss = self.test.as_ref().map(|test| test.loss_of(&fit.linear));
        Ok(Some(Evaluation {
            fit: SubsetFit::by_least_squares(fit.rss, fit.rank),
            test_loss: test_loss.unwrap_or_default(),
        }))
    }

    fn evaluate_by_sweeping(&self, subset: &[usize]) -> Option<Evaluation> {
        let sweep = self.fitting_sweep()?;
        if !self.recipe.codes_alike(subset) {
            return None;
        }
        let slots = self.recipe.slots_of(subset);
        let rank = slots.len();
        let Some(test) = &self.test else {
            let rss = sweep.rss(&slots)?;
            return Some(Evaluation {
                fit: SubsetFit::by_least_squares(rss, rank),
                test_loss: FoldLoss::default(),
            });
        };
        let (rss, coefficients) = sweep.rss_and_coefficients(&slots)?;
        Some(Evaluation {
            fit: SubsetFit::by_least_squares(rss, rank),
            test_loss: test.loss_of(&coefficients),
        })
    }
}
