//! Triangular factors that take columns in order and pass over dependent ones, in plain or extended precision.

use super::columns::in_parallel;
use super::kernels::{dot, vectorised};
use super::{Matrix, Quad};
use crate::context::checkpoint;
use crate::error::Result;
use std::ops::{Add, Div, Mul, Sub};

pub trait Real:
    Copy
    + Send
    + Sync
    + From<f64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
{
    fn rounded(self) -> f64;
    fn root(self) -> Self;
    fn dot(a: &[Self], b: &[Self]) -> Self;
}

impl Real for f64 {
    fn rounded(self) -> f64 {
        self
    }
    fn root(self) -> f64 {
        self.sqrt()
    }
    #[inline(always)]
    fn dot(a: &[f64], b: &[f64]) -> f64 {
        dot(a, b)
    }
}

impl Real for Quad {
    fn rounded(self) -> f64 {
        self.0 + self.1
    }
    fn root(self) -> Quad {
        if self.0 > 0.0 {
            self.sqrt()
        } else {
            Quad::ZERO
        }
    }
    #[inline(always)]
    fn dot(a: &[Quad], b: &[Quad]) -> Quad {
        a.iter()
            .zip(b)
            .fold(Quad::ZERO, |sum, (&x, &y)| sum + x * y)
    }
}

/// R with RᵀR = XᵀX. Each column holds its coordinates in the basis of the kept columns before it, and a kept column
/// ends with its diagonal entry.
pub struct Triangle<T> {
    pub columns: Vec<Vec<T>>,
    pub kept: Vec<usize>,
    /// The length of what is left of each column after the kept ones before it.
    pub remaining: Vec<f64>,
}

impl Triangle<f64> {
    /// Cholesky's factor of `cross`, keeping the columns of which more than `floors` remains.
    pub fn from_cross_products(cross: &Matrix, floors: &[f64]) -> Result<Self> {
        let mut triangle = Self {
            columns: Vec::new(),
            kept: Vec::new(),
            remaining: Vec::new(),
        };
        for (j, &floor) in floors.iter().enumerate() {
            checkpoint()?;
            let mut column: Vec<f64> = Vec::with_capacity(triangle.kept.len() + 1);
            vectorised(
                #[inline(always)]
                || {
                    for (rank, &i) in triangle.kept.iter().enumerate() {
                        let earlier = &triangle.columns[i];
                        column.push((cross[(i, j)] - dot(earlier, &column)) / earlier[rank]);
                    }
                },
            );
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
}

impl<T: Real> Triangle<T> {
    /// Householder's factor of `columns`, keeping those of which more than `floors` remains.
    pub fn from_columns(mut columns: Vec<Vec<T>>, floors: &[f64]) -> Result<Self> {
        let (mut kept, mut remaining) = (Vec::new(), Vec::new());
        for (j, &floor) in floors.iter().enumerate() {
            checkpoint()?;
            let rank = kept.len();
            let mut reflector = columns[j].split_off(rank);
            let length = T::dot(&reflector, &reflector).root();
            remaining.push(length.rounded());
            if length.rounded() <= floor {
                continue;
            }
            let diagonal = if reflector[0].rounded() > 0.0 {
                T::from(0.0) - length
            } else {
                length
            };
            reflector[0] = reflector[0] - diagonal;
            let scale = reflector[0] * diagonal;
            vectorised(
                #[inline(always)]
                || {
                    for later in &mut columns[j + 1..] {
                        let factor = T::dot(&reflector, &later[rank..]) / scale;
                        for (value, &along) in later[rank..].iter_mut().zip(&reflector) {
                            *value = *value + factor * along;
                        }
                    }
                },
            );
            columns[j].push(diagonal);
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
        for rank in (0..values.len()).rev() {
            let column = &self.columns[self.kept[rank]];
            let value = values[rank] / column[rank];
            values[rank] = value;
            for (earlier, &entry) in values[..rank].iter_mut().zip(column) {
                *earlier = *earlier - value * entry;
            }
        }
        values
    }

    /// The columns of R⁻¹, each cut at the diagonal.
    pub fn inverse(&self) -> Result<Vec<Vec<T>>> {
        let ranks: Vec<usize> = (0..self.kept.len()).collect();
        let groups: Vec<&[usize]> = ranks.chunks(64).collect();
        let unit = |rank: usize| {
            (0..=rank)
                .map(|i| T::from(f64::from(i == rank)))
                .collect::<Vec<T>>()
        };
        let parts = in_parallel(&groups, |group| {
            group
                .iter()
                .map(|&rank| checkpoint().map(|()| self.solve(&unit(rank))))
                .collect::<Result<Vec<_>>>()
        })?;
        Ok(parts.concat())
    }
}

/// For `values` whose covariance is `columnsᵀ · columns`: how many are independent, their squared length in units of
/// that covariance, and whether the dependent ones have the values that the others imply.
pub fn whitened_length(columns: &Matrix, values: &[f64]) -> Result<(usize, f64, bool)> {
    let floors: Vec<f64> = columns
        .column_iter()
        .map(|column| 1e-10 * column.norm())
        .collect();
    let triangle = Triangle::from_columns(
        columns
            .column_iter()
            .map(|column| column.iter().copied().collect())
            .collect(),
        &floors,
    )?;
    let (mut solved, mut consistent): (Vec<f64>, bool) = (Vec::new(), true);
    for (entries, value) in triangle.columns.iter().zip(values) {
        let gap = value - dot(entries, &solved);
        match entries.get(solved.len()) {
            Some(diagonal) => solved.push(gap / diagonal),
            None => {
                consistent &=
                    gap.abs() <= 1e-8 * (dot(entries, entries) * dot(&solved, &solved)).sqrt()
            }
        }
    }
    Ok((solved.len(), dot(&solved, &solved), consistent))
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
        let by_qr = Triangle::from_columns(columns, &[1e-9; 3]).unwrap();
        let by_cholesky = Triangle::from_cross_products(&x.tr_mul(&x), &[1e-6; 3]).unwrap();
        for triangle in [by_qr, by_cholesky] {
            assert_eq!(triangle.kept, [0, 2]);
            assert!((triangle.remaining[2] - 5.0).abs() < 1e-12);
            assert!((triangle.solve(&triangle.columns[1])[0] - 2.0).abs() < 1e-12);
        }
    }
}
