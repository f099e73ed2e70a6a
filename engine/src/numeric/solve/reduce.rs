//! Reduces the rows to a few with the same cross-products, by QR of one block after another.
//!
//! The result has a column for each slot and a last for the response, shifted and weighted.

use crate::context::Context;
use crate::error::Result;
use crate::numeric::columns::Picks;
use crate::numeric::matrix::{Matrix, to_columns};
use crate::numeric::moments::Problem;
use crate::numeric::parallel::{blocks, in_parallel, stretches};
use crate::numeric::problem::write_root_weights;
use crate::numeric::real::Real;
use crate::numeric::triangular::Triangle;
use nalgebra::DVector;
use qd::Quad;
use std::ops::Range;

/// A thread holds a triangle on top of a block twice as tall, at two numbers to an entry.
const SQUARES_PER_THREAD: usize = 6;
/// Extended precision has about 32 digits, so a smaller share of a column's length is rounding.
const EXTENDED_ROUNDING: f64 = 1e-28;

pub fn reduce_by_qr(problem: &Problem, shift: &[f64]) -> Result<Vec<Vec<f64>>> {
    let reduced: Matrix = reduce(problem, shift)?;
    Ok(to_columns(&reduced))
}

pub fn reduce_by_extended_qr(problem: &Problem, shift: &[f64]) -> Result<Vec<Vec<Quad>>> {
    let reduced: ExtendedColumns = reduce(problem, shift)?;
    Ok(reduced.0)
}

/// Some rows of the problem, in one precision.
trait Reducible: Send + Sized {
    fn read(problem: &Problem, shift: &[f64], picks: &Picks) -> Result<Self>;

    /// The triangular factor of these rows on top of those.
    fn merge(self, below: Self, context: &Context) -> Result<Self>;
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
        merged = merged.merge(part?, problem.columns.context())?;
    }
    Ok(merged)
}

fn root_weights(problem: &Problem, picks: &Picks) -> Vec<f64> {
    let mut roots = vec![0.0; picks.len()];
    write_root_weights(problem.weights, picks, &mut roots);
    roots
}

impl Reducible for Matrix {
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
        Ok(matrix)
    }

    fn merge(self, below: Self, _context: &Context) -> Result<Self> {
        let height = self.nrows();
        let mut stacked = self.insert_rows(height, below.nrows(), 0.0);
        stacked.rows_mut(height, below.nrows()).copy_from(&below);
        Ok(stacked.qr().unpack_r())
    }
}

struct ExtendedColumns(Vec<Vec<Quad>>);

fn widen(values: &[f64]) -> Vec<Quad> {
    values.iter().map(|&value| Quad::from(value)).collect()
}

impl Reducible for ExtendedColumns {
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

    fn merge(self, below: Self, context: &Context) -> Result<Self> {
        let mut stacked = self.0;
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
        Ok(Self(triangle.columns))
    }
}
