//! Regressions on the rows themselves, for a design so flat that its cross-products would take more
//! room. They also keep their digits as the fit nears an exact one, where a sweep's give out.
//!
//! A column that is not in the regression is held as its residuals. One that is in it is held as its
//! *dual*: the vector whose product with any column is its coefficient for that column. Either moves
//! in or out by one multiple of itself added to each of the others, and the test rows go along.

use super::criterion::{Evaluation, SubsetFit};
use crate::context::require_memory;
use crate::error::Result;
use crate::formula::Design;
use crate::model::{Sample, TestSet};
use crate::numeric::Matrix;
use crate::numeric::columns::Picks;
use crate::numeric::kernels::{add_scaled, dot, vectorised};
use crate::numeric::matrix::column_of;
use crate::numeric::moments::{Problem, too_large_to_square};
use crate::numeric::solve::DEPENDENCE;
use crate::resample::FoldLoss;

/// With less than this share of its shifted length left, a column has lost too many digits to enter.
const LEAST_SHARE_TO_ENTER: f64 = 1e-7;
/// A few roundings of the response, and of each term of the fitted values.
const RESIDUAL_ROUNDING: f64 = 8.0 * f64::EPSILON;

pub struct Projection {
    rows: Weighted,
    /// Of every slot, and last the response.
    tableau: Tableau,
    test_observations: f64,
}

/// The training rows and then the test rows, shifted, and times the roots of their weights.
struct Weighted {
    /// A column for each slot, and last the response.
    matrix: Matrix,
    training_rows: usize,
    /// Of each column's training rows, before and after shifting.
    lengths: Vec<[f64; 2]>,
}

/// Some slots' residuals or duals, and last the response's residuals.
struct Tableau {
    slots: Vec<usize>,
    columns: Matrix,
    is_in: Vec<bool>,
    rank: usize,
    /// The length of the response plus that of each term that has come into its fit.
    term_lengths: f64,
}

impl Weighted {
    fn new(training: &Problem, test: Option<&Problem>) -> Result<Self> {
        let shift = training.shift()?;
        let training_rows = training.response.len();
        let height = training_rows + test.map_or(0, |test| test.response.len());
        require_memory(3.0 * height as f64 * shift.len() as f64, "this selection")?;
        let mut matrix = Matrix::zeros(height, shift.len());
        write_rows(training, &shift, &mut matrix, 0)?;
        if let Some(test) = test {
            write_rows(test, &shift, &mut matrix, training_rows)?;
        }
        let roots = &column_of(&matrix, 0)[..training_rows];
        let lengths_of = |(slot, &shift): (usize, &f64)| {
            let shifted = &column_of(&matrix, slot)[..training_rows];
            let mut unshifted = shifted.to_vec();
            add_scaled(&mut unshifted, shift, roots);
            [&unshifted[..], shifted].map(|values| dot(values, values).sqrt())
        };
        let lengths: Vec<[f64; 2]> = shift.iter().enumerate().map(lengths_of).collect();
        if !lengths.iter().all(|[length, _]| length.is_finite()) {
            return Err(too_large_to_square());
        }
        Ok(Self {
            matrix,
            training_rows,
            lengths,
        })
    }

    #[inline(always)]
    fn training(&self, slot: usize) -> &[f64] {
        &column_of(&self.matrix, slot)[..self.training_rows]
    }
}

fn write_rows(problem: &Problem, shift: &[f64], out: &mut Matrix, first_row: usize) -> Result<()> {
    let (rows, slots) = (problem.response.len(), shift.len() - 1);
    let design = problem.columns.matrix(&Picks::Range(0..rows), shift)?;
    let response = Vec::from_iter(problem.response.iter().map(|value| value - shift[slots]));
    let root = |row: usize| problem.weights.map_or(1.0, |weights| weights[row].sqrt());
    let roots: Vec<f64> = (0..rows).map(root).collect();
    let columns = (0..slots).map(|slot| column_of(&design, slot));
    for (values, mut column) in columns.chain([&response[..]]).zip(out.column_iter_mut()) {
        let out = &mut column.as_mut_slice()[first_row..];
        for ((out, value), root) in out.iter_mut().zip(values).zip(&roots) {
            *out = value * root;
        }
    }
    Ok(())
}

