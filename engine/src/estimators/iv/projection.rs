//! Regressions on the instruments, which all share one orthonormal basis.

use crate::error::Result;
use crate::numeric::columns::{Block, Columns, Picks, blocks, in_parallel, stretches};
use crate::numeric::kernels::{add_scaled, dot};
use crate::numeric::linear::Linear;
use crate::numeric::moments::Problem;
use crate::numeric::solve::{Solution, least_squares};
use nalgebra::DVector;

/// The second pass projects what the first left over, and so recovers the digits that it lost.
const PASSES: usize = 2;

/// Of the exogenous terms' columns, and then of what the instruments add to them.
pub struct Basis {
    pub solution: Solution,
    /// The number of axes that the exogenous terms span.
    pub included: usize,
}

pub struct Projection {
    pub coordinates: DVector<f64>,
    pub residuals: Vec<f64>,
}

impl Basis {
    /// The instruments start at slot `first_instrument`. The problem's response is passed over.
    pub fn new(problem: &Problem, first_instrument: usize) -> Result<Self> {
        let response = &vec![0.0; problem.response.len()];
        let solution = least_squares(&Problem {
            response,
            ..*problem
        })?;
        let kept = &solution.kept;
        let included = kept.partition_point(|&slot| slot < first_instrument);
        Ok(Self { solution, included })
    }

    /// The number of independent instruments.
    pub fn excluded(&self) -> usize {
        self.solution.rank() - self.included
    }

    /// A projection's coordinates along the instruments' axes.
    pub fn excluded_part(&self, projection: &Projection) -> DVector<f64> {
        projection.coordinates.rows_range(self.included..).into()
    }

    pub fn project(&self, problem: &Problem) -> Result<Projection> {
        let Solution {
            whitener, linear, ..
        } = &self.solution;
        let mut coordinates = DVector::zeros(self.solution.rank());
        let mut residuals = problem.response.to_vec();
        for _ in 0..PASSES {
            let remainder = Problem {
                response: &residuals,
                ..*problem
            };
            let step = whitener.whiten(products(&remainder, &linear.shift)?.as_slice());
            let fit = Linear {
                weights: whitener.combination(&step),
                shift: linear.shift.clone(),
            };
            add_scaled(&mut residuals, -1.0, &fit.apply(problem.columns)?);
            coordinates += DVector::from_vec(step);
        }
        Ok(Projection {
            coordinates,
            residuals,
        })
    }
}

/// XᵀWy, for the shifted columns.
fn products(problem: &Problem, shift: &[f64]) -> Result<DVector<f64>> {
    let columns: &dyn Columns = problem.columns;
    let layout = columns.layout();
    let parts = in_parallel(&stretches(columns.row_count(), layout.slots)?, |stretch| {
        let mut sums = DVector::zeros(layout.slots);
        let mut block = Block::default();
        for rows in blocks(stretch.clone(), layout.block_rows()) {
            columns.fill(&Picks::Range(rows.clone()), &mut block)?;
            block.take_off(&layout.dense, shift);
            let weight = |row: usize| problem.weights.map_or(1.0, |weights| weights[row]);
            let weighted = Vec::from_iter(rows.map(|row| weight(row) * problem.response[row]));
            sums[0] += weighted.iter().sum::<f64>();
            for (index, &slot) in layout.dense.iter().enumerate() {
                sums[slot] += dot(block.column(index), &weighted);
            }
            for (row, slot, value) in block.coded() {
                sums[slot] += weighted[row] * value;
            }
        }
        Ok(sums)
    })?;
    let zeros = DVector::zeros(layout.slots);
    Ok(parts.iter().fold(zeros, |total, part| total + part))
}
