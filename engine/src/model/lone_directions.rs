//! The directions in which a robust variance would rest on one row or one cluster alone.
//!
//! Where one unit alone decides a combination of the coefficients, the fit makes its score along
//! that combination zero whatever the data, and the sandwich would report no variance there. These
//! are the eigenvectors of eigenvalue 1 of the unit's block of the hat matrix. They are given as
//! orthonormal columns in the bread's orthonormal basis.
//!
//! The rows that are fitted exactly, such as the copies of a lone row, together act as one unit.

use super::clustering::Clustering;
use super::inference::Scores;
use crate::error::Result;
use crate::numeric::Matrix;
use crate::numeric::columns::{Block, Columns, Layout, Picks, in_parallel};
use crate::numeric::solve::{LevelsEliminated, Rung, Solution, Whitener};
use nalgebra::DVector;
use std::collections::BTreeSet;

/// An eigenvalue from here on is 1 but for rounding, which the solver's first rung may raise to this.
pub const ALONE: f64 = 1.0 - 1e-7;
/// The solver's first rung leaves errors near this share of what it fits.
const SOLVER_ROUNDING: f64 = 1e-10;
/// A few roundings of each term of a fitted value, and of the response.
const TERM_ROUNDING: f64 = 8.0 * f64::EPSILON;

pub fn as_columns(directions: &[DVector<f64>], rank: usize) -> Matrix {
    Matrix::from_fn(rank, directions.len(), |row, column| {
        directions[column][row]
    })
}

