//! Each fold's cross-products from one pass, in place of a pass for each fold.

use super::sample::Sample;
use super::scanned::Sampler;
use crate::context::Context;
use crate::error::Result;
use crate::formula::Design;
use crate::numeric::moments::{Moments, Problem};
use crate::resample::{Dealer, Folds};
use crate::scan::{ColumnSet, Merge, Statistic};
use crate::table::Rows;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// A fold merges the other groups of its own run, and the totals on either side of that.
const GROUPS_PER_RUN: usize = 16;
/// All the groups' matrices together, at 8 bytes each: 240 MB.
const MOST_NUMBERS: usize = 30_000_000;

pub struct FoldMoments<'a> {
    folds: &'a Folds,
    by_group: GroupMoments,
    /// For each run of groups, the weighted moments of all before it, and of all after it.
    before: Vec<Option<Moments>>,
    after: Vec<Option<Moments>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct GroupMoments {
    /// Under the weights of the fit.
    weighted: Vec<Moments>,
    /// Under frequencies alone, if that differs. Held-out errors are scored so.
    counted: Option<Vec<Moments>>,
}

/// The first and the last group in which a factor's level occurs.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Occurrence {
    first: u32,
    last: u32,
}

impl<'a> FoldMoments<'a> {
    /// `None` where they cannot stand in for the folds' rows: every fold must train on every level,
    /// the weights must learn nothing, and there must be room. The caller answers for what the
    /// formula's terms learn. The sample is of the rows that were split, or of `folds.rows`.
    pub fn new(sample: &Sample, folds: &'a Folds, context: &Context) -> Result<Option<Self>> {
        let count = folds.group_count();
        let numbers = count * sample.recipe.layout.product_count();
        let has_room = numbers <= MOST_NUMBERS;
        if !has_room || !folds.trains_on_whole_groups() || sample.roles.weights_are_learnt() {
            return Ok(None);
        }
        let trains_on_all = |levels: &[Occurrence]| {
            let mut levels = levels.iter();
            levels.all(|it| folds.always_trains_on(it.first, it.last))
        };
        if let Some(dealer) = folds.dealer().cloned() {
            let sampler = sample.sampler();
            let summing = SummingGroups { sampler, dealer };
            let (levels, by_group) = folds.rows.pass(&summing, context)?;
            return Ok(trains_on_all(&levels).then(|| Self::of_groups(folds, by_group)));
        }
        let sample = match folds
            .origins()
            .filter(|_| sample.rows.len() < folds.rows.len())
        {
            Some(origins) => Cow::Owned(sample.subset(origins, folds.rows.clone())),
            None => Cow::Borrowed(sample),
        };
        let design = sample.design(context)?;
        if !trains_on_all(&occurrences(&design, folds)?) {
            return Ok(None);
        }
        let by_group = GroupMoments::of(&sample, &design, folds)?;
        Ok(Some(Self::of_groups(folds, by_group)))
    }

    fn of_groups(folds: &'a Folds, by_group: GroupMoments) -> Self {
        let runs = || by_group.weighted.chunks(GROUPS_PER_RUN);
        let mut after = earlier_totals(runs().rev());
        after.reverse();
        Self {
            folds,
            before: earlier_totals(runs()),
            after,
            by_group,
        }
    }

    pub fn whole(&self) -> Moments {
        Moments::merged(&self.by_group.weighted)
    }

    pub fn training(&self, fold: usize) -> Moments {
        let weighted = &self.by_group.weighted;
        let run = fold / GROUPS_PER_RUN;
        let trains_on = |group: &usize| self.folds.trains_on(fold, *group);
        let own_run = (run * GROUPS_PER_RUN..weighted.len()).take(GROUPS_PER_RUN);
        let others = own_run.filter(trains_on).map(|group| &weighted[group]);
        let after = self.after[run].iter().filter(|_| self.folds.is_partition());
        Moments::merged(self.before[run].iter().chain(others).chain(after))
    }

    pub fn held_out(&self, fold: usize) -> &Moments {
        let GroupMoments { weighted, counted } = &self.by_group;
        &counted.as_ref().unwrap_or(weighted)[fold]
    }
}

/// For each run, the total of those before it.
fn earlier_totals<'m>(runs: impl Iterator<Item = &'m [Moments]>) -> Vec<Option<Moments>> {
    let mut totals = Vec::new();
    let mut last_run = None;
    for run in runs {
        let earlier = totals.last().into_iter().flatten();
        let total = last_run.map(|last: &[Moments]| Moments::merged(earlier.chain(last)));
        totals.push(total);
        last_run = Some(run);
    }
    totals
}

impl GroupMoments {
    /// The sample and its design are of `folds.rows`.
    fn of(sample: &Sample, design: &Design, folds: &Folds) -> Result<Self> {
        let target = sample.target();
        let by_group = |weights| {
            let problem = Problem {
                weights,
                ..sample.problem(design, &target)
            };
            Moments::by_group(&problem, &folds.groups, folds.group_count())
        };
        let weighted = by_group(sample.weights())?;
        let counted = match sample.precisions {
            Some(_) => Some(by_group(sample.frequencies())?),
            None => None,
        };
        Ok(Self { weighted, counted })
    }
}

impl Merge for GroupMoments {
    fn merge(&mut self, later: Self, context: &Context) -> Result<()> {
        self.weighted.merge(later.weighted, context)?;
        self.counted.merge(later.counted, context)
    }
}

impl Occurrence {
    const NEVER: Self = Self {
        first: u32::MAX,
        last: 0,
    };

    fn widen(&mut self, first: u32, last: u32) {
        self.first = self.first.min(first);
        self.last = self.last.max(last);
    }
}

impl Merge for Occurrence {
    fn merge(&mut self, later: Self, _: &Context) -> Result<()> {
        self.widen(later.first, later.last);
        Ok(())
    }
}

/// Of every level of every factor.
fn occurrences(design: &Design, folds: &Folds) -> Result<Vec<Occurrence>> {
    let mut all = Vec::new();
    for variable in 0..design.recipe.encoders.len() {
        let Some(levels) = design.recipe.levels(variable) else {
            continue;
        };
        let mut by_level = vec![Occurrence::NEVER; levels.names.len()];
        for (level, &group) in design.levels(variable)?.into_iter().zip(&folds.groups) {
            if let Some(level) = level {
                by_level[level as usize].widen(group, group);
            }
        }
        all.extend(by_level);
    }
    Ok(all)
}

#[derive(Serialize, Deserialize)]
pub(super) struct SummingGroups {
    sampler: Sampler,
    dealer: Dealer,
}

impl Statistic for SummingGroups {
    type State = (Vec<Occurrence>, GroupMoments);

    const LABEL: &'static str = "cross-validating";

    fn columns(&self) -> ColumnSet {
        self.sampler.columns().with(&self.dealer.columns())
    }

    fn of(&self, rows: &Rows, context: &Context) -> Result<Self::State> {
        let folds = self.dealer.folds_of(rows)?;
        let batch = self.sampler.sample(&folds.rows, context)?;
        let design = batch.design(context)?;
        let by_group = GroupMoments::of(&batch, &design, &folds)?;
        Ok((occurrences(&design, &folds)?, by_group))
    }
}
