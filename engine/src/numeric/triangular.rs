//! Triangular factors that take columns in order and pass over dependent ones, in plain or extended
//! precision.

use super::kernels::{dot, vectorised};
use super::matrix::{Matrix, to_columns};
use super::parallel::in_parallel;
use crate::context::Context;
use crate::error::Result;

pub use super::real::Real;

/// A smaller inverse takes less time than waking another thread.
const INVERSE_COLUMNS_PER_JOB: usize = 64;
/// A covariance's root comes from a fit that may have lost six digits, so a smaller share of a
/// column's length is rounding.
const COVARIANCE_DEPENDENCE: f64 = 1e-10;
/// A dependent value agrees with the others if it does so to half the digits.
const CONSISTENCY: f64 = 1e-8;

/// R with RᵀR = XᵀX. Each column holds its coordinates in the basis of the kept columns before it,
/// and a kept column ends with its diagonal entry.
#[derive(Default)]
pub struct Triangle<T> {
    pub columns: Vec<Vec<T>>,
    pub kept: Vec<usize>,
    /// The length of what is left of each column after the kept ones before it.
    pub remaining: Vec<f64>,
}

impl Triangle<f64> {
    /// Cholesky's factor of `cross`, keeping the columns of which more than `floors` remains.
    pub fn from_cross_products(cross: &Matrix, floors: &[f64], context: &Context) -> Result<Self> {
        let mut triangle = Self::default();
        for (j, &floor) in floors.iter().enumerate() {
            context.checkpoint()?;
            let mut column = triangle.forward_substitute(cross, j);
            let remaining = (cross[(j, j)] - dot(&column, &column)).max(0.0).sqrt();
            if remaining > floor {
                column.push(remaining);
                triangle.kept.push(j);
            }
            triangle.columns.push(column);
            triangle.remaining.push(remaining);
        }
        Ok(triangle)
    }

    /// The coordinates of column `j`, from its products with the columns kept so far.
    fn forward_substitute(&self, cross: &Matrix, j: usize) -> Vec<f64> {
        let mut column: Vec<f64> = Vec::with_capacity(self.kept.len() + 1);
        vectorised(
            #[inline(always)]
            || {
                for (position, &i) in self.kept.iter().enumerate() {
                    let earlier = &self.columns[i];
                    column.push((cross[(i, j)] - dot(earlier, &column)) / earlier[position]);
                }
            },
        );
        column
    }
}

impl<T: Real> Triangle<T> {
    /// Householder's factor of `columns`, keeping those of which more than `floors` remains.
    pub fn from_columns(
        mut columns: Vec<Vec<T>>,
        floors: &[f64],
        context: &Context,
    ) -> Result<Self> {
        let mut kept = Vec::new();
        let mut remaining = Vec::new();
        for (j, &floor) in floors.iter().enumerate() {
            context.checkpoint()?;
            let rank = kept.len();
            let remainder = columns[j].split_off(rank);
            let length = T::dot(&remainder, &remainder).root();
            remaining.push(length.rounded());
            if length.rounded() <= floor {
                continue;
            }
            let reflector = Reflector::new(remainder, length);
            vectorised(
                #[inline(always)]
                || {
                    for later in &mut columns[j + 1..] {
                        reflector.apply(&mut later[rank..]);
                    }
                },
            );
            columns[j].push(reflector.diagonal);
            kept.push(j);
        }
        Ok(Self {
            columns,
            kept,
            remaining,
        })
    }

    /// The combination of the first kept columns that has these coordinates.
    pub fn solve(&self, coordinates: &[T]) -> Vec<T> {
        let mut values = coordinates.to_vec();
        for position in (0..values.len()).rev() {
            let column = &self.columns[self.kept[position]];
            let value = values[position] / column[position];
            values[position] = value;
            for (earlier, &entry) in values[..position].iter_mut().zip(column) {
                *earlier = *earlier - value * entry;
            }
        }
        values
    }

