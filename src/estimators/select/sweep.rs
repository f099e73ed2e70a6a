//! The sweep operator: cross-products in a form from which columns enter and leave a regression in one step each.

use crate::numeric::Matrix;
use crate::numeric::kernels::add_scaled;
use crate::numeric::linear::Linear;
use crate::numeric::moments::Moments;

/// With less than this share of its variance left, a column or the response has lost too many digits to go on.
const LEAST_SHARE: f64 = 1e-7;

/// Moves index `pivot` into or out of the regression. `matrix` holds the first columns of a symmetric matrix.
pub fn sweep(matrix: &mut Matrix, pivot: usize) {
    let (diagonal, column) = (matrix[(pivot, pivot)], matrix.column(pivot).into_owned());
    for (index, mut other) in matrix
        .column_iter_mut()
        .enumerate()
        .filter(|(index, _)| *index != pivot)
    {
        add_scaled(
            other.as_mut_slice(),
            -column[index] / diagonal,
            column.as_slice(),
        );
        other[pivot] = column[index] / diagonal.abs();
    }
    matrix.set_column(pivot, &(column / diagonal.abs()));
    matrix[(pivot, pivot)] = -diagonal.recip();
}

#[derive(Clone)]
pub struct Swept {
    /// Scaled so that each column, and last the response, starts with a variance of 1.
    pub matrix: Matrix,
    pub scales: Vec<f64>,
    shift: Vec<f64>,
    inside: Vec<bool>,
}

impl Swept {
    pub fn new(moments: &Moments, intercept: bool) -> Self {
        let size = moments.response() + 1;
        let scale = |slot: usize| {
            if intercept && slot > 0 {
                moments
                    .centred(slot, slot)
                    .max(1e-6 * moments.cross[(slot, slot)])
            } else {
                moments.cross[(slot, slot)]
            }
        };
        let scales: Vec<f64> = (0..size)
            .map(|slot| {
                Some(scale(slot).sqrt())
                    .filter(|scale| *scale > 0.0)
                    .unwrap_or(1.0)
            })
            .collect();
        let mut matrix = Matrix::from_fn(size, size, |a, b| {
            moments.cross[(a, b)] / scales[a] / scales[b]
        });
        if intercept {
            sweep(&mut matrix, 0);
        }
        Self {
            matrix,
            scales,
            shift: moments.shift.clone(),
            inside: (0..size).map(|slot| slot == 0 && intercept).collect(),
        }
    }

    /// Those to leave come first, so that a column does not clash with the one it replaces.
    fn moves(&self, slots: &[usize]) -> Vec<usize> {
        let leaving = (0..self.inside.len())
            .filter(|slot| self.inside[*slot] && slots.binary_search(slot).is_err());
        leaving
            .chain(slots.iter().copied().filter(|&slot| !self.inside[slot]))
            .collect()
    }

    /// Makes these slots the regression, as far as that is safe. Gives whether it got there.
    pub fn move_to(&mut self, slots: &[usize]) -> bool {
        self.moves(slots).into_iter().all(|slot| {
            let is_safe = self.inside[slot] || self.matrix[(slot, slot)] > LEAST_SHARE;
            if is_safe {
                sweep(&mut self.matrix, slot);
                self.inside[slot] = !self.inside[slot];
            }
            is_safe
        })
    }

    /// The residual sum of squares on these slots and, if wanted, the fit. `None` where that is not safe.
    /// Only the rows and columns that the answer needs are swept.
    pub fn regress(&self, slots: &[usize], wants_fit: bool) -> Option<(f64, Option<Linear>)> {
        let (response, moves) = (self.inside.len() - 1, self.moves(slots));
        let staying = slots
            .iter()
            .copied()
            .filter(|&slot| wants_fit && self.inside[slot]);
        let order: Vec<usize> = moves
            .iter()
            .copied()
            .chain([response])
            .chain(staying)
            .collect();
        let mut part = Matrix::from_fn(order.len(), moves.len() + 1, |row, column| {
            self.matrix[(order[row], order[column])]
        });
        for (pivot, &slot) in moves.iter().enumerate() {
            if !self.inside[slot] && part[(pivot, pivot)] <= LEAST_SHARE {
                return None;
            }
            sweep(&mut part, pivot);
        }
        let left = part[(moves.len(), moves.len())];
        let fit = wants_fit.then(|| {
            let mut weights = vec![0.0; response];
            for (row, &slot) in order.iter().enumerate().filter(|(row, slot)| {
                *row != moves.len() && (*row > moves.len() || !self.inside[**slot])
            }) {
                weights[slot] =
                    part[(row, moves.len())] * self.scales[response] / self.scales[slot];
            }
            weights[0] += self.shift[response];
            Linear {
                weights,
                shift: self.shift[..response].to_vec(),
            }
        });
        (left > LEAST_SHARE).then(|| (left * self.scales[response].powi(2), fit))
    }
}