impl Tableau {
    /// Moves the column at this position into the regression, or out of it. One that adds nothing on
    /// the training rows stays out. `None` where that is in doubt.
    #[inline(always)]
    fn exchange(&mut self, position: usize, rows: &Weighted) -> Option<()> {
        let (slot, is_leaving) = (self.slots[position], self.is_in[position]);
        let pivot = column_of(&self.columns, position).to_vec();
        let training = &pivot[..rows.training_rows];
        let square = dot(training, training);
        let [length, shifted_length] = rows.lengths[slot];
        if !is_leaving {
            if self.rank == rows.training_rows || square.sqrt() <= DEPENDENCE * length {
                return Some(());
            }
            if square.sqrt() < LEAST_SHARE_TO_ENTER * shifted_length {
                return None;
            }
        }
        let response = self.slots.len() - 1;
        let columns = self.columns.as_mut_slice().chunks_mut(pivot.len());
        for (other, column) in columns.enumerate() {
            if other == position {
                column.iter_mut().for_each(|value| *value /= square);
                continue;
            }
            let product = match (is_leaving, self.is_in[other]) {
                (false, false) | (true, true) => -dot(training, column),
                (false, true) => -dot(rows.training(slot), column),
                (true, false) => dot(training, rows.training(self.slots[other])),
            };
            add_scaled(column, product / square, &pivot);
            if other == response && !is_leaving {
                self.term_lengths += (product / square).abs() * length;
            }
        }
        self.is_in[position] = !is_leaving;
        self.rank = if is_leaving {
            self.rank - 1
        } else {
            self.rank + 1
        };
        Some(())
    }

    fn exchange_all(&mut self, positions: &[usize], rows: &Weighted) -> Option<()> {
        vectorised(
            #[inline(always)]
            || {
                for &position in positions {
                    self.exchange(position, rows)?;
                }
                Some(())
            },
        )
    }
}

impl Projection {
    pub fn new(sample: &Sample, design: &Design, test: Option<&TestSet>) -> Result<Self> {
        let target = sample.target();
        let training = sample.problem(design, &target);
        let test_rows = test.map(|test| Problem {
            columns: &test.design,
            response: &test.target,
            weights: test.design.rows.frequencies(),
            ..training
        });
        let rows = Weighted::new(&training, test_rows.as_ref())?;
        let size = rows.lengths.len();
        Ok(Self {
            tableau: Tableau {
                slots: (0..size).collect(),
                columns: rows.matrix.clone(),
                is_in: vec![false; size],
                rank: 0,
                term_lengths: rows.lengths[size - 1][0],
            },
            rows,
            test_observations: test.map_or(0.0, |test| test.design.rows.observations()),
        })
    }

    /// Makes these slots the regression, as far as that is safe.
    pub fn move_to(&mut self, slots: &[usize]) {
        let pivots = self.pivots_to(slots);
        self.tableau.exchange_all(&pivots, &self.rows);
    }

    /// Of the regression on these slots. `None` where it is not safe.
    pub fn evaluate(&self, slots: &[usize]) -> Option<Evaluation> {
        let whole = &self.tableau;
        let mut needed = self.pivots_to(slots);
        let pivots = Vec::from_iter(0..needed.len());
        needed.push(whole.slots.len() - 1);
        let mut part = Tableau {
            columns: whole.columns.select_columns(&needed),
            is_in: needed.iter().map(|&slot| whole.is_in[slot]).collect(),
            slots: needed,
            ..*whole
        };
        part.exchange_all(&pivots, &self.rows)?;
        let residuals = column_of(&part.columns, pivots.len());
        let (training, test) = residuals.split_at(self.rows.training_rows);
        let rss = dot(training, training);
        let is_exact =
            part.rank == training.len() || rss.sqrt() <= RESIDUAL_ROUNDING * part.term_lengths;
        Some(Evaluation {
            fit: SubsetFit::by_least_squares(if is_exact { 0.0 } else { rss }, part.rank),
            test_loss: FoldLoss {
                total: dot(test, test),
                count: self.test_observations,
            },
        })
    }

    /// Those to leave come first, so that a column does not clash with the one that it replaces.
    fn pivots_to(&self, slots: &[usize]) -> Vec<usize> {
        let Tableau { is_in, rank, .. } = &self.tableau;
        let entering = Vec::from_iter(slots.iter().copied().filter(|&slot| !is_in[slot]));
        if slots.len() - entering.len() == *rank {
            return entering;
        }
        let is_leaving = |slot: &usize| is_in[*slot] && slots.binary_search(slot).is_err();
        (0..is_in.len())
            .filter(is_leaving)
            .chain(entering)
            .collect()
    }
}
