//! The rows that the last step does not show to be pinned, and where they lie in the directions that
//! the others leave open. Both are worked out again from each batch, and never held.

use crate::context::Context;
use crate::error::Result;
use crate::estimators::glm::movement::Movement;
use crate::estimators::glm::objective::Objective;
use crate::estimators::glm::scores::eta_at;
use crate::estimators::glm::separation::{Opening, Suspect, pinned_among, suspects};
use crate::formula::Design;
use crate::model::Sample;
use crate::model::scanned::Sampler;
use crate::numeric::linear::Linear;
use crate::numeric::solve::Solution;
use crate::numeric::sparse::SparseVector;
use crate::scan::{ColumnSet, Step};
use crate::table::Rows;
use serde::{Deserialize, Serialize};

/// Suspects get their coordinates this many at a time, since there may be very many directions.
const SUSPECTS_AT_ONCE: usize = 1024;

#[derive(Clone, Serialize, Deserialize)]
pub struct LastStep {
    pub sampler: Sampler,
    pub objective: Objective,
    pub before: Linear,
    pub after: Linear,
}

impl LastStep {
    fn suspects(&self, batch: &Sample, design: &Design) -> Result<Vec<Suspect>> {
        let movement = Movement {
            before: &eta_at(&self.before, batch, design)?,
            after: &eta_at(&self.after, batch, design)?,
        };
        suspects(&self.objective, batch, movement)
    }

    /// From its start to its end.
    pub fn direction(&self) -> Linear {
        let mut direction = self.after.clone();
        let before = self.before.about(&direction.shift);
        for (weight, earlier) in direction.weights.iter_mut().zip(before.weights) {
            *weight -= earlier;
        }
        direction
    }
}

/// Leaves the rows that are no suspects.
#[derive(Serialize, Deserialize)]
pub struct Pinned(pub LastStep);

impl Step for Pinned {
    fn needs(&self, wanted: &ColumnSet) -> ColumnSet {
        self.0.sampler.columns().with(wanted)
    }

    fn apply(&self, rows: Rows, _: &ColumnSet, context: &Context) -> Result<Rows> {
        let batch = self.0.sampler.sample(&rows, context)?;
        let suspects = self.0.suspects(&batch, &batch.design(context)?)?;
        let is_pinned = pinned_among(rows.len(), &suspects);
        Ok(rows.filter(|position| is_pinned[position]))
    }
}

/// A suspect's signed coordinates that are not zero, as bits, scaled so that the largest is 1 in size.
/// Rows of one bearing are separated together or not at all, and a level's rows all share one.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Bearing(Vec<(usize, u64)>);

impl Bearing {
    /// `None` for a row that no open direction moves.
    fn of(coordinates: &SparseVector, sign: f64) -> Option<Self> {
        let largest = coordinates
            .entries()
            .map(|it| it.1.abs())
            .fold(0.0, f64::max);
        let entries = coordinates
            .entries()
            .map(|(at, value)| (at, (sign * value / largest).to_bits()));
        (largest > 0.0).then(|| Self(entries.collect()))
    }

    /// Each with its direction.
    pub fn coordinates(&self) -> impl ExactSizeIterator<Item = (usize, f64)> {
        self.0.iter().map(|&(at, bits)| (at, f64::from_bits(bits)))
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Suspicion {
    pub step: LastStep,
    pub is_any_pinned: bool,
    /// Of the pinned rows, or of all if none is.
    pub structure: Solution,
}

impl Suspicion {
    pub fn opening(&self) -> Opening<'_> {
        match self.is_any_pinned {
            true => Opening::beside(&self.structure, &self.step.sampler.recipe),
            false => Opening::Everything(&self.structure),
        }
    }

    /// Calls `visit` with the position and the bearing of each of a batch's suspects that has one.
    pub fn visit_bearings(
        &self,
        rows: &Rows,
        context: &Context,
        mut visit: impl FnMut(usize, Bearing),
    ) -> Result<()> {
        let batch = self.step.sampler.sample(rows, context)?;
        let design = batch.design(context)?;
        let opening = self.opening();
        let suspects = self.step.suspects(&batch, &design)?;
        for some in suspects.chunks(SUSPECTS_AT_ONCE) {
            let suspected = design.over(&rows.at(some.iter().map(|it| it.position)));
            let coordinates = opening.coordinates(&suspected)?;
            for (suspect, coordinates) in some.iter().zip(&coordinates) {
                if let Some(bearing) = Bearing::of(coordinates, suspect.sign) {
                    visit(suspect.position, bearing);
                }
            }
        }
        Ok(())
    }
}
