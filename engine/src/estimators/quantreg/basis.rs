//! As many independent rows as there are parameters, through which a vertex's fit passes.

use super::program::{Entry, Program, sparse_dot};
use crate::context::Context;
use crate::error::Result;
use crate::numeric::kernels::{add_scaled, dot};

/// A row is passed over unless this share of it is independent of those already chosen, since a
/// nearly singular start would leave no digits to steer by.
const INDEPENDENCE: f64 = 1e-9;

pub struct Basis {
    pub rows: Vec<usize>,
    /// The columns of their matrix's inverse. Each moves the fit by 1 at its own row, and by nothing
    /// at the others.
    pub edges: Vec<Vec<f64>>,
}

impl Basis {
    /// Of the rows with the smallest residuals.
    pub fn nearest(
        program: &Program,
        residuals: &[f64],
        context: &Context,
    ) -> Result<Option<Self>> {
        let sizes = residuals.iter().map(|residual| residual.abs().to_bits());
        let mut rows: Vec<(u64, usize)> = sizes.zip(0..).collect();
        rows.sort_unstable();
        Self::among(program, rows.into_iter().map(|(_, row)| row), context)
    }

    /// The first of the candidates that are independent; `None` if too few are.
    pub fn among(
        program: &Program,
        candidates: impl IntoIterator<Item = usize>,
        context: &Context,
    ) -> Result<Option<Self>> {
        let width = program.width;
        let axis = |axis: usize| (0..width).map(|at| f64::from(at == axis)).collect();
        let mut basis = Self {
            rows: vec![0; width],
            edges: (0..width).map(axis).collect(),
        };
        let mut vacant: Vec<usize> = (0..width).collect();
        for row in candidates {
            if vacant.is_empty() {
                break;
            }
            context.checkpoint()?;
            if let Some(at) = basis.best_vacancy(&program.row(row), &vacant) {
                basis.exchange(program, vacant.swap_remove(at), row);
            }
        }
        Ok(vacant.is_empty().then_some(basis))
    }

    /// Among `vacant`, the place whose edge moves this row most, if by more than rounding.
    fn best_vacancy(&self, row: &[Entry], vacant: &[usize]) -> Option<usize> {
        let moves = vacant
            .iter()
            .map(|&place| sparse_dot(row, &self.edges[place]).abs());
        let (at, largest) = moves.enumerate().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let edge = &self.edges[vacant[at]];
        let row_squares: f64 = row.iter().map(|(_, value)| value * value).sum();
        (largest > INDEPENDENCE * (row_squares * dot(edge, edge)).sqrt()).then_some(at)
    }

    pub fn exchange(&mut self, program: &Program, place: usize, row: usize) {
        let entries = program.row(row);
        let pivot = sparse_dot(&entries, &self.edges[place]);
        let own: Vec<f64> = self.edges[place]
            .iter()
            .map(|value| value / pivot)
            .collect();
        for edge in &mut self.edges {
            let moved = sparse_dot(&entries, edge);
            if moved != 0.0 {
                add_scaled(edge, -moved, &own);
            }
        }
        self.edges[place] = own;
        self.rows[place] = row;
    }

    /// The parameters of the fit that has these values, one for each row of the program, at the
    /// basis's rows. A second round removes the first one's rounding.
    pub fn through(&self, program: &Program, values: &[f64]) -> Vec<f64> {
        let mut parameters = vec![0.0; program.width];
        for _ in 0..2 {
            let miss = |&row: &usize| values[row] - sparse_dot(&program.row(row), &parameters);
            let misses: Vec<f64> = self.rows.iter().map(miss).collect();
            for (edge, miss) in self.edges.iter().zip(misses) {
                add_scaled(&mut parameters, miss, edge);
            }
        }
        parameters
    }
}
