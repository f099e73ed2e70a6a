//! Triangular factors that take columns in order and pass over dependent ones, in plain or extended
//! precision.

use super::householder::{Reflector, reflect};
use super::kernels::{dot, vectorised};
use super::matrix::{Matrix, to_columns};
use super::parallel::{blocks, in_parallel};
use super::substitution::{SIDES_AT_ONCE, substitute};
use crate::context::Context;
use crate::error::Result;
use rayon::prelude::*;
use std::ops::Range;

pub use super::real::Real;

/// Cholesky's method takes so many columns together through the earlier ones.
const CHOLESKY_PANEL: usize = 4 * SIDES_AT_ONCE;
/// So many reflectors stay in the cache while the later columns pass through them.
const HOUSEHOLDER_PANEL: usize = 16;
/// Fewer entries are reflected in less time than it takes to wake other threads.
const MOST_SERIAL_ENTRIES: usize = 50_000;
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
        for panel in blocks(0..floors.len(), CHOLESKY_PANEL) {
            let begun = triangle.coordinates_of(cross, panel.clone(), context)?;
            for (j, mut column) in panel.zip(begun) {
                triangle.complete(&mut column, cross, j);
                let remaining = (cross[(j, j)] - dot(&column, &column)).max(0.0).sqrt();
                if remaining > floors[j] {
                    column.push(remaining);
                    triangle.kept.push(j);
                }
                triangle.columns.push(column);
                triangle.remaining.push(remaining);
            }
        }
        Ok(triangle)
    }

    /// Of these columns, from their products with those kept so far.
    fn coordinates_of(
        &self,
        cross: &Matrix,
        columns: Range<usize>,
        context: &Context,
    ) -> Result<Vec<Vec<f64>>> {
        context.checkpoint()?;
        if self.kept.is_empty() {
            return Ok(vec![Vec::new(); columns.len()]);
        }
        let kept = Vec::from_iter(self.kept.iter().map(|&i| &self.columns[i][..]));
        let products = |j| self.kept.iter().map(|&i| cross[(i, j)]).collect();
        let parts = in_parallel(&Vec::from_iter(blocks(columns, SIDES_AT_ONCE)), |job| {
            let mut sides: Vec<Vec<f64>> = job.clone().map(products).collect();
            substitute(&kept, 0, &mut sides);
            Ok(sides)
        })?;
        Ok(parts.into_iter().flatten().collect())
    }

    /// Adds column `j`'s coordinates along the axes that have come since it was begun.
    fn complete(&self, column: &mut Vec<f64>, cross: &Matrix, j: usize) {
        column.reserve_exact(self.kept.len() + 1 - column.len());
        vectorised(
            #[inline(always)]
            || {
                for (position, &i) in self.kept.iter().enumerate().skip(column.len()) {
                    let earlier = &self.columns[i];
                    column.push((cross[(i, j)] - dot(earlier, column)) / earlier[position]);
                }
            },
        );
    }
}

impl<T: Real> Triangle<T> {
    /// Householder's factor of `columns`, keeping those of which more than `floors` remains. Columns
    /// beyond the floors are only reflected.
    pub fn from_columns(columns: Vec<Vec<T>>, floors: &[f64], context: &Context) -> Result<Self> {
        Self::by_reflecting(columns, floors, context, drop)
    }