pub fn of_rows(design: &dyn Columns, bread: &Solution, leverages: &[f64]) -> Result<Matrix> {
    let positions = 0..leverages.len() as u32;
    let lone: Vec<u32> = positions
        .filter(|&at| leverages[at as usize] >= 1.0)
        .collect();
    if lone.is_empty() {
        return Ok(Matrix::zeros(bread.rank(), 0));
    }
    let rows = design.matrix(&Picks::List(&lone), &bread.linear.shift)?;
    let mut directions = bread.whitener.whiten_columns(&rows.transpose());
    for mut direction in directions.column_iter_mut() {
        direction.normalize_mut();
    }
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

/// As [`of_unit`], for units that share no row.
pub fn of_units(
    design: &dyn Columns,
    bread: &Solution,
    weights: &[f64],
    units: &[Vec<u32>],
) -> Result<Vec<DVector<f64>>> {
    let found = in_parallel(units, |rows| of_unit(design, bread, weights, rows))?;
    Ok(found.concat())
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

/// The columns of `known`, and then what `others` add to their span.
pub fn joined(known: Matrix, others: Vec<DVector<f64>>) -> Matrix {
    if others.is_empty() {
        return known;
    }
    let mut directions: Vec<DVector<f64>> = known.column_iter().map(Into::into).collect();
    for mut other in others {
        for direction in &directions {
            other.axpy(-direction.dot(&other), direction, 1.0);
        }
        if other.norm_squared() > 1.0 - ALONE && directions.len() < known.nrows() {
            directions.push(other.normalize());
        }
    }
    as_columns(&directions, known.nrows())
}

/// The directions that only these rows inform. `weights` include the frequencies.
fn of_unit(
    design: &dyn Columns,
    bread: &Solution,
    weights: &[f64],
    rows: &[u32],
) -> Result<Vec<DVector<f64>>> {
    let slots = touched_slots(design, rows)?;
    if let Whitener::Compact(_, eliminated) = &bread.whitener {
        let mut bound = HatBound::new(eliminated, &slots);
        for part in rows.chunks(design.layout().block_rows()) {
            bound.add(&weighted_rows(design, bread, weights, part, &slots)?);
        }
        if bound.value() < ALONE {
            return Ok(Vec::new());
        }
    }
    let span = Span::new(bread, slots);
    Ok(span.lone(span.hat(design, bread, weights, rows)?))
}

/// A bound on the eigenvalues of a unit's block of the hat matrix, beside eliminated levels: its
/// largest share of a level, plus what the other slots add to its leverages.
struct HatBound {
    /// For the slots that the unit touches.
    diagonal: Vec<f64>,
    shared: Matrix,
    shares: Vec<f64>,
    trace: f64,
}

impl HatBound {
    fn new(eliminated: &LevelsEliminated, slots: &[usize]) -> Self {
        Self {
            diagonal: slots
                .iter()
                .map(|&slot| eliminated.diagonal[slot])
                .collect(),
            shared: eliminated.shared.select_rows(slots),
            shares: vec![0.0; slots.len()],
            trace: 0.0,
        }
    }

    fn add(&mut self, weighted_rows: &Matrix) {
        for (index, column) in weighted_rows.column_iter().enumerate() {
            self.shares[index] += self.diagonal[index] * column.norm_squared();
        }
        self.trace += (weighted_rows * &self.shared).norm_squared();
    }

    fn value(&self) -> f64 {
        self.shares.iter().copied().fold(0.0, f64::max) + self.trace
    }
}

/// A unit touches few of a large factor's slots, so its block is formed within their span.
pub struct Span {
    /// Ascending.
    slots: Vec<usize>,
    /// In the bread's orthonormal basis; `None` if it is that basis.
    basis: Option<Matrix>,
    to_basis: Matrix,
}

impl Span {
    pub fn new(bread: &Solution, slots: Vec<usize>) -> Self {
        let whitener = bread.whitener.rows(&slots);
        let (basis, to_basis) = if slots.len() < bread.rank() {
            let (basis, triangle) = whitener.transpose().qr().unpack();
            (Some(basis), triangle.transpose())
        } else {
            (None, whitener)
        };
        Self {
            slots,
            basis,
            to_basis,
        }
    }

    pub fn of_all(bread: &Solution) -> Self {
        Self::new(bread, (0..bread.slots()).collect())
    }

    /// What these rows add to their unit's block of the hat matrix.
    pub fn hat(
        &self,
        design: &dyn Columns,
        bread: &Solution,
        weights: &[f64],
        rows: &[u32],
    ) -> Result<Matrix> {
        let size = self.to_basis.ncols();
        let mut hat = Matrix::zeros(size, size);
        for part in rows.chunks(design.layout().block_rows()) {
            let weighted = weighted_rows(design, bread, weights, part, &self.slots)?;
            let whitened = weighted * &self.to_basis;
            hat += whitened.transpose() * &whitened;
        }
        Ok(hat)
    }

    /// The directions that only the unit with this block informs.
    pub fn lone(&self, hat: Matrix) -> Vec<DVector<f64>> {
        // The Frobenius norm bounds the largest eigenvalue.
        if !(ALONE..f64::INFINITY).contains(&hat.norm()) {
            return Vec::new();
        }
        let eigen = hat.symmetric_eigen();
        let values = &eigen.eigenvalues;
        let lone = (0..values.len()).filter(|&index| values[index] >= ALONE);
        let direction = |index: usize| match &self.basis {
            Some(basis) => basis * eigen.eigenvectors.column(index),
            None => eigen.eigenvectors.column(index).into_owned(),
        };
        lone.map(direction).collect()
    }
}

/// The constant, the dense slots and these coded ones; ascending.
pub fn slots_with(layout: &Layout, coded: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let all = layout.dense.iter().copied().chain([0]).chain(coded);
    Vec::from_iter(BTreeSet::from_iter(all))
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

/// These rows' shifted values in these slots, times the root of their weights.
fn weighted_rows(
    design: &dyn Columns,
    bread: &Solution,
    weights: &[f64],
    rows: &[u32],
    slots: &[usize],
) -> Result<Matrix> {
    let mut block = Block::default();
    design.fill(&Picks::List(rows), &mut block)?;
    let roots: Vec<f64> = rows
        .iter()
        .map(|&row| weights[row as usize].sqrt())
        .collect();
    let column_of = |slot: usize| slots.partition_point(|&other| other < slot);
    let mut matrix = Matrix::zeros(rows.len(), slots.len());
    matrix.column_mut(0).copy_from_slice(&roots);
    for (index, &slot) in design.layout().dense.iter().enumerate() {
        let column = column_of(slot);
        for (row, value) in block.column(index).iter().enumerate() {
            matrix[(row, column)] = (value - bread.linear.shift[slot]) * roots[row];
        }
    }
    for (row, slot, value) in block.coded() {
        matrix[(row, column_of(slot))] += value * roots[row];
    }
    Ok(matrix)
}
