//! The one pass of a round. It gives the deviance of a point, the next step from there, and all that
//! the iteration may ask about the step that led to it.

use super::problem::Point;
use crate::context::Context;
use crate::error::Result;
use crate::estimators::glm::movement::Movement;
use crate::estimators::glm::objective::Totals;
use crate::estimators::glm::scores::eta_at;
use crate::estimators::glm::separation::suspects;
use crate::estimators::glm::theta::Spread;
use crate::estimators::glm::working::Working;
use crate::model::scanned::Sampler;
use crate::numeric::linear::Linear;
use crate::numeric::moments::Moments;
use crate::scan::{ColumnSet, Merge, Statistic};
use crate::table::Rows;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Round {
    pub sampler: Sampler,
    pub point: Point,
    /// Where the last step began, if there has been one.
    pub previous: Option<Linear>,
}

#[derive(Serialize, Deserialize)]
pub struct Sighting {
    pub totals: Totals,
    pub moments: Moments,
    pub rows_on_edge: usize,
    /// Of a negative binomial.
    pub spread: Option<Spread>,
    pub step: Option<StepSeen>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct StepSeen {
    pub is_short: bool,
    pub has_settled: bool,
    /// The number of rows that it does not show to be pinned.
    pub suspects: usize,
}

impl Statistic for Round {
    type State = Sighting;

    const LABEL: &'static str = "fitting";

    fn columns(&self) -> ColumnSet {
        self.sampler.columns()
    }

    fn of(&self, rows: &Rows, context: &Context) -> Result<Sighting> {
        let batch = self.sampler.sample(rows, context)?;
        let objective = &self.point.objective;
        let (mut working, totals) = self.point.linearise(&batch, context)?;
        let step_from = |previous: &Linear| -> Result<StepSeen> {
            let movement = Movement {
                before: &eta_at(previous, &batch, &working.design)?,
                after: &working.eta,
            };
            Ok(StepSeen {
                is_short: movement.is_short(),
                has_settled: movement.has_settled(objective),
                suspects: suspects(objective, &batch, movement)?.len(),
            })
        };
        let step = self.previous.as_ref().map(step_from).transpose()?;
        let has_theta = objective.family.distribution.theta().is_some();
        Ok(Sighting {
            totals,
            moments: working.take_moments(),
            rows_on_edge: working.rows_on_edge(objective),
            spread: has_theta.then(|| working.counts(objective.family).spread()),
            step,
        })
    }
}

impl Merge for Sighting {
    fn merge(&mut self, later: Self, context: &Context) -> Result<()> {
        self.totals.deviance += later.totals.deviance;
        self.totals.pearson += later.totals.pearson;
        // Their own `merge` refuses an overflow, which here only means that the step must be halved.
        self.moments = Moments::merged([&self.moments, &later.moments]);
        self.rows_on_edge += later.rows_on_edge;
        self.spread.merge(later.spread, context)?;
        self.step.merge(later.step, context)
    }
}

impl Merge for StepSeen {
    fn merge(&mut self, later: Self, _: &Context) -> Result<()> {
        self.is_short &= later.is_short;
        self.has_settled &= later.has_settled;
        self.suspects += later.suspects;
        Ok(())
    }
}
