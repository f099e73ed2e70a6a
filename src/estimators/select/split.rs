//! Fits subsets of the terms on one set of rows, and perhaps scores them on another.
//!
//! The shortcut sweeps the cross-products of the full design. It holds for a subset whose terms are
//! coded as they are in the full design and whose columns are not nearly dependent. Any other
//! subset is fitted from its rows.

use super::criterion::SubsetFit;
use super::full_model::{Evaluation, FullModel, TestSet};
use super::sweep::SweepMatrix;
use crate::context::checkpoint;
use crate::error::Result;
use crate::formula::Recipe;
use crate::resample::Loss;
use crate::table::Rows;
use std::borrow::Cow;

pub struct Split<'a> {
    pub model: &'a FullModel,
    /// The full design's, as `train` would learn it.
    pub recipe: Cow<'a, Recipe>,
    pub train: Rows,
    pub test: Option<TestSet>,
    /// Of the cross-products on `train`. `None` turns the shortcut off.
    pub sweep: Option<SweepMatrix>,
}

impl Split<'_> {
    pub fn evaluate(&self, subset: &[usize]) -> Result<Evaluation> {
        checkpoint()?;
        match self.evaluate_by_sweeping(subset) {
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

    fn evaluate_by_sweeping(&self, subset: &[usize]) -> Option<Evaluation> {
        let sweep = self.sweep.as_ref()?;
        if !self.recipe.codes_alike(subset) {
            return None;
        }
        let slots = self.recipe.slots_of(subset);
        let rank = slots.len();
        let Some(test) = &self.test else {
            let rss = sweep.rss(&slots)?;
            return Some(Evaluation {
                fit: SubsetFit { rss, rank },
                test_loss: Loss::default(),
            });
        };
        let (rss, coefficients) = sweep.rss_and_coefficients(&slots)?;
        Some(Evaluation {
            fit: SubsetFit { rss, rank },
            test_loss: Loss {
                total: test.moments.squared_error(&coefficients),
                count: test.moments.weight(),
            },
        })
    }
}