    /// The columns of R⁻¹, each cut at the diagonal.
    pub fn inverse(&self, context: &Context) -> Result<Vec<Vec<T>>> {
        let positions: Vec<usize> = (0..self.kept.len()).collect();
        let jobs: Vec<&[usize]> = positions.chunks(INVERSE_COLUMNS_PER_JOB).collect();
        let parts = in_parallel(&jobs, |job| self.inverse_columns(job, context))?;
        Ok(parts.into_iter().flatten().collect())
    }

    fn inverse_columns(&self, positions: &[usize], context: &Context) -> Result<Vec<Vec<T>>> {
        let mut columns = Vec::with_capacity(positions.len());
        for &position in positions {
            context.checkpoint()?;
            let mut unit = vec![T::from(0.0); position + 1];
            unit[position] = T::from(1.0);
            columns.push(self.solve(&unit));
        }
        Ok(columns)
    }
}

/// Householder's reflection that turns a vector into `diagonal` times the first axis.
pub(super) struct Reflector<T> {
    pub diagonal: T,
    normal: Vec<T>,
    /// −‖normal‖² / 2.
    scale: T,
}

impl<T: Real> Reflector<T> {
    /// `length` is that of `vector`, and is not zero.
    pub fn new(vector: Vec<T>, length: T) -> Self {
        // The sign is chosen so that the subtraction does not cancel.
        let diagonal = if vector[0].rounded() > 0.0 {
            T::from(0.0) - length
        } else {
            length
        };
        let mut normal = vector;
        normal[0] = normal[0] - diagonal;
        Self {
            diagonal,
            scale: normal[0] * diagonal,
            normal,
        }
    }

    /// Reflects as many of the first `values` as the vector had.
    #[inline(always)]
    pub fn apply(&self, values: &mut [T]) {
        let factor = T::dot(&self.normal, values) / self.scale;
        for (value, &entry) in values.iter_mut().zip(&self.normal) {
            *value = *value + factor * entry;
        }
    }
}

/// For `values` whose covariance is `columnsᵀ · columns`: how many are independent, their squared
/// length in units of that covariance, and whether the dependent ones have the values that the
/// others imply.
pub fn whitened_length(
    columns: &Matrix,
    values: &[f64],
    context: &Context,
) -> Result<(usize, f64, bool)> {
    let floors: Vec<f64> = columns
        .column_iter()
        .map(|column| COVARIANCE_DEPENDENCE * column.norm())
        .collect();
    let triangle = Triangle::from_columns(to_columns(columns), &floors, context)?;
    let mut whitened: Vec<f64> = Vec::new();
    let mut is_consistent = true;
    for (column, value) in triangle.columns.iter().zip(values) {
        let gap = value - dot(column, &whitened);
        if let Some(diagonal) = column.get(whitened.len()) {
            whitened.push(gap / diagonal);
        } else {
            let scale = (dot(column, column) * dot(&whitened, &whitened)).sqrt();
            is_consistent &= gap.abs() <= CONSISTENCY * scale;
        }
    }
    Ok((whitened.len(), dot(&whitened, &whitened), is_consistent))
}

/// Columns of uneven length as a matrix, padded with zeros.
pub fn padded<T: Real>(columns: &[Vec<T>], rows: usize) -> Matrix {
    Matrix::from_fn(rows, columns.len(), |i, j| {
        columns[j].get(i).map_or(0.0, |value| value.rounded())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_factors_pass_over_a_dependent_column() {
        let columns = vec![
            vec![3.0, 4.0, 0.0],
            vec![6.0, 8.0, 0.0],
            vec![0.0, 5.0, 4.0],
        ];
        let x = padded(&columns, 3);
        let context = Context::default();
        let by_qr = Triangle::from_columns(columns, &[1e-9; 3], &context).unwrap();
        let by_cholesky =
            Triangle::from_cross_products(&x.tr_mul(&x), &[1e-6; 3], &context).unwrap();
        for triangle in [by_qr, by_cholesky] {
            assert_eq!(triangle.kept, [0, 2]);
            assert!((triangle.remaining[2] - 5.0).abs() < 1e-12);
            assert!((triangle.solve(&triangle.columns[1])[0] - 2.0).abs() < 1e-12);
        }
    }
}
