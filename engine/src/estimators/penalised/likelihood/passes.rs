//! The passes that the solver asks for, whether the rows are in memory or scanned.

use super::basis::Transform;
use super::blocks::{Blocks, Groups, HeldOutPath, Request};
use super::information::Information;
use super::quadratic::Point;
use super::scanned::{Batching, Evaluating, Informing, Role, ScannedBlocks, Scoring};
use crate::context::Context;
use crate::error::Result;
use crate::model::scanned::Tester;
use crate::model::{Family, Sample};
use crate::resample::{FoldLoss, Folds};
use crate::table::Rows;

pub struct Passes {
    source: Source,
    /// Rows times slots, of a training set.
    pub size: usize,
    pub context: Context,
}

enum Source {
    Loaded(Blocks),
    Scanned(Box<ScannedBlocks>),
}

impl From<Blocks> for Passes {
    fn from(blocks: Blocks) -> Self {
        Self {
            size: blocks.size,
            context: blocks.context.clone(),
            source: Source::Loaded(blocks),
        }
    }
}

impl Passes {
    /// Of a scanned sample; by group, if there are folds.
    pub fn of_scanned(
        family: Family,
        transform: &Transform,
        sample: &Sample,
        folds: Option<&Folds>,
        context: &Context,
    ) -> Self {
        let dealer = folds.and_then(Folds::dealer).cloned();
        let role = Role::Training(Box::new(sample.sampler()), dealer);
        Self {
            size: sample.row_count() * transform.slots(),
            ..Self::scanning(family, transform, role, &sample.rows, context)
        }
    }

    /// Of a test set, in one group.
    pub fn of_test(
        family: Family,
        transform: &Transform,
        tester: &Tester,
        rows: &Rows,
        context: &Context,
    ) -> Result<Self> {
        if !rows.is_scanned() {
            return Blocks::of_test(family, transform, tester, rows, context).map(Self::from);
        }
        let role = Role::HeldOut(Box::new(tester.clone()));
        Ok(Self::scanning(family, transform, role, rows, context))
    }

    fn scanning(
        family: Family,
        transform: &Transform,
        role: Role,
        rows: &Rows,
        context: &Context,
    ) -> Self {
        let batching = Batching {
            family,
            transform: transform.clone(),
            role,
        };
        let rows = rows.clone();
        Self {
            source: Source::Scanned(Box::new(ScannedBlocks { rows, batching })),
            size: 0,
            context: context.clone(),
        }
    }

    pub fn are_scanned(&self) -> bool {
        matches!(self.source, Source::Scanned(_))
    }

    /// As [`Blocks::evaluate`].
    pub fn evaluate(&self, requests: &[Request]) -> Result<Vec<Point>> {
        match &self.source {
            Source::Loaded(blocks) => blocks.evaluate(requests),
            Source::Scanned(blocks) => blocks.ask(Evaluating(requests.to_vec()), &self.context),
        }
    }

    /// As [`Blocks::information`].
    pub fn information(&self, at: &[f64], slots: &[usize], groups: &Groups) -> Result<Information> {
        match &self.source {
            Source::Loaded(blocks) => blocks.information(at, slots, groups),
            Source::Scanned(blocks) => {
                let informing = Informing {
                    at: at.to_vec(),
                    slots: slots.to_vec(),
                    groups: groups.clone(),
                };
                blocks.ask(informing, &self.context)
            }
        }
    }

    /// As [`Blocks::held_out`].
    pub fn held_out(&self, paths: &[HeldOutPath]) -> Result<Vec<Vec<FoldLoss>>> {
        match &self.source {
            Source::Loaded(blocks) => blocks.held_out(paths),
            Source::Scanned(blocks) => blocks.ask(Scoring(paths.to_vec()), &self.context),
        }
    }
}
