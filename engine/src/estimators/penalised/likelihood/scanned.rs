//! The passes over scanned rows, in each of which a batch is held in blocks as a loaded table is.

use super::basis::Transform;
use super::blocks::{Blocks, Groups, HeldOutPath, Request, members_of, one_group};
use super::information::Information;
use super::quadratic::Point;
use crate::context::Context;
use crate::error::Result;
use crate::estimators::deviance::Observed;
use crate::model::Family;
use crate::model::scanned::Sampler;
use crate::model::scanned::Tester;
use crate::resample::{Dealer, FoldLoss};
use crate::scan::{ColumnSet, Merge, Portable, Sendable, Statistic};
use crate::table::Rows;
use serde::{Deserialize, Serialize};

/// What this module sends to a worker.
pub fn sendables() -> Vec<Sendable> {
    vec![
        Sendable::statistic::<Asking<Evaluating>>(),
        Sendable::statistic::<Asking<Informing>>(),
        Sendable::statistic::<Asking<Scoring>>(),
    ]
}

/// What the rows are to a fit.
#[derive(Clone, Serialize, Deserialize)]
pub enum Role {
    /// In groups, if there is a dealer.
    Training(Box<Sampler>, Option<Dealer>),
    HeldOut(Box<Tester>),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Batching {
    pub family: Family,
    pub transform: Transform,
    pub role: Role,
}

pub struct ScannedBlocks {
    pub rows: Rows,
    pub batching: Batching,
}

impl Batching {
    fn columns(&self) -> ColumnSet {
        match &self.role {
            Role::Training(sampler, Some(dealer)) => sampler.columns().with(&dealer.columns()),
            Role::Training(sampler, None) => sampler.columns(),
            Role::HeldOut(tester) => tester.columns(),
        }
    }

    fn blocks(&self, rows: &Rows, context: &Context) -> Result<Blocks> {
        let (family, transform) = (self.family, &self.transform);
        let (sampler, dealer) = match &self.role {
            Role::Training(sampler, dealer) => (sampler, dealer),
            Role::HeldOut(tester) => {
                return Blocks::of_test(family, transform, tester, rows, context);
            }
        };
        let (rows, members) = match dealer {
            Some(dealer) => {
                let folds = dealer.folds_of(rows)?;
                (folds.rows.clone(), members_of(&folds))
            }
            None => (rows.clone(), one_group(rows.len())),
        };
        let batch = sampler.sample(&rows, context)?;
        let (design, observed) = (batch.design(context)?, Observed::of(&batch)?);
        Blocks::new(family, transform, &design, &observed, &members)
    }
}

impl ScannedBlocks {
    pub fn ask<Q: Question>(&self, question: Q, context: &Context) -> Result<Q::Answer> {
        let batching = self.batching.clone();
        self.rows.pass(&Asking { batching, question }, context)
    }
}

pub trait Question: Portable {
    type Answer: Merge;

    fn put_to(&self, blocks: &Blocks) -> Result<Self::Answer>;
}

#[derive(Serialize, Deserialize)]
struct Asking<Q> {
    batching: Batching,
    question: Q,
}

impl<Q: Question> Statistic for Asking<Q> {
    type State = Q::Answer;

    const LABEL: &'static str = "fitting";

    fn columns(&self) -> ColumnSet {
        self.batching.columns()
    }

    fn of(&self, rows: &Rows, context: &Context) -> Result<Q::Answer> {
        self.question.put_to(&self.batching.blocks(rows, context)?)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Evaluating(pub Vec<Request>);

impl Question for Evaluating {
    type Answer = Vec<Point>;

    fn put_to(&self, blocks: &Blocks) -> Result<Vec<Point>> {
        blocks.evaluate(&self.0)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Informing {
    pub at: Vec<f64>,
    pub slots: Vec<usize>,
    pub groups: Groups,
}

impl Question for Informing {
    type Answer = Information;

    fn put_to(&self, blocks: &Blocks) -> Result<Information> {
        blocks.information(&self.at, &self.slots, &self.groups)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Scoring(pub Vec<HeldOutPath>);

impl Question for Scoring {
    type Answer = Vec<Vec<FoldLoss>>;

    fn put_to(&self, blocks: &Blocks) -> Result<Self::Answer> {
        blocks.held_out(&self.0)
    }
}
