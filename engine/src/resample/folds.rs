//! Which rows are held out together, and which each fold trains on.

use super::deal::Portion;
use super::dealer::Dealer;
use super::score::{FoldLoss, Score};
use crate::context::Context;
use crate::error::Result;
use crate::numeric::columns::in_turn_if;
use crate::scan::{ColumnSet, Step};
use crate::table::Rows;
use crate::words::counted;
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scheme {
    /// Each fold trains on all the other groups.
    Partition,
    /// Each fold trains on the groups before it. The first is never held out.
    Rolling,
    /// Each group is a row, and its fold trains on everything but one of that row's copies.
    OneCopyOut,
}

#[derive(Clone)]
pub struct Folds {
    /// A row whose copies went to several groups stands here once for each, with that frequency.
    pub rows: Rows,
    /// Each of those rows' group. A fold holds one group out.
    pub groups: Vec<u32>,
    pub names: Vec<String>,
    pub description: String,
    /// Where each of `rows` stood among the rows that were split; `None` if none was divided.
    origins: Option<Vec<u32>>,
    /// The positions in each group.
    members: Vec<Vec<u32>>,
    pub(super) scheme: Scheme,
    /// Of scanned rows, for which all that goes by row is empty.
    scanned: Option<Scanned>,
    /// No more groups than this are held out.
    most_held_out: usize,
}

#[derive(Clone)]
struct Scanned {
    dealer: Dealer,
    row_count: usize,
}

impl Folds {
    /// Folds of whole rows. The groups are numbered from 0, with none empty.
    pub(super) fn of_rows(rows: &Rows, groups: Vec<u32>, scheme: Scheme, about: String) -> Self {
        let count = groups.iter().max().map_or(0, |last| *last as usize + 1);
        let mut members = vec![Vec::new(); count];
        for (position, &group) in (0..).zip(&groups) {
            members[group as usize].push(position);
        }
        let first_name = usize::from(scheme != Scheme::Rolling);
        Self {
            rows: rows.clone(),
            groups,
            names: (first_name..).take(count).map(|n| n.to_string()).collect(),
            description: about,
            origins: None,
            members,
            scheme,
            scanned: None,
            most_held_out: usize::MAX,
        }
    }

    pub(super) fn of_scanned(rows: &Rows, row_count: usize, dealer: Dealer, about: String) -> Self {
        let empty = Self::of_rows(rows, Vec::new(), Scheme::Partition, about);
        let mut folds = empty.with_group_count(dealer.group_count());
        folds.scanned = Some(Scanned { dealer, row_count });
        folds
    }

    /// One batch's share of some scanned folds.
    pub(super) fn of_batch(batch: &Rows, portions: Vec<Portion>, group_count: usize) -> Self {
        let folds = Self::of_portions(batch, portions, Scheme::Partition, String::new());
        folds.with_group_count(group_count)
    }

    fn with_group_count(mut self, count: usize) -> Self {
        self.members.resize(count, Vec::new());
        self.names = (1..=count).map(|number| number.to_string()).collect();
        self
    }

    /// What gives each batch of `self.rows` its folds, if they are scanned.
    pub fn dealer(&self) -> Option<&Dealer> {
        self.scanned.as_ref().map(|scanned| &scanned.dealer)
    }

    fn scanned_side(&self, fold: usize, side: Side) -> Option<Rows> {
        let dealer = self.dealer()?.clone();
        Some(self.rows.then(Taking { dealer, fold, side }))
    }

    pub(super) fn of_portions(
        rows: &Rows,
        mut portions: Vec<Portion>,
        scheme: Scheme,
        about: String,
    ) -> Self {
        if portions.len() == rows.len() {
            let mut groups = vec![0; rows.len()];
            for portion in portions {
                groups[portion.position as usize] = portion.fold;
            }
            return Self::of_rows(rows, groups, scheme, about);
        }
        portions.sort_unstable_by_key(|portion| (portion.position, portion.fold));
        let origins: Vec<u32> = portions.iter().map(|portion| portion.position).collect();
        let frequencies = portions.iter().map(|portion| portion.frequency).collect();
        let groups = portions.iter().map(|portion| portion.fold).collect();
        let divided = rows.at(origins.iter().map(|&position| position as usize));
        let divided = divided.with_frequencies(Some(frequencies));
        Self {
            origins: Some(origins),
            ..Self::of_rows(&divided, groups, scheme, about)
        }
    }

    /// Where each of `self.rows` stood among the rows that were split, if any was divided.
    pub fn origins(&self) -> Option<&[u32]> {
        self.origins.as_deref()
    }

    /// The groups that are held out in turn.
    pub fn held_out(&self) -> Range<usize> {
        let first = usize::from(self.scheme == Scheme::Rolling);
        first
            ..self
                .members
                .len()
                .min(first.saturating_add(self.most_held_out))
    }

    /// Only the first folds, enough to hold out so many observations, and at least `fewest`.
    pub fn first_few(mut self, observations: f64, fewest: usize) -> Self {
        let all = self.held_out().len();
        let each = self.rows.observations() / all as f64;
        self.most_held_out = fewest.max((observations / each).ceil() as usize);
        if self.most_held_out < all {
            self.description = format!("the first {} of {}", self.most_held_out, self.description);
        }
        self
    }

    pub fn group_count(&self) -> usize {
        self.members.len()
    }

    /// Whether each fold trains on whole groups, so that the groups' sums can be merged.
    pub fn trains_on_whole_groups(&self) -> bool {
        self.scheme != Scheme::OneCopyOut
    }

    /// Whether each fold is one row, and trains on all the others.
    pub fn is_row_by_row(&self) -> bool {
        self.scheme != Scheme::Rolling && self.members.len() == self.rows.len()
    }

