//! The directions in which a robust variance would rest on one row or one cluster alone.
//!
//! Where one unit alone decides a combination of the coefficients, the fit makes its score along
//! that combination zero whatever the data, and the sandwich would report no variance there. These
//! are the eigenvectors of eigenvalue 1 of the unit's block of the hat matrix.
//!
//! The rows that are fitted exactly, such as the copies of a lone row, together act as one unit.

use super::clustering::Clustering;
use super::directions::{Directions, ROUNDING_SHARE};
use super::hat::{Span, slots_with};
use super::inference::Scores;
use crate::error::Result;
use crate::numeric::bordered::LevelVector;
use crate::numeric::columns::{Block, Columns, Picks, in_parallel};
use crate::numeric::kernels::sum_of_squares;
use crate::numeric::solve::{Rung, Solution};
use nalgebra::DVector;
use std::collections::BTreeSet;

/// The solver's first rung leaves errors near this share of what it fits.
const SOLVER_ROUNDING: f64 = 1e-10;
/// A few roundings of each term of a fitted value, and of the response.
const TERM_ROUNDING: f64 = 8.0 * f64::EPSILON;

pub fn of_rows(design: &dyn Columns, bread: &Solution, leverages: &[f64]) -> Result<Directions> {
    let positions = 0..leverages.len() as u32;
    let lone: Vec<u32> = positions
        .filter(|&at| leverages[at as usize] >= 1.0)
        .collect();
    let mut directions = Directions::default();
    if lone.is_empty() {
        return Ok(directions);
    }
    let (lone, shift) = (Picks::List(&lone), &bread.linear.shift);
    let Some(basis) = bread.whitener.eliminated() else {
        let rows = design.matrix(&lone, shift)?;
        let whitened = bread.whitener.whiten_columns(&rows.transpose());
        return Ok(Vec::from_iter(whitened.column_iter().map(|it| it.normalize())).into());
    };
    basis.visit_rows(design, shift, &lone, |_, level, border| {
        let square = sum_of_squares(&level.values, None);
        if sum_of_squares(border, None) < ROUNDING_SHARE * square {
            let values = level.values.iter().map(|it| it / square.sqrt()).collect();
            directions
                .within_levels
                .push(LevelVector { values, ..*level });
        } else {
            let mut whole =
                DVector::from_column_slice(border).insert_rows(0, basis.level_axes, 0.0);
            level.add_to(whole.as_mut_slice(), 1.0);
            directions.others.push(whole.normalize());
        }
    })?;
    Ok(directions)
}

/// The rows of each cluster that may decide a direction. `leverages` include the frequencies. A
/// block's eigenvalues sum to its leverages, and all leverages to the rank, so there are few.
pub fn suspect_clusters(leverages: &[f64], clusters: &Clustering, least: f64) -> Vec<Vec<u32>> {
    let totals = clusters.totals(|row| leverages[row]);
    let all = 0..clusters.count as u32;
    let suspects: Vec<u32> = all.filter(|&at| totals[at as usize] >= least).collect();
    clusters.members_of(&suspects)
}

/// The directions that one of these units, which share no row, decides alone. `weights` include the
/// frequencies.
pub fn of_units(
    design: &dyn Columns,
    bread: &Solution,
    weights: &[f64],
    units: &[Vec<u32>],
) -> Result<Directions> {
    let found = in_parallel(units, |rows| {
        let span = Span::new(bread, || touched_slots(design, rows), design.context())?;
        let hat = span.hat(design, &bread.linear.shift, weights, rows)?;
        span.lone(hat, design.context())
    })?;
    let mut directions = Directions::default();
    found.into_iter().for_each(|own| directions.extend(own));
    Ok(directions)
}

/// The positions of the rows whose residuals are zero to rounding, other than those that are alone
/// in any case. `leverages` are of one observation in each row.
pub fn exact_rows(bread: &Solution, scores: &Scores, leverages: &[f64]) -> Vec<u32> {
    let rounding = rounding_of_fit(bread);
    let is_exact = |row: usize| {
        let weight = scores.working_weights.as_ref().map_or(1.0, |all| all[row]);
        let leverage = leverages[row];
        let excess = scores.residuals[row].abs() - weight * scores.iteration_error;
        // A row takes at most its leverage's share of the squared error of the fitted values.
        let is_rounding = excess <= 0.0 || excess * excess <= weight * leverage * rounding.powi(2);
        is_rounding && leverage > 0.0 && leverage < 1.0
    };
    let positions = 0..leverages.len() as u32;
    positions.filter(|&row| is_exact(row as usize)).collect()
}

/// A bound on the weighted length of the error of all the fitted values.
fn rounding_of_fit(bread: &Solution) -> f64 {
    let response = bread.slots();
    let terms = bread.coefficients.iter().zip(&bread.lengths);
    let term_lengths: f64 = terms.map(|(value, length)| value.abs() * length).sum();
    let mut solved_length = bread.rss.sqrt();
    if bread.rung == Rung::CrossProducts {
        solved_length += bread.response().norm();
    }
    SOLVER_ROUNDING * solved_length + TERM_ROUNDING * (term_lengths + bread.lengths[response])
}

fn touched_slots(design: &dyn Columns, rows: &[u32]) -> Result<Vec<usize>> {
    let layout = design.layout();
    let mut coded = BTreeSet::new();
    if layout.strips > 0 {
        let mut block = Block::default();
        for part in rows.chunks(layout.block_rows()) {
            design.fill(&Picks::List(part), &mut block)?;
            coded.extend(block.coded().map(|(_, slot, _)| slot));
        }
    }
    Ok(slots_with(layout, coded))
}
