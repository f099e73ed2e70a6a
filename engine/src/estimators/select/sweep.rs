//! The sweep operator: cross-products in a form from which columns enter and leave a regression in
//! one step each.

use crate::context::Context;
use crate::numeric::Matrix;
use crate::numeric::kernels::add_scaled;
use crate::numeric::linear::Linear;
use crate::numeric::moments::Moments;
use crate::numeric::solve::Restricted;

/// With less than this share of its variance left, a column or the response has lost too many
/// digits to go on.
const LEAST_PIVOT: f64 = 1e-7;

/// A column is scaled by at least this share of its uncentred sum of squares. What centring leaves
/// of a nearly constant column is rounding error, which must stay under `LEAST_PIVOT`.
const LEAST_CENTRED_SHARE: f64 = 1e-6;

/// Moves index `pivot` into or out of the regression. `matrix` holds the first columns of a
/// symmetric matrix.
pub fn sweep(matrix: &mut Matrix, pivot: usize) {
    let diagonal = matrix[(pivot, pivot)];
    let pivot_column = matrix.column(pivot).into_owned();
    for (index, mut column) in matrix.column_iter_mut().enumerate() {
        if index == pivot {
            continue;
        }
        let multiplier = -pivot_column[index] / diagonal;
        add_scaled(column.as_mut_slice(), multiplier, pivot_column.as_slice());
        column[pivot] = pivot_column[index] / diagonal.abs();
    }
    matrix.set_column(pivot, &(pivot_column / diagonal.abs()));
    matrix[(pivot, pivot)] = -diagonal.recip();
}

/// A design's cross-products, with some slots swept into the regression.
#[derive(Clone)]
pub struct SweepMatrix {
    /// Scaled so that each column, and last the response, starts with a variance of 1.
    pub matrix: Matrix,
    scales: Vec<f64>,
    shift: Vec<f64>,
    is_swept: Vec<bool>,
}

impl SweepMatrix {
    pub fn new(moments: &Moments, intercept: bool) -> Self {
        let size = moments.response() + 1;
        let scales: Vec<f64> = (0..size)
            .map(|slot| scale_of(moments, slot, intercept))
            .collect();
        let mut matrix = Matrix::from_fn(size, size, |a, b| {
            moments.cross[(a, b)] / scales[a] / scales[b]
        });
        let mut is_swept = vec![false; size];
        if intercept {
            sweep(&mut matrix, 0);
            is_swept[0] = true;
        }
        Self {
            matrix,
            scales,
            shift: moments.shift.clone(),
            is_swept,
        }
    }

    /// What turns the response's diagonal element into a residual sum of squares.
    pub fn rss_scale(&self) -> f64 {
        self.scales[self.response()].powi(2)
    }

    /// Makes these slots the regression, as far as that is safe and not interrupted. Gives whether it
    /// got there.
    pub fn sweep_to(&mut self, slots: &[usize], context: &Context) -> bool {
        for slot in self.pivots_to(slots) {
            let is_safe = self.is_swept[slot] || self.matrix[(slot, slot)] > LEAST_PIVOT;
            if !is_safe || context.is_interrupted() {
                return false;
            }
            sweep(&mut self.matrix, slot);
            self.is_swept[slot] = !self.is_swept[slot];
        }
        true
    }

    /// The residual sum of squares on these slots. `None` likewise where it stops short.
    pub fn rss(&self, slots: &[usize], context: &Context) -> Option<f64> {
        let pivots = self.pivots_to(slots);
        let part = self.swept_part(&pivots, &[], context)?;
        self.rss_in(&part)
    }

    /// As [`Self::rss`], with the coefficients.
    pub fn fit(&self, slots: &[usize], context: &Context) -> Option<Restricted> {
        let pivots = self.pivots_to(slots);
        let mut staying = slots.to_vec();
        staying.retain(|&slot| self.is_swept[slot]);
        let part = self.swept_part(&pivots, &staying, context)?;
        let rss = self.rss_in(&part)?;

        let response = self.response();
        let coefficient = |row: usize, slot: usize| {
            part[(row, pivots.len())] * self.scales[response] / self.scales[slot]
        };
        let mut weights = vec![0.0; response];
        for (row, &slot) in pivots.iter().enumerate() {
            let has_entered = !self.is_swept[slot];
            if has_entered {
                weights[slot] = coefficient(row, slot);
            }
        }
        for (row, &slot) in (pivots.len() + 1..).zip(&staying) {
            weights[slot] = coefficient(row, slot);
        }
        weights[0] += self.shift[response];
        let shift = self.shift[..response].to_vec();
        Some(Restricted {
            rank: slots.len(),
            rss,
            linear: Linear { weights, shift },
        })
    }

    fn response(&self) -> usize {
        self.is_swept.len() - 1
    }

    /// The slots to sweep for a regression on `slots`. Those to leave come first, so that a column
    /// does not clash with the one that it replaces.
    fn pivots_to(&self, slots: &[usize]) -> Vec<usize> {
        let leaving = (0..self.is_swept.len())
            .filter(|slot| self.is_swept[*slot] && slots.binary_search(slot).is_err());
        let entering = slots.iter().copied().filter(|&slot| !self.is_swept[slot]);
        leaving.chain(entering).collect()
    }

    /// Sweeps a copy of no more than an answer needs. Its columns are the pivots and the response;
    /// its rows are those and then `extra_rows`.
    fn swept_part(
        &self,
        pivots: &[usize],
        extra_rows: &[usize],
        context: &Context,
    ) -> Option<Matrix> {
        let slots = [pivots, &[self.response()], extra_rows].concat();
        let mut part = Matrix::from_fn(slots.len(), pivots.len() + 1, |row, column| {
            self.matrix[(slots[row], slots[column])]
        });
        for (pivot, &slot) in pivots.iter().enumerate() {
            let is_safe = self.is_swept[slot] || part[(pivot, pivot)] > LEAST_PIVOT;
            if !is_safe || context.is_interrupted() {
                return None;
            }
            sweep(&mut part, pivot);
        }
        Some(part)
    }

    fn rss_in(&self, part: &Matrix) -> Option<f64> {
        let response = part.ncols() - 1;
        let unexplained = part[(response, response)];
        (unexplained > LEAST_PIVOT).then(|| unexplained * self.rss_scale())
    }
}

/// The root of a column's sum of squares, about its mean if there is an intercept.
fn scale_of(moments: &Moments, slot: usize, intercept: bool) -> f64 {
    let uncentred = moments.cross[(slot, slot)];
    let sum_of_squares = if intercept && slot > 0 {
        let centred = moments.centred(slot, slot);
        centred.max(LEAST_CENTRED_SHARE * uncentred)
    } else {
        uncentred
    };
    if sum_of_squares > 0.0 {
        sum_of_squares.sqrt()
    } else {
        1.0
    }
}
