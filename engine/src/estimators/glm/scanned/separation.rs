//! Which scanned rows are separated, as a rule that tells it of any batch.
//!
//! One pass finds the directions that the pinned rows leave open, and another gathers the suspects'
//! bearings in them, which then go to the exact test. Where they are too many to hold, the same pass
//! can still prove them all separated, by a direction in which each has a positive margin: that of
//! the last step or of the estimates, which have been running off along one.

use super::problem::structure_of;
use super::suspects::{Bearing, LastStep, Pinned, Suspicion};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::estimators::glm::separation::Opening;
use crate::model::Sample;
use crate::numeric::linear::Linear;
use crate::numeric::separation::separable_rows;
use crate::scan::{ColumnSet, Merge, Statistic, Step};
use crate::table::Rows;
use crate::words::counted;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// Of all the distinct bearings together: some tens of megabytes.
const MOST_COORDINATES: usize = 1 << 19;
/// A margin under this share of its terms could be their rounding.
const MARGIN_ROUNDING: f64 = 1e-12;

/// As a step, it leaves the rows that are not separated.
#[derive(Clone, Serialize, Deserialize)]
pub struct Separation {
    suspicion: Suspicion,
    /// A suspect of any other bearing is separated.
    spared: BTreeSet<Bearing>,
}

impl Separation {
    /// `None` if none of these many suspects is separated.
    pub fn find(
        step: LastStep,
        suspects: usize,
        sample: &Sample,
        context: &Context,
    ) -> Result<Option<Self>> {
        let is_any_pinned = suspects < sample.row_count();
        let rows = match is_any_pinned {
            true => sample.rows.then(Pinned(step.clone())),
            false => sample.rows.clone(),
        };
        let suspicion = Suspicion {
            step,
            is_any_pinned,
            structure: structure_of(sample, &rows, context)?,
        };
        if suspicion.opening().dimension() == 0 {
            return Ok(None);
        }

        let gathering = Gathering::new(suspicion);
        let gathered = sample.rows.pass(&gathering, context)?;
        let spared = match &gathered.bearings {
            Some(bearings) => inseparable(bearings, context)?,
            None if gathered.is_separating.contains(&true) => BTreeSet::new(),
            None => return Err(too_many_to_test(gathered.rows, sample)),
        };
        if gathered.bearings.as_ref() == Some(&spared) {
            return Ok(None);
        }
        let suspicion = gathering.suspicion;
        Ok(Some(Self { suspicion, spared }))
    }

    /// Whether each of a batch's rows is separated.
    pub fn marks(&self, rows: &Rows, context: &Context) -> Result<Vec<bool>> {
        let mut is_separated = vec![false; rows.len()];
        let mark = |position: usize, bearing: Bearing| {
            is_separated[position] = !self.spared.contains(&bearing);
        };
        self.suspicion.visit_bearings(rows, context, mark)?;
        Ok(is_separated)
    }
}

impl Step for Separation {
    fn needs(&self, wanted: &ColumnSet) -> ColumnSet {
        self.suspicion.step.sampler.columns().with(wanted)
    }

    fn apply(&self, rows: Rows, _: &ColumnSet, context: &Context) -> Result<Rows> {
        let is_separated = self.marks(&rows, context)?;
        Ok(rows.filter(|position| !is_separated[position]))
    }
}

fn inseparable(bearings: &BTreeSet<Bearing>, context: &Context) -> Result<BTreeSet<Bearing>> {
    let signed_rows = Vec::from_iter(bearings.iter().map(|it| it.coordinates().collect()));
    let verdicts = bearings.iter().zip(separable_rows(&signed_rows, context)?);
    let spared = verdicts.filter(|(_, is_separable)| !is_separable);
    Ok(spared.map(|(bearing, _)| bearing.clone()).collect())
}

fn too_many_to_test(rows: usize, sample: &Sample) -> Error {
    error!("the outcome of {} seems to be predicted perfectly, so some estimates may not be finite; \
        {} is scanned, and they are too many to test for separation",
        counted(rows, "row"), sample.rows.table.name;
        "add data=sample(100000) to see which terms separate them, then drop those or merge their \
         levels")
}

#[derive(Serialize, Deserialize)]
pub struct Gathering {
    suspicion: Suspicion,
    /// Directions that may separate every suspect, in the open coordinates.
    candidates: [Vec<f64>; 2],
}

impl Gathering {
    fn new(suspicion: Suspicion) -> Self {
        let opening = suspicion.opening();
        let step = &suspicion.step;
        let candidates = [&step.direction(), &step.after].map(|it| open_part(it, &opening));
        Self {
            suspicion,
            candidates,
        }
    }
}

/// What multiplies each of a row's coordinates, in the part of a function that is open.
fn open_part(function: &Linear, opening: &Opening) -> Vec<f64> {
    match opening {
        Opening::Everything(whole) => {
            let weights = function.about(&whole.linear.shift).weights;
            whole.coordinates.of_combination(&weights)
        }
        // Each direction is −1 in its own slot, and zero in those of the others.
        Opening::Within(open) => {
            let directions = open.directions.iter();
            directions.map(|it| -function.weights[it.slot]).collect()
        }
    }
}

fn has_positive_margin(bearing: &Bearing, candidate: &[f64]) -> bool {
    let (mut margin, mut size) = (0.0, 0.0);
    for (direction, value) in bearing.coordinates() {
        let term = value * candidate[direction];
        margin += term;
        size += term.abs();
    }
    margin > MARGIN_ROUNDING * size
}

#[derive(Serialize, Deserialize)]
pub struct Gathered {
    /// The number of suspects that have a bearing.
    rows: usize,
    /// `None` once they are too many.
    bearings: Option<BTreeSet<Bearing>>,
    /// How many numbers those hold.
    coordinates: usize,
    /// Whether each candidate gives them all a positive margin.
    is_separating: [bool; 2],
}

impl Gathered {
    fn hold(&mut self, bearing: Bearing) {
        let Some(bearings) = &mut self.bearings else {
            return;
        };
        let coordinates = bearing.coordinates().len();
        if bearings.insert(bearing) {
            self.coordinates += coordinates;
        }
        if self.coordinates > MOST_COORDINATES {
            self.bearings = None;
        }
    }
}

impl Merge for Gathered {
    fn merge(&mut self, later: Self, _: &Context) -> Result<()> {
        self.rows += later.rows;
        for (own, other) in self.is_separating.iter_mut().zip(later.is_separating) {
            *own &= other;
        }
        match later.bearings {
            Some(bearings) => bearings.into_iter().for_each(|it| self.hold(it)),
            None => self.bearings = None,
        }
        Ok(())
    }
}

impl Statistic for Gathering {
    type State = Gathered;

    const LABEL: &'static str = "testing for separation";

    fn columns(&self) -> ColumnSet {
        self.suspicion.step.sampler.columns()
    }

    fn of(&self, rows: &Rows, context: &Context) -> Result<Gathered> {
        let mut gathered = Gathered {
            rows: 0,
            bearings: Some(BTreeSet::new()),
            coordinates: 0,
            is_separating: [true; 2],
        };
        self.suspicion.visit_bearings(rows, context, |_, bearing| {
            gathered.rows += 1;
            for (verdict, candidate) in gathered.is_separating.iter_mut().zip(&self.candidates) {
                *verdict &= has_positive_margin(&bearing, candidate);
            }
            gathered.hold(bearing);
        })?;
        Ok(gathered)
    }
}
