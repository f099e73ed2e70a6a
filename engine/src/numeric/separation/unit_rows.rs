//! The signed rows with each coordinate, and then each row, scaled to length 1.
//!
//! Neither scaling changes which rows are separable. Only the factors are stored, since the matrix
//! may be large.

use crate::error::Result;
use crate::numeric::kernels::{all_finite, dot};
use crate::numeric::matrix::{Matrix, column_of};

pub struct UnitRows<'a> {
    signed_rows: &'a Matrix,
    coordinate_factors: Vec<f64>,
    /// Zero for a row of zeros.
    row_factors: Vec<f64>,
}

/// A direction with the coordinates' factors folded in, so that a margin takes one dot product.
#[derive(Default)]
pub struct Direction(Vec<f64>);

impl<'a> UnitRows<'a> {
    pub fn new(signed_rows: &'a Matrix) -> Result<Self> {
        let rows = (0..signed_rows.ncols()).map(|row| column_of(signed_rows, row));
        let mut squares = vec![0.0; signed_rows.nrows()];
        for row in rows.clone() {
            for (sum, value) in squares.iter_mut().zip(row) {
                *sum += value * value;
            }
        }
        if !all_finite(&squares) {
            refuse!("the columns hold values too large to work with"; "change their units");
        }
        let coordinate_factors: Vec<f64> = squares.into_iter().map(inverse_root).collect();
        let row_factors = rows
            .map(|row| products(row, &coordinate_factors).map(|x| x * x).sum())
            .map(inverse_root)
            .collect();
        Ok(Self {
            signed_rows,
            coordinate_factors,
            row_factors,
        })
    }

    pub fn dimension(&self) -> usize {
        self.signed_rows.nrows()
    }

    pub fn nonzero(&self) -> Vec<usize> {
        (0..self.row_factors.len())
            .filter(|&row| self.row_factors[row] > 0.0)
            .collect()
    }

    pub fn entries(&self, row: usize) -> impl Iterator<Item = f64> {
        let row_factor = self.row_factors[row];
        products(column_of(self.signed_rows, row), &self.coordinate_factors)
            .map(move |value| value * row_factor)
    }

    pub fn direction(&self, vector: &[f64]) -> Direction {
        Direction(products(vector, &self.coordinate_factors).collect())
    }

    #[inline]
    pub fn margin(&self, row: usize, direction: &Direction) -> f64 {
        dot(column_of(self.signed_rows, row), &direction.0) * self.row_factors[row]
    }
}

fn products(a: &[f64], b: &[f64]) -> impl Iterator<Item = f64> {
    a.iter().zip(b).map(|(a, b)| a * b)
}

/// Zero stays zero.
fn inverse_root(square: f64) -> f64 {
    if square > 0.0 {
        square.sqrt().recip()
    } else {
        0.0
    }
}