    /// Hands its reflectors to `keep`, some at a time.
    pub(super) fn by_reflecting(
        mut columns: Vec<Vec<T>>,
        floors: &[f64],
        context: &Context,
        mut keep: impl FnMut(Vec<Reflector<T>>),
    ) -> Result<Self> {
        let mut kept = Vec::new();
        let mut remaining = Vec::new();
        for panel in blocks(0..floors.len(), HOUSEHOLDER_PANEL) {
            let first_axis = kept.len();
            let mut reflectors = Vec::new();
            for j in panel.clone() {
                context.checkpoint()?;
                reflect(&reflectors, &mut columns[j][first_axis..]);
                let remainder = columns[j].split_off(kept.len());
                let length = T::dot(&remainder, &remainder).root();
                remaining.push(length.rounded());
                if length.rounded() <= floors[j] {
                    continue;
                }
                let reflector = Reflector::new(remainder, length);
                columns[j].push(reflector.diagonal);
                reflectors.push(reflector);
                kept.push(j);
            }
            let later = &mut columns[panel.end..];
            let entries: usize = later.iter().map(Vec::len).sum();
            let reflect_later = |column: &mut Vec<T>| {
                reflect(&reflectors, &mut column[first_axis..]);
                context.checkpoint()
            };
            match entries > MOST_SERIAL_ENTRIES {
                true => later.par_iter_mut().try_for_each(reflect_later)?,
                false => later.iter_mut().try_for_each(reflect_later)?,
            }
            keep(reflectors);
        }
        Ok(Self {
            columns,
            kept,
            remaining,
        })
    }

    /// Turns a vector's products with the kept columns into its coordinates along their axes.
    pub fn substitute(&self, mut values: Vec<T>) -> Vec<T> {
        for (axis, &kept) in self.kept.iter().enumerate() {
            let column = &self.columns[kept];
            values[axis] = (values[axis] - T::dot(column, &values[..axis])) / column[axis];
        }
        values
    }

    /// The combination of the first kept columns that has these coordinates.
    pub fn solve(&self, coordinates: &[T]) -> Vec<T> {
        let mut values = coordinates.to_vec();
        for position in (0..values.len()).rev() {
            let column = &self.columns[self.kept[position]];
            let value = values[position] / column[position];
            values[position] = value;
            T::add_scaled(&mut values[..position], T::from(0.0) - value, column);
        }
        values
    }

    /// The columns of R⁻¹, each cut at the diagonal.
    pub fn inverse(&self, context: &Context) -> Result<Vec<Vec<T>>> {
        // Back substitution is forward substitution in R's rows, with every order reversed.
        let rank = self.kept.len();
        let reversed_row = |row: usize| {
            let columns = self.kept[row..].iter().rev();
            Vec::from_iter(columns.map(|&j| self.columns[j][row]))
        };
        let rows: Vec<Vec<T>> = (0..rank).rev().map(reversed_row).collect();
        let rows: Vec<&[T]> = rows.iter().map(Vec::as_slice).collect();
        let parts = in_parallel(&Vec::from_iter(blocks(0..rank, SIDES_AT_ONCE)), |job| {
            context.checkpoint()?;
            let unit = |position: usize| T::unit(rank - 1 - position, rank);
            let mut columns: Vec<Vec<T>> = job.clone().map(unit).collect();
            substitute(&rows, rank - job.end, &mut columns);
            let cut = |(position, reversed): (usize, Vec<T>)| {
                Vec::from_iter(reversed.iter().rev().take(position + 1).copied())
            };
            Ok(Vec::from_iter(job.clone().zip(columns).map(cut)))
        })?;
        Ok(parts.into_iter().flatten().collect())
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

    #[test]
    fn factors_of_several_panels_give_the_products_back_and_have_their_inverses() {
        let mut x = Matrix::from_fn(150, 130, |i, j| ((i * i + 7 * j) as f64 * j as f64).sin());
        x.set_column(0, &(x.column(1) * 0.0));
        x.set_column(100, &(x.column(3) + x.column(98)));
        let (cross, context) = (x.tr_mul(&x), Context::default());
        let by_qr = Triangle::from_columns(to_columns(&x), &[1e-4; 130], &context).unwrap();
        let by_cholesky = Triangle::from_cross_products(&cross, &[1e-4; 130], &context).unwrap();
        for triangle in [by_qr, by_cholesky] {
            assert_eq!(triangle.kept.len(), 128);
            let factor = padded(&triangle.columns, 128);
            assert!((factor.tr_mul(&factor) - &cross).amax() < 1e-10);
            let inverse = padded(&triangle.inverse(&context).unwrap(), 128);
            assert!((factor.select_columns(&triangle.kept) * inverse).is_identity(1e-10));
        }
    }
}
