//! The held-out rows that subsets are scored on. They are the same for every subset.

use super::full_model::{TestRows, Train};
use super::split::{Split, Splitter};
use crate::context::require_memory;
use crate::error::Result;
use crate::model::FoldMoments;
use crate::resample::{FoldLoss, Folds, Score};
use crate::table::{Rows, Table};
use std::sync::Arc;

/// Empty unless the criterion is the error on held-out rows.
#[derive(Default)]
pub struct ValidationSplits<'a> {
    pub splits: Vec<Split<'a>>,
    pub description: String,
    /// `None` for a held-out table.
    folds: Option<Arc<Folds>>,
    /// Including those that cannot be predicted.
    held_out_observations: f64,
}

impl<'a> ValidationSplits<'a> {
    pub fn by_folds(
        splitter: &Splitter<'a>,
        folds: &Folds,
        moments: Option<&FoldMoments>,
    ) -> Result<Self> {
        require_room(folds, splitter)?;
        let folds = Arc::new(folds.clone());
        let split_of = |fold| fold_split(splitter, &folds, moments, fold);
        let mut splits = folds.each(splitter.model.context, split_of)?;
        leave_out_inestimable(splitter, &mut splits)?;
        let fold_sizes = folds.held_out().map(|fold| folds.test(fold).observations());
        let held_out_observations = match folds.rows.is_scanned() {
            true => splitter.model.sample.n(),
            false => fold_sizes.sum(),
        };
        Ok(Self {
            splits,
            description: folds.description.clone(),
            folds: Some(folds),
            held_out_observations,
        })
    }

    pub fn by_holdout(splitter: &Splitter<'a>, table: &Table) -> Result<Self> {
        let model = splitter.model;
        let roles = &model.spec.roles;
        let (rows, held_out_observations) =
            roles.counted_test_rows(&Rows::all(table), model.context)?;
        let mut splits = vec![splitter.with_relearnt_design(Train::All, &rows)?];
        leave_out_inestimable(splitter, &mut splits)?;
        Ok(Self {
            splits,
            description: format!("the held-out rows of {}", table.name),
            folds: None,
            held_out_observations,
        })
    }

    /// How many held-out observations could not be predicted.
    pub fn unscored(&self) -> usize {
        let test_rows = self.splits.iter().filter_map(|split| split.test.as_ref());
        let scored: f64 = test_rows.map(TestRows::observations).sum();
        (self.held_out_observations - scored).round() as usize
    }

    pub fn score(&self, subset: &[usize]) -> Result<Score> {
        let mut losses = Vec::with_capacity(self.splits.len());
        for split in &self.splits {
            losses.push(split.evaluate(subset)?.test_loss);
        }
        Ok(self.pooled(losses))
    }

    /// From at most one loss for each split.
    pub fn pooled(&self, losses: Vec<FoldLoss>) -> Score {
        match &self.folds {
            Some(folds) => folds.score(losses),
            None => Score::exact(losses.first().map_or(f64::NAN, FoldLoss::mean)),
        }
    }
}

/// A fold keeps two matrices, of its cross-products or of its rows.
fn require_room(folds: &Folds, splitter: &Splitter) -> Result<()> {
    let layout = &splitter.model.recipe().layout;
    let numbers_per_fold = match splitter.projects {
        true => 2 * layout.slots * folds.rows.len(),
        false => 2 * layout.product_count(),
    };
    let numbers = folds.group_count() as f64 * numbers_per_fold as f64;
    require_memory(numbers, "selection on so many folds")
}

fn fold_split<'a>(
    splitter: &Splitter<'a>,
    folds: &Arc<Folds>,
    moments: Option<&FoldMoments>,
    fold: usize,
) -> Result<Split<'a>> {
    let train = Train::Fold(folds.clone(), fold);
    let Some(moments) = moments else {
        return splitter.with_relearnt_design(train, &folds.test(fold));
    };
    let test = TestRows::new(folds.test(fold), moments.held_out(fold).clone());
    Ok(splitter.with_shared_design(train, &moments.training(fold), Some(test)))
}

/// A held-out row that breaks a dependence among its training rows' columns has no prediction from
/// the subsets that hold those columns, so it is scored for none.
///
/// With more columns than observations only copies of training rows would remain, if any. All rows
/// then stay, since the small subsets that such a search is after do predict them.
fn leave_out_inestimable<'a>(splitter: &Splitter<'a>, splits: &mut [Split<'a>]) -> Result<()> {
    let model = splitter.model;
    if model.recipe().coefficient_slots().len() as f64 > model.sample.n() {
        return Ok(());
    }
    let estimable = model.each(splits, |split| {
        let counted = |rows: Rows| Ok((rows.count(model.context)?, rows));
        split.estimable_test_rows()?.map(counted).transpose()
    })?;
    if estimable.iter().flatten().all(|(count, _)| *count == 0) {
        return Ok(());
    }
    for (split, rows) in splits.iter_mut().zip(estimable) {
        if let Some((count, rows)) = rows
            && split.test.as_ref().is_some_and(|all| count < all.count)
        {
            *split = splitter.with_relearnt_design(split.train.clone(), &rows)?;
        }
    }
    Ok(())
}
