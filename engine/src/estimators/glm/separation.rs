//! Finds the rows whose outcome some direction of the coefficients predicts perfectly.
//!
//! Such a direction b has s·xᵀb ≥ 0 on every row, where s is the sign of the boundary that the row's
//! response lies on, and xᵀb = 0 on rows off the boundary (Albert and Anderson, 1984). The
//! likelihood then rises for ever along it, and has no maximum.
//!
//! A Newton step leaves multipliers m with Σ m·x = 0 exactly. If every m has its row's sign, there
//! can be no such direction (Stiemke's lemma), and that settles most fits at no cost. The rows of
//! which the step proves nothing go to an exact test, within the directions that the others leave open.

use super::irls::Irls;
use super::linearised::Linearised;
use crate::context::require_memory;
use crate::error::Result;
use crate::formula::Design;
use crate::model::{Link, NotEstimable, NullSpace, Sample};
use crate::numeric::Matrix;
use crate::numeric::columns::{Columns, Picks, in_parallel, stretches};
use crate::numeric::moments::Problem;
use crate::numeric::separation::separable_rows;
use crate::numeric::solve::{Solution, least_squares};
use std::ops::Range;

/// A multiplier under this could be the rounding of Σ m·x, and proves nothing.
const LEAST_MULTIPLIER: f64 = 1e-8;
/// Nor does one that the step has cut to under this share of the score: its row is still moving.
const LEAST_SHARE_OF_SCORE: f64 = 0.5;
/// Within these a logit's score is over twice the least multiplier, and its weight is under its
/// score, so a short step pins the row with no need to work either out.
const MODERATE_LOG_ODDS: f64 = 17.0;

/// A row on the boundary that the last step does not show to be pinned.
struct Suspect {
    position: usize,
    sign: f64,
}

fn suspects(irls: &Irls) -> Result<Vec<Suspect>> {
    let response = irls.working.sample.response.values();
    let is_logit = irls.objective.family.link == Link::Logit;
    let suspect = |position: usize| {
        let before = irls.previous_eta[position];
        let step = irls.eta[position] - before;
        if is_logit && before.abs() < MODERATE_LOG_ODDS && step.abs() < LEAST_SHARE_OF_SCORE {
            return None;
        }
        let y = response[position];
        let sign = irls.objective.family.escape(y)?;
        let Linearised { score, weight } = irls.objective.linearised(y, before);
        let least =
            (LEAST_MULTIPLIER / irls.objective.unit).max(LEAST_SHARE_OF_SCORE * score.abs());
        (sign * (score - weight * step) <= least).then_some(Suspect { position, sign })
    };
    let among = |rows: &Range<usize>| Ok(rows.clone().filter_map(suspect).collect::<Vec<_>>());
    let parts = in_parallel(&stretches(response.len(), 1)?, among)?;
    Ok(parts.into_iter().flatten().collect())
}

/// Which columns depend on others in these rows, whatever their weights.
pub fn structure_of(sample: &Sample, design: &Design) -> Result<Solution> {
    least_squares(&Problem {
        columns: design,
        response: &vec![0.0; design.rows.len()],
        weights: None,
        intercept: sample.formula.intercept,
    })
}

/// The positions, ascending, of the rows that are separated.
pub fn separated_rows(irls: &Irls) -> Result<Vec<usize>> {
    let suspects = suspects(irls)?;
    if suspects.is_empty() {
        return Ok(Vec::new());
    }
    let mut open = open_coordinates(irls, &suspects)?;
    if open.nrows() == 0 {
        return Ok(Vec::new());
    }
    for (mut coordinates, suspect) in open.column_iter_mut().zip(&suspects) {
        coordinates *= suspect.sign;
    }
    let is_separable = separable_rows(&open, irls.working.design.context())?;
    let pairs = suspects.iter().zip(is_separable);
    let separated = pairs.filter(|(_, is_separable)| *is_separable);
    Ok(separated.map(|(suspect, _)| suspect.position).collect())
}

/// One column for each suspect: its coordinates in the directions that are zero on all other rows.
fn open_coordinates(irls: &Irls, suspects: &[Suspect]) -> Result<Matrix> {
    let (sample, design) = (irls.working.sample, &irls.working.design);
    let mut is_pinned = vec![true; sample.rows.len()];
    for suspect in suspects {
        is_pinned[suspect.position] = false;
    }
    let pinned = design.over(&sample.rows.filter(|position| is_pinned[position]));
    if pinned.rows.is_empty() {
        let whole = structure_of(sample, design)?;
        require_room(suspects.len(), 2 * whole.slots())?;
        let rows = design.matrix(&Picks::Range(0..suspects.len()), &whole.linear.shift)?;
        return Ok((rows * whole.whitener).transpose());
    }

    let slots = sample.recipe.coefficient_slots();
    let open = NullSpace::of_solution(
        &structure_of(sample, &pinned)?,
        slots,
        NotEstimable::Separated,
    );
    require_room(suspects.len(), open.directions.len())?;
    let mut coordinates = Matrix::zeros(open.directions.len(), suspects.len());
    let suspected = design.over(&sample.rows.filter(|position| !is_pinned[position]));
    open.visit_gaps(&suspected, |row, direction, gap| {
        coordinates[(direction, row)] = gap;
    })?;
    // A column that is aliased on all the rows opens nothing.
    let is_used = |direction: &usize| coordinates.row(*direction).amax() > 0.0;
    let used: Vec<usize> = (0..coordinates.nrows()).filter(is_used).collect();
    let mut coordinates = coordinates.select_rows(&used);
    for mut direction in coordinates.row_iter_mut() {
        direction /= direction.amax();
    }
    Ok(coordinates)
}

fn require_room(rows: usize, directions: usize) -> Result<()> {
    let numbers = 2.0 * rows as f64 * directions as f64;
    require_memory(numbers, "the test for separation")
}
