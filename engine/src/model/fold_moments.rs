//! Each fold's cross-products from one pass, in place of a pass for each fold.

use super::sample::Sample;
use crate::context::Context;
use crate::error::Result;
use crate::formula::Design;
use crate::numeric::moments::{Moments, Problem};
use crate::resample::Folds;
use std::borrow::Cow;

/// Merging the groups for every fold takes time that grows with the square of their number.
const MOST_GROUPS: usize = 1000;
/// All the groups' matrices together, at 8 bytes each: 240 MB.
const MOST_NUMBERS: usize = 30_000_000;

pub struct FoldMoments<'a> {
    folds: &'a Folds,
    /// By group, under the weights of the fit.
    weighted: Vec<Moments>,
    /// By group, under frequencies alone, if that differs. Held-out errors are scored so.
    counted: Option<Vec<Moments>>,
}

impl<'a> FoldMoments<'a> {
    /// `None` where they cannot stand in for the folds' rows: every fold must train on every level,
    /// the weights must learn nothing, and there must be room. The caller answers for what the
    /// formula's terms learn. The sample is of the rows that were split, or of `folds.rows`.
    pub fn new(sample: &Sample, folds: &'a Folds, context: &Context) -> Result<Option<Self>> {
        let count = folds.group_count();
        let numbers = count * (sample.recipe.layout.slots + 1).pow(2);
        let has_room = count <= MOST_GROUPS && numbers <= MOST_NUMBERS;
        if !has_room || !folds.trains_on_whole_groups() || sample.roles.weights_are_learnt() {
            return Ok(None);
        }
        let sample = match folds
            .origins()
            .filter(|_| sample.rows.len() < folds.rows.len())
        {
            Some(origins) => Cow::Owned(sample.subset(origins, folds.rows.clone())),
            None => Cow::Borrowed(sample),
        };
        let design = sample.design(context)?;
        if !trains_on_every_level(folds, &design)? {
            return Ok(None);
        }
        let target = sample.target();
        let problem = sample.problem(&design, &target);
        let weighted = Moments::by_group(&problem, &folds.groups, count)?;
        let mut counted = None;
        if sample.precisions.is_some() {
            let problem = Problem {
                weights: sample.frequencies(),
                ..problem
            };
            counted = Some(Moments::by_group(&problem, &folds.groups, count)?);
        }
        Ok(Some(Self {
            folds,
            weighted,
            counted,
        }))
    }

    pub fn whole(&self) -> Moments {
        Moments::merged(&self.weighted)
    }

    pub fn training(&self, fold: usize) -> Moments {
        let groups = (0..self.weighted.len()).filter(|&group| self.folds.trains_on(fold, group));
        Moments::merged(groups.map(|group| &self.weighted[group]))
    }

    pub fn held_out(&self, fold: usize) -> &Moments {
        &self.counted.as_ref().unwrap_or(&self.weighted)[fold]
    }
}

fn trains_on_every_level(folds: &Folds, design: &Design) -> Result<bool> {
    for variable in 0..design.recipe.encoders.len() {
        let Some(levels) = design.recipe.levels(variable) else {
            continue;
        };
        let mut first_groups = vec![u32::MAX; levels.names.len()];
        let mut last_groups = vec![0; levels.names.len()];
        for (level, &group) in design.levels(variable)?.into_iter().zip(&folds.groups) {
            let Some(level) = level.map(|level| level as usize) else {
                continue;
            };
            first_groups[level] = first_groups[level].min(group);
            last_groups[level] = last_groups[level].max(group);
        }
        let mut spans = first_groups.into_iter().zip(last_groups);
        if !spans.all(|(first, last)| folds.always_trains_on(first, last)) {
            return Ok(false);
        }
    }
    Ok(true)
}
