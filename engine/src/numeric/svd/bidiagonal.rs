//! Reflects a tall matrix, from each side in turn, until it is bidiagonal.

use super::sweeps::Bidiagonal;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::householder::{Reflector, reflected_onto};
use crate::numeric::kernels::{add_scaled, dot, vectorised};
use crate::numeric::matrix::{Matrix, column_of};
use rayon::prelude::*;

/// Beside a largest entry of 1, a shorter vector is nothing, and its square could underflow.
const LEAST_LENGTH: f64 = 1e-100;
/// Fixed, so that the sums do not depend on the number of threads.
const COLUMNS_PER_JOB: usize = 64;

pub struct Reduction {
    pub bidiagonal: Bidiagonal,
    /// Each clears a column below the diagonal.
    pub of_columns: Vec<Reflector<f64>>,
    /// Each clears a row beyond the entry after the diagonal, so none touches the first axis.
    pub of_rows: Vec<Reflector<f64>>,
    height: usize,
}

/// A reflection of the rows that the later columns have yet to get. It waits for the next pass, so
/// that each step reads the matrix once.
#[derive(Default)]
struct Pending {
    /// For each column from the next on, the multiple of `change` that is added to it.
    factors: Vec<f64>,
    change: Vec<f64>,
}

impl Pending {
    #[inline(always)]
    fn apply(&self, position: usize, column: &mut [f64]) {
        if let Some(&factor) = self.factors.get(position) {
            add_scaled(column, factor, &self.change);
        }
    }
}

fn reflector_of(vector: Vec<f64>) -> Reflector<f64> {
    match dot(&vector, &vector).sqrt() {
        length if length > LEAST_LENGTH => Reflector::new(vector, length),
        _ => Reflector {
            diagonal: 0.0,
            normal: Vec::new(),
            scale: -1.0,
        },
    }
}

impl Reduction {
    /// No entry may be above 1 in size.
    pub fn of(mut matrix: Matrix, context: &Context) -> Result<Self> {
        let (height, width) = matrix.shape();
        let (mut of_columns, mut of_rows) = (Vec::new(), Vec::new());
        let mut pending = Pending::default();
        for step in 0..width {
            context.checkpoint()?;
            let mut first = column_of(&matrix, step)[step..].to_vec();
            pending.apply(0, &mut first);
            of_columns.push(reflector_of(first));
            if step + 1 == width {
                break;
            }
            let mut change = reflect_later_columns(&mut matrix, step, &pending, &of_columns[step]);
            let of_row = reflector_of(Vec::from_iter(
                (step + 1..width).map(|at| matrix[(step, at)]),
            ));
            // The normal is the row itself, but for its first entry.
            let next = &column_of(&matrix, step + 1)[step + 1..];
            add_scaled(&mut change, -of_row.diagonal, next);
            let factors = of_row.normal.iter().map(|it| it / of_row.scale).collect();
            pending = Pending { factors, change };
            of_rows.push(of_row);
        }
        let diagonals = |all: &[Reflector<f64>]| all.iter().map(|it| it.diagonal).collect();
        Ok(Self {
            bidiagonal: Bidiagonal {
                diagonal: diagonals(&of_columns),
                above: diagonals(&of_rows),
            },
            of_columns,
            of_rows,
            height,
        })
    }

    /// U, where the matrix is U times the bidiagonal times Vᵀ.
    pub fn left_basis(&self, context: &Context) -> Result<Matrix> {
        let axes = 0..self.of_columns.len();
        reflected_onto(&self.of_columns, axes, self.height, context)
    }

    /// V.
    pub fn right_basis(&self, context: &Context) -> Result<Matrix> {
        let size = self.of_rows.len();
        let inner = reflected_onto(&self.of_rows, 0..size, size, context)?;
        let mut basis = Matrix::identity(size + 1, size + 1);
        basis.view_mut((1, 1), (size, size)).copy_from(&inner);
        Ok(basis)
    }
}

/// Gives what lies below row `step` in those columns, combined by their new entries in that row.
fn reflect_later_columns(
    matrix: &mut Matrix,
    step: usize,
    pending: &Pending,
    reflector: &Reflector<f64>,
) -> Vec<f64> {
    let height = matrix.nrows();
    let reflect_some = |(job, columns): (usize, &mut [f64])| {
        let mut sum = vec![0.0; height - step - 1];
        vectorised(
            #[inline(always)]
            || {
                for (index, column) in columns.chunks_mut(height).enumerate() {
                    let column = &mut column[step..];
                    pending.apply(1 + job * COLUMNS_PER_JOB + index, column);
                    reflector.apply(column);
                    add_scaled(&mut sum, column[0], &column[1..]);
                }
            },
        );
        sum
    };
    let later = &mut matrix.as_mut_slice()[(step + 1) * height..];
    let jobs = later.par_chunks_mut(COLUMNS_PER_JOB * height).enumerate();
    let sums: Vec<Vec<f64>> = jobs.map(reflect_some).collect();
    let mut total = vec![0.0; height - step - 1];
    for sum in &sums {
        add_scaled(&mut total, 1.0, sum);
    }
    total
}
