//! The products of some columns with each other, whether they are held or worked out when asked for.

use crate::numeric::Matrix;
use crate::numeric::kernels::{add_scaled, dots_with, vectorised};
use crate::numeric::matrix::column_of;
use std::sync::Arc;

#[derive(Clone)]
pub enum Products {
    Held(Arc<Matrix>),
    OfColumns(Arc<Matrix>),
}

impl Products {
    /// Of one column with each of some others.
    pub fn between(&self, column: usize, others: &[usize]) -> Vec<f64> {
        match self {
            Self::Held(products) => others.iter().map(|&it| products[(it, column)]).collect(),
            Self::OfColumns(matrix) => each_with(matrix, others, column_of(matrix, column)),
        }
    }

    /// Of each of `columns` with a combination, which is given as (column, weight).
    pub fn with_combination(&self, combination: &[(usize, f64)], columns: &[usize]) -> Vec<f64> {
        let (Self::Held(matrix) | Self::OfColumns(matrix)) = self;
        let sum = combined(matrix, combination);
        match self {
            Self::Held(_) => columns.iter().map(|&column| sum[column]).collect(),
            Self::OfColumns(_) => each_with(matrix, columns, &sum),
        }
    }
}

/// Four columns at a time, so that the sum is read and written less often.
fn combined(matrix: &Matrix, combination: &[(usize, f64)]) -> Vec<f64> {
    let mut sum = vec![0.0; matrix.nrows()];
    let (fours, rest) = combination.as_chunks::<4>();
    vectorised(
        #[inline(always)]
        || {
            for four in fours {
                let [a, b, c, d] = four.map(|(column, _)| column_of(matrix, column));
                let weights = four.map(|(_, weight)| weight);
                for ((((sum, a), b), c), d) in sum.iter_mut().zip(a).zip(b).zip(c).zip(d) {
                    *sum += (weights[0] * a + weights[1] * b) + (weights[2] * c + weights[3] * d);
                }
            }
            for &(column, weight) in rest {
                add_scaled(&mut sum, weight, column_of(matrix, column));
            }
        },
    );
    sum
}

fn each_with(matrix: &Matrix, columns: &[usize], values: &[f64]) -> Vec<f64> {
    dots_with(columns.len(), |at| column_of(matrix, columns[at]), values)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_give_the_same_products() {
        let matrix = Matrix::from_fn(9, 6, |row, column| (row * column % 5) as f64);
        let held = Products::Held(Arc::new(matrix.tr_mul(&matrix)));
        let of_columns = Products::OfColumns(Arc::new(matrix));
        let columns = [5, 0, 1, 2, 4];
        assert_eq!(held.between(3, &columns), of_columns.between(3, &columns));
        let combination = [(1, 2.0), (4, -3.0), (0, 1.0), (2, 5.0), (3, -1.0)];
        assert_eq!(
            held.with_combination(&combination, &columns),
            of_columns.with_combination(&combination, &columns)
        );
    }
}
