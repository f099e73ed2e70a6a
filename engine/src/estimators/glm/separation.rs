//! Finds the rows whose outcome some direction of the coefficients predicts perfectly.
//!
//! Such a direction b has s·xᵀb ≥ 0 on every row, where s is the sign of the boundary that the row's
//! response lies on, and xᵀb = 0 on rows off the boundary (Albert and Anderson, 1984). The
//! likelihood then rises for ever along it, and has no maximum.
//!
//! A Newton step leaves multipliers m with Σ m·x = 0 exactly. If every m has its row's sign, there
//! can be no such direction (Stiemke's lemma), and that settles most fits at no cost. The rows of
//! which the step proves nothing go to an exact test, within the directions that the others leave open.

use super::linearised::Linearised;
use super::movement::Movement;
use super::objective::Objective;
use crate::error::Result;
use crate::formula::{Design, Recipe};
use crate::model::{Link, NotEstimable, NullSpace, Sample};
use crate::numeric::columns::{Columns, Picks, in_parallel, stretches};
use crate::numeric::matrix::column_of;
use crate::numeric::moments::Problem;
use crate::numeric::separation::{require_room, separable_rows};
use crate::numeric::solve::{Solution, least_squares};
use crate::numeric::sparse::SparseVector;
use std::ops::Range;

/// A multiplier under this could be the rounding of Σ m·x, and proves nothing.
const LEAST_MULTIPLIER: f64 = 1e-8;
/// Nor does one that the step has cut to under this share of the score: its row is still moving.
const LEAST_SHARE_OF_SCORE: f64 = 0.5;
/// Within these a logit's score is over twice the least multiplier, and its weight is under its
/// score, so a short step pins the row with no need to work either out.
const MODERATE_LOG_ODDS: f64 = 17.0;
/// Coordinates with their indices, a simpler copy and a part written out take this many times the room
/// of a plain test.
const SPARSE_ROOM: usize = 3;

/// A row on the boundary that the last step does not show to be pinned.
pub struct Suspect {
    pub position: usize,
    pub sign: f64,
}

pub fn suspects(objective: &Objective, sample: &Sample, last: Movement) -> Result<Vec<Suspect>> {
    let response = sample.response.values();
    let is_logit = objective.family.link == Link::Logit;
    let suspect = |position: usize| {
        let before = last.before[position];
        let step = last.after[position] - before;
        if is_logit && before.abs() < MODERATE_LOG_ODDS && step.abs() < LEAST_SHARE_OF_SCORE {
            return None;
        }
        let y = response[position];
        let sign = objective.family.escape(y)?;
        let Linearised { score, weight } = objective.linearised(y, before);
        let least = (LEAST_MULTIPLIER / objective.unit).max(LEAST_SHARE_OF_SCORE * score.abs());
        (sign * (score - weight * step) <= least).then_some(Suspect { position, sign })
    };
    let among = |rows: &Range<usize>| Ok(rows.clone().filter_map(suspect).collect::<Vec<_>>());
    let parts = in_parallel(&stretches(response.len(), 1)?, among)?;
    Ok(parts.into_iter().flatten().collect())
}

/// Whether each of these many rows is no suspect.
pub fn pinned_among(rows: usize, suspects: &[Suspect]) -> Vec<bool> {
    let mut is_pinned = vec![true; rows];
    for suspect in suspects {
        is_pinned[suspect.position] = false;
    }
    is_pinned
}

/// Has `solve` take the problem that shows which columns depend on others in the design's rows,
/// whatever their weights.
pub fn with_structure<T>(design: &Design, solve: impl FnOnce(&Problem) -> T) -> T {
    solve(&Problem {
        columns: design,
        response: &vec![0.0; design.rows.len()],
        weights: None,
        intercept: design.recipe.formula.intercept,
    })
}

pub fn structure_of(design: &Design) -> Result<Solution> {
    with_structure(design, |problem| least_squares(problem))
}

/// The directions that are zero on all the pinned rows.
pub enum Opening<'a> {
    /// No row is pinned, and this is the structure of them all.
    Everything(&'a Solution),
    Within(NullSpace),
}

impl Opening<'_> {
    /// Beside pinned rows of this structure.
    pub fn beside(pinned: &Solution, recipe: &Recipe) -> Self {
        let slots = recipe.coefficient_slots();
        Self::Within(NullSpace::of_solution(
            pinned,
            slots,
            NotEstimable::Separated,
        ))
    }

    pub fn dimension(&self) -> usize {
        match self {
            Self::Everything(whole) => whole.rank(),
            Self::Within(open) => open.directions.len(),
        }
    }

    /// Of each of the design's rows.
    pub fn coordinates(&self, design: &Design) -> Result<Vec<SparseVector>> {
        let count = design.rows.len();
        match self {
            Self::Everything(whole) => {
                require_room(count, SPARSE_ROOM * whole.slots())?;
                let rows = design.matrix(&Picks::Range(0..count), &whole.linear.shift)?;
                let whitened = whole.whitener.whiten_rows(&rows).transpose();
                let of_row = |row| SparseVector::of_dense(column_of(&whitened, row));
                Ok((0..count).map(of_row).collect())
            }
            Self::Within(open) => {
                // A direction within one eliminated level moves no other level's rows.
                let levels = &design.layout().levels;
                let is_in_border = |part: &(usize, f64)| levels.level_of(part.0).is_none();
                let broad = open
                    .directions
                    .iter()
                    .filter(|it| it.parts.iter().any(is_in_border));
                require_room(count, SPARSE_ROOM * (broad.count() + levels.widest()))?;
                let mut entries = vec![Vec::new(); count];
                open.visit_gaps(design, |row, direction, gap| {
                    entries[row].push((direction, gap))
                })?;
                Ok(entries.into_iter().map(SparseVector::from_iter).collect())
            }
        }
    }
}

/// The positions, ascending, of the rows that are separated.
pub fn separated_rows(
    objective: &Objective,
    sample: &Sample,
    design: &Design,
    last: Movement,
) -> Result<Vec<usize>> {
    let suspects = suspects(objective, sample, last)?;
    if suspects.is_empty() {
        return Ok(Vec::new());
    }
    let mut open = open_coordinates(design, &suspects)?;
    for (coordinates, suspect) in open.iter_mut().zip(&suspects) {
        coordinates.scale(suspect.sign);
    }
    let is_separable = separable_rows(&open, design.context())?;
    let pairs = suspects.iter().zip(is_separable);
    let separated = pairs.filter(|(_, is_separable)| *is_separable);
    Ok(separated.map(|(suspect, _)| suspect.position).collect())
}

/// Each suspect's coordinates in the directions that are zero on all other rows.
fn open_coordinates(design: &Design, suspects: &[Suspect]) -> Result<Vec<SparseVector>> {
    let rows = &design.rows;
    let is_pinned = pinned_among(rows.len(), suspects);
    let pinned = design.over(&rows.filter(|position| is_pinned[position]));
    if pinned.rows.is_empty() {
        return Opening::Everything(&structure_of(design)?).coordinates(design);
    }

    let opening = Opening::beside(&structure_of(&pinned)?, design.recipe);
    let suspected = design.over(&rows.filter(|position| !is_pinned[position]));
    opening.coordinates(&suspected)
}
