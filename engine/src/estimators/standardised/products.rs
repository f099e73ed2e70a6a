//! The products of some columns with each other, whether they are held or worked out when asked for.

use super::level_gram::LevelGram;
use super::rough::RoughColumns;
use crate::numeric::Matrix;
use crate::numeric::kernels::{add_scaled, dot, dots_with, vectorised};
use crate::numeric::matrix::column_of;
use std::sync::{Arc, OnceLock};

/// With fewer entries together, columns take less time than rounding the vector does.
const LEAST_ENTRIES_SCREENED: usize = 10_000;

pub enum Products {
    Held(Arc<Matrix>),
    Levels(LevelGram),
    OfColumns(Arc<Matrix>, OnceLock<RoughColumns>),
}

impl Products {
    pub fn of_columns(matrix: Arc<Matrix>) -> Self {
        Self::OfColumns(matrix, OnceLock::new())
    }

    /// Of one column with each of some others.
    pub fn between(&self, column: usize, others: &[usize]) -> Vec<f64> {
        match self {
            Self::Held(products) => others.iter().map(|&it| products[(it, column)]).collect(),
            Self::Levels(gram) => others.iter().map(|&it| gram.between(it, column)).collect(),
            Self::OfColumns(matrix, _) => each_with(matrix, others, column_of(matrix, column)),
        }
    }

    pub fn length(&self, column: usize) -> f64 {
        self.between(column, &[column])[0].sqrt()
    }

    /// What a combination, given as (column, weight), leaves of each of `columns`' products in
    /// `totals`. One that is under `least` in size may have only its first few digits right.
    pub fn left_by(
        &self,
        combination: &[(usize, f64)],
        totals: &[f64],
        columns: &[usize],
        least: f64,
    ) -> Vec<f64> {
        let picked = |all: Vec<f64>| columns.iter().map(|&column| all[column]).collect();
        let products: Vec<f64> = match self {
            Self::Held(matrix) => picked(combined(matrix, combination)),
            Self::Levels(gram) => {
                let mut weights = vec![0.0; totals.len()];
                combination
                    .iter()
                    .for_each(|&(column, weight)| weights[column] = weight);
                picked(gram.times(&weights))
            }
            Self::OfColumns(matrix, _)
                if columns.len() * matrix.nrows() < LEAST_ENTRIES_SCREENED =>
            {
                each_with(matrix, columns, &combined(matrix, combination))
            }
            Self::OfColumns(matrix, rough) => {
                let sum = combined(matrix, combination);
                let rough = rough.get_or_init(|| RoughColumns::of(matrix));
                let pairs = columns.iter().zip(rough.products(columns, &sum));
                let settled = pairs.map(|(&column, product)| {
                    match (totals[column] - product.value).abs() + product.error < least {
                        true => product.value,
                        false => dot(column_of(matrix, column), &sum),
                    }
                });
                settled.collect()
            }
        };
        let pairs = columns.iter().zip(products);
        pairs
            .map(|(&column, product)| totals[column] - product)
            .collect()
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
        let of_columns = Products::of_columns(Arc::new(matrix));
        let columns = [5, 0, 1, 2, 4];
        assert_eq!(held.between(3, &columns), of_columns.between(3, &columns));
        let combination = [(1, 2.0), (4, -3.0), (0, 1.0), (2, 5.0), (3, -1.0)];
        assert_eq!(
            held.left_by(&combination, &[1.0; 6], &columns, 0.0),
            of_columns.left_by(&combination, &[1.0; 6], &columns, 0.0)
        );
    }
}