    /// How many of a row's copies its fold does not train on.
    pub fn copies_left_out(&self, position: usize) -> f64 {
        let frequency = self.rows.frequency(position);
        match self.scheme {
            Scheme::OneCopyOut => frequency.min(1.0),
            Scheme::Partition | Scheme::Rolling => frequency,
        }
    }

    pub fn trains_on(&self, fold: usize, group: usize) -> bool {
        match self.scheme {
            Scheme::Rolling => group < fold,
            Scheme::Partition | Scheme::OneCopyOut => group != fold,
        }
    }

    /// Whether every fold trains on something that occurs first and last in these groups.
    pub fn always_trains_on(&self, first_group: u32, last_group: u32) -> bool {
        match self.scheme {
            Scheme::Rolling => first_group == 0,
            Scheme::Partition | Scheme::OneCopyOut => first_group != last_group,
        }
    }

    /// Whether each fold trains on all the other groups.
    pub fn is_partition(&self) -> bool {
        self.scheme == Scheme::Partition
    }

    /// The positions in a group.
    pub fn members(&self, fold: usize) -> &[u32] {
        &self.members[fold]
    }

    pub fn positions(&self, fold: usize) -> impl Iterator<Item = usize> + '_ {
        self.members[fold].iter().map(|&position| position as usize)
    }

    pub fn train(&self, fold: usize) -> Rows {
        if let Some(rows) = self.scanned_side(fold, Side::Training) {
            return rows.into_fold();
        }
        if self.scheme == Scheme::OneCopyOut && self.rows.frequency(fold) > 1.0 {
            let mut frequencies = self.rows.frequencies().unwrap_or_default().to_vec();
            frequencies[fold] -= 1.0;
            return self.rows.with_frequencies(Some(frequencies)).into_fold();
        }
        let is_kept = |position: usize| self.trains_on(fold, self.groups[position] as usize);
        self.rows.filter(is_kept).into_fold()
    }

    pub fn test(&self, fold: usize) -> Rows {
        let scanned = self.scanned_side(fold, Side::HeldOut);
        scanned.unwrap_or_else(|| self.rows.at(self.positions(fold)))
    }

    /// The same folds of other rows, which match those that were split one for one.
    pub fn over(&self, rows: &Rows) -> Folds {
        let matching = match &self.origins {
            Some(origins) => rows.at(origins.iter().map(|&position| position as usize)),
            None => rows.clone(),
        };
        let frequencies = self.rows.frequencies().map(<[f64]>::to_vec);
        Folds {
            rows: matching.with_frequencies(frequencies),
            ..self.clone()
        }
    }

    /// The number of rows that were split.
    pub fn row_count(&self) -> usize {
        if let Some(scanned) = &self.scanned {
            return scanned.row_count;
        }
        let last_origin = self.origins().and_then(<[u32]>::last);
        last_origin.map_or(self.rows.len(), |last| *last as usize + 1)
    }

    /// "Data: credit, 400 rows; 10 shuffled folds (seed 1)."
    pub fn about(&self) -> String {
        let rows = counted(self.row_count(), "row");
        let table = &self.rows.table.name;
        format!("Data: {table}, {rows}; {}.", self.description)
    }

    /// Runs `work` on every fold: in parallel, unless the rows are scanned.
    pub fn each<T: Send>(
        &self,
        context: &Context,
        work: impl Fn(usize) -> Result<T> + Sync + Send,
    ) -> Result<Vec<T>> {
        let task = context.start("cross-validating", self.held_out().len());
        let folds: Vec<usize> = self.held_out().collect();
        in_turn_if(self.rows.is_scanned(), &folds, |&fold| {
            context.checkpoint()?;
            let place = format!("in fold {}", self.names[fold]);
            let result = work(fold).map_err(|error| error.within(place))?;
            task.step()?;
            Ok(result)
        })
    }

    /// Pools one loss for each fold. A fold that scored nothing is passed over.
    pub fn score(&self, losses: impl IntoIterator<Item = FoldLoss>) -> Score {
        let scored: Vec<FoldLoss> = losses.into_iter().filter(|loss| loss.count > 0.0).collect();
        match self.scheme {
            Scheme::OneCopyOut => Score::of_single_observations(&scored),
            Scheme::Partition | Scheme::Rolling => Score::of_folds(&scored),
        }
    }

    /// One score for each candidate, from each fold's loss for each candidate.
    pub fn scores(&self, by_fold: &[Vec<FoldLoss>]) -> Vec<Score> {
        let candidates = by_fold.iter().map(Vec::len).min().unwrap_or(0);
        (0..candidates)
            .map(|candidate| self.score(by_fold.iter().map(|losses| losses[candidate])))
            .collect()
    }
}

impl Dealer {
    /// Of a whole batch of the rows that were split. Some of its groups may be empty.
    pub fn folds_of(&self, batch: &Rows) -> Result<Folds> {
        Ok(Folds::of_batch(
            batch,
            self.portions(batch)?,
            self.group_count(),
        ))
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Side {
    Training,
    HeldOut,
}

/// Leaves one side of one fold.
#[derive(Serialize, Deserialize)]
pub(super) struct Taking {
    dealer: Dealer,
    fold: usize,
    side: Side,
}

impl Step for Taking {
    fn needs(&self, wanted: &ColumnSet) -> ColumnSet {
        self.dealer.columns().with(wanted)
    }

    fn apply(&self, rows: Rows, _: &ColumnSet, _: &Context) -> Result<Rows> {
        let folds = self.dealer.folds_of(&rows)?;
        Ok(match self.side {
            Side::Training => folds.train(self.fold),
            Side::HeldOut => folds.test(self.fold),
        })
    }
}
