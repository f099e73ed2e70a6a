//! Reduces the rows to a few with the same cross-products, by QR of one block after another.
//!
//! The result has a column for each slot and a last for the response, shifted and weighted.

use crate::context::Context;
use crate::error::Result;
use crate::numeric::columns::Picks;
use crate::numeric::matrix::{Matrix, to_columns};
use crate::numeric::merge::Merge;
use crate::numeric::moments::Problem;
use crate::numeric::parallel::{blocks, in_parallel, stretches};
use crate::numeric::problem::write_root_weights;
use crate::numeric::qr::upper_factor;
use crate::numeric::real::Real;
use crate::numeric::regression::Reduction;
use crate::numeric::triangular::Triangle;
use nalgebra::DVector;
use qd::Quad;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// A thread holds a triangle on top of a block twice as tall, at two numbers to an entry.
const SQUARES_PER_THREAD: usize = 6;
/// Extended precision has about 32 digits, so a smaller share of a column's length is rounding.
const EXTENDED_ROUNDING: f64 = 1e-28;

/// It holds the shift.
#[derive(Serialize, Deserialize)]
pub struct Qr(pub Vec<f64>);

impl Reduction for Qr {
    type State = PlainRows;

    fn of(&self, problem: &Problem) -> Result<PlainRows> {
        reduce(problem, &self.0)
    }
}

/// As [`Qr`], in extended precision.
#[derive(Serialize, Deserialize)]
pub struct ExtendedQr(pub Vec<f64>);

impl Reduction for ExtendedQr {
    type State = ExtendedRows;

    fn of(&self, problem: &Problem) -> Result<ExtendedRows> {
        reduce(problem, &self.0)
    }
}

/// Some rows of the problem, in one precision. Merging leaves the triangular factor of both.
trait Reducible: Merge {
    fn read(problem: &Problem, shift: &[f64], picks: &Picks) -> Result<Self>;
}

fn reduce<Part: Reducible>(problem: &Problem, shift: &[f64]) -> Result<Part> {
    let rows = problem.columns.row_count();
    let layout = problem.columns.layout();
    let width = layout.slots + 1;
    let block_rows = layout.block_rows().max(2 * width);
    let context = problem.columns.context();
    let task = context.start("fitting", rows.div_ceil(block_rows));
    let stretches = stretches(rows, SQUARES_PER_THREAD * width * width.min(rows))?;
    let read = |range: Range<usize>| {
        task.step()?;
        Part::read(problem, shift, &Picks::Range(range))
    };
    let parts = in_parallel(&stretches, |stretch| {
        let parts = blocks(stretch.clone(), block_rows).map(read);
        merge_all(problem, shift, parts)
    })?;
    merge_all(problem, shift, parts.into_iter().map(Ok))
}

fn merge_all<Part: Reducible>(
    problem: &Problem,
    shift: &[f64],
    mut parts: impl Iterator<Item = Result<Part>>,
) -> Result<Part> {
    let Some(first) = parts.next() else {
        return Part::read(problem, shift, &Picks::Range(0..0));
    };
    let mut merged = first?;
    for part in parts {
        merged.merge(part?, problem.columns.context())?;
    }
    Ok(merged)
}

fn root_weights(problem: &Problem, picks: &Picks) -> Vec<f64> {
    let mut roots = vec![0.0; picks.len()];
    write_root_weights(problem.weights, picks, &mut roots);
    roots
}

#[derive(Serialize, Deserialize)]
pub struct PlainRows(Matrix);

impl PlainRows {
    pub fn into_matrix(self) -> Matrix {
        self.0
    }

    pub(super) fn into_columns(self) -> Vec<Vec<f64>> {
        to_columns(&self.0)
    }
}

impl Reducible for PlainRows {
    fn read(problem: &Problem, shift: &[f64], picks: &Picks) -> Result<Self> {
        let slots = problem.columns.layout().slots;
        let design = problem.columns.matrix(picks, shift)?;
        let mut matrix = design.insert_column(slots, 0.0);
        let mut response = matrix.column_mut(slots);
        response.copy_from_slice(&picks.gather(problem.response));
        response.add_scalar_mut(-shift[slots]);
        let roots = DVector::from_vec(root_weights(problem, picks));
        for mut column in matrix.column_iter_mut() {
            column.component_mul_assign(&roots);
        }
        Ok(Self(matrix))
    }
}

impl Merge for PlainRows {
    fn merge(&mut self, Self(below): Self, context: &Context) -> Result<()> {
        let height = self.0.nrows();
        let mut stacked = std::mem::take(&mut self.0).insert_rows(height, below.nrows(), 0.0);
        stacked.rows_mut(height, below.nrows()).copy_from(&below);
        self.0 = upper_factor(stacked, context)?;
        Ok(())
    }
}

/// By columns.
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "Halves", from = "Halves")]
pub struct ExtendedRows(pub(super) Vec<Vec<Quad>>);

/// Each number as the two that it is made of.
type Halves = Vec<Vec<(f64, f64)>>;

impl From<ExtendedRows> for Halves {
    fn from(rows: ExtendedRows) -> Self {
        let halve = |column: Vec<Quad>| column.into_iter().map(|it| (it.0, it.1)).collect();
        rows.0.into_iter().map(halve).collect()
    }
}

impl From<Halves> for ExtendedRows {
    fn from(halves: Halves) -> Self {
        let join =
            |column: Vec<(f64, f64)>| column.into_iter().map(|it| Quad(it.0, it.1)).collect();
        Self(halves.into_iter().map(join).collect())
    }
}

fn widen(values: &[f64]) -> Vec<Quad> {
    values.iter().map(|&value| Quad::from(value)).collect()
}

impl Reducible for ExtendedRows {
    fn read(problem: &Problem, shift: &[f64], picks: &Picks) -> Result<Self> {
        let plain = problem.columns.matrix(picks, &[])?;
        let mut columns: Vec<Vec<Quad>> = plain
            .column_iter()
            .map(|column| widen(column.as_slice()))
            .collect();
        columns.push(widen(&picks.gather(problem.response)));
        if let Some(dense) = problem.columns.extended(picks)? {
            let slots = &problem.columns.layout().dense;
            for (values, &slot) in dense.chunks(picks.len().max(1)).zip(slots) {
                columns[slot].copy_from_slice(values);
            }
        }
        let roots = widen(&root_weights(problem, picks));
        for (column, &shift) in columns.iter_mut().zip(shift) {
            for (value, &root) in column.iter_mut().zip(&roots) {
                *value = value.sub_accurate(shift.into()) * root;
            }
        }
        Ok(Self(columns))
    }
}

impl Merge for ExtendedRows {
    fn merge(&mut self, below: Self, context: &Context) -> Result<()> {
        let mut stacked = std::mem::take(&mut self.0);
        for (column, more) in stacked.iter_mut().zip(below.0) {
            column.extend(more);
        }
        let floors: Vec<f64> = stacked
            .iter()
            .map(|column| EXTENDED_ROUNDING * Quad::dot(column, column).root().0)
            .collect();
        let mut triangle = Triangle::from_columns(stacked, &floors, context)?;
        for column in &mut triangle.columns {
            column.resize(triangle.kept.len(), Quad::ZERO);
        }
        self.0 = triangle.columns;
        Ok(())
    }
}
