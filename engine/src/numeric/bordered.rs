//! Vectors and symmetric matrices in a basis of many *level axes*, along few of which any row has a
//! coordinate, and after them a few *border axes*, along which it has all.

use super::bartlett::add_earlier_by_bartlett;
use super::kernels::{add_scaled, dot};
use super::matrix::{Matrix, column_of};
use super::parallel::{blocks, in_parallel};
use super::sparse::{Entry, SparseVector};
use crate::context::{Context, require_memory};
use crate::error::Result;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Enough for a matrix product to run at full speed.
const VECTORS_AT_ONCE: usize = 256;
/// Enough to repay a list of sums as long as the level axes.
const AXES_PER_JOB: usize = 128;

/// Coordinates along the axes of one level, which are adjacent.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LevelVector {
    pub first_axis: usize,
    pub values: Vec<f64>,
}

impl LevelVector {
    pub fn axes(&self) -> Range<usize> {
        self.first_axis..self.first_axis + self.values.len()
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry> + '_ {
        self.axes().zip(self.values.iter().copied())
    }

    /// With a vector that has every axis.
    pub fn dot(&self, whole: &[f64]) -> f64 {
        dot(&self.values, &whole[self.axes()])
    }

    /// Likewise.
    pub fn add_to(&self, whole: &mut [f64], factor: f64) {
        add_scaled(&mut whole[self.axes()], factor, &self.values);
    }
}

/// A vector whose level axes may be those of several levels.
pub struct BorderedVector {
    pub levels: SparseVector,
    pub border: Vec<f64>,
}

impl BorderedVector {
    /// With a vector that has every axis.
    pub fn dot(&self, whole: &[f64]) -> f64 {
        let border = &whole[whole.len() - self.border.len()..];
        self.levels.dot(whole) + dot(&self.border, border)
    }

    pub fn squared_length(&self) -> f64 {
        self.levels.squared_length() + dot(&self.border, &self.border)
    }
}

/// A list of vectors.
pub struct BorderedVectors {
    level_axes: usize,
    border_axes: usize,
    /// Along the level axes, for one vector after another.
    entries: Vec<Entry>,
    /// Where each vector's entries start, and last where they all end.
    starts: Vec<usize>,
    /// Likewise along the border axes.
    border: Vec<f64>,
}

impl BorderedVectors {
    pub fn new(level_axes: usize, border_axes: usize) -> Self {
        Self {
            level_axes,
            border_axes,
            entries: Vec::new(),
            starts: vec![0],
            border: Vec::new(),
        }
    }

    /// Adds `factor` times a vector.
    pub fn push(&mut self, factor: f64, entries: impl IntoIterator<Item = Entry>, border: &[f64]) {
        let scaled = entries.into_iter().map(|(axis, it)| (axis, factor * it));
        self.entries.extend(scaled.filter(|entry| entry.1 != 0.0));
        self.starts.push(self.entries.len());
        self.border.extend(border.iter().map(|it| factor * it));
    }

    /// Adds a vector that has every axis.
    pub fn push_whole(&mut self, whole: &[f64]) {
        let (levels, border) = whole.split_at(self.level_axes);
        self.push(1.0, levels.iter().copied().enumerate(), border);
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    fn entries(&self, index: usize) -> &[Entry] {
        &self.entries[self.starts[index]..self.starts[index + 1]]
    }

    fn border(&self, index: usize) -> &[f64] {
        &self.border[index * self.border_axes..][..self.border_axes]
    }

    /// The sum of each of `count` groups, given every vector's group.
    pub fn summed_by(&self, groups: &[u32], count: usize) -> Self {
        let mut in_order = Vec::from_iter(0..self.count());
        in_order.sort_by_key(|&index| groups[index]);
        let mut in_order = in_order.into_iter().peekable();
        let mut totals = Self::new(self.level_axes, self.border_axes);
        let mut levels = SparseSum::new(self.level_axes);
        for group in 0..count as u32 {
            let mut border = vec![0.0; self.border_axes];
            while let Some(index) = in_order.next_if(|&index| groups[index] == group) {
                levels.add(1.0, self.entries(index));
                add_scaled(&mut border, 1.0, self.border(index));
            }
            totals.push(1.0, levels.take(), &border);
        }
        totals
    }

    /// Takes out, as columns, the vectors whose pairs of entries would take more room than they do
    /// written out. If those are more than the axes, their products take less, and all stay.
    pub fn take_crowded(&mut self) -> Matrix {
        let axes = self.level_axes + self.border_axes;
        let is_crowded = |&index: &usize| self.entries(index).len().pow(2) > axes;
        let (crowded, others): (Vec<usize>, Vec<usize>) = (0..self.count()).partition(is_crowded);
        if crowded.is_empty() || crowded.len() > axes {
            return Matrix::zeros(axes, 0);
        }
        let mut columns = Matrix::zeros(axes, crowded.len());
        for (column, index) in columns.as_mut_slice().chunks_mut(axes).zip(crowded) {
            for &(axis, value) in self.entries(index) {
                column[axis] = value;
            }
            column[self.level_axes..].copy_from_slice(self.border(index));
        }
        let mut rest = Self::new(self.level_axes, self.border_axes);
        for index in others {
            rest.push(1.0, self.entries(index).iter().copied(), self.border(index));
        }
        *self = rest;
        columns
    }

    /// Σ v vᵀ, and the products of vectors up to `lags` apart under Bartlett's weights.
    pub fn products(&self, lags: usize, context: &Context) -> Result<Bordered> {
        let mut products = Bordered {
            levels: self.products_of_levels(lags, context)?,
            border: self.products_with_border(lags, context)?,
        };
        // Under lags a square is a sum of both signs, which rounding can leave just below zero.
        for (axis, entries) in products.levels.iter_mut().enumerate() {
            let square = entries.iter_mut().find(|entry| entry.0 == axis);
            square.into_iter().for_each(|it| it.1 = it.1.abs());
        }
        for axis in 0..self.border_axes {
            let square = &mut products.border[(axis, self.level_axes + axis)];
            *square = square.abs();
        }
        Ok(products)
    }

    fn products_of_levels(&self, lags: usize, context: &Context) -> Result<Vec<Vec<Entry>>> {
        let pairs = (0..self.count()).map(|index| self.entries(index).len().pow(2) as f64);
        let entries =
            (pairs.sum::<f64>() * (2 * lags + 1) as f64).min((self.level_axes as f64).powi(2));
        require_memory(2.0 * entries, "the products of so many levels")?;
        let mut by_axis = vec![Vec::new(); self.level_axes];
        for index in 0..self.count() {
            for &(axis, value) in self.entries(index) {
                by_axis[axis].push((index, value));
            }
        }
        let jobs = Vec::from_iter(by_axis.chunks(AXES_PER_JOB));
        let parts = in_parallel(&jobs, |job| {
            let mut sum = SparseSum::new(self.level_axes);
            let products = job.iter().map(|vectors| {
                for &(index, value) in vectors {
                    context.checkpoint()?;
                    for other in index.saturating_sub(lags)..self.count().min(index + lags + 1) {
                        let weight = 1.0 - index.abs_diff(other) as f64 / (lags + 1) as f64;
                        sum.add(weight * value, self.entries(other));
                    }
                }
                Ok(sum.take())
            });
            products.collect::<Result<Vec<_>>>()
        })?;
        Ok(parts.into_iter().flatten().collect())
    }

    fn products_with_border(&self, lags: usize, context: &Context) -> Result<Matrix> {
        let width = self.border_axes;
        let smoothed = (lags > 0).then(|| self.smoothed_border(lags));
        let smoothed = smoothed.as_ref().unwrap_or(&self.border);
        let mut products = Matrix::zeros(width, self.level_axes + width);
        for some in blocks(0..self.count(), VECTORS_AT_ONCE) {
            context.checkpoint()?;
            let part = |all: &[f64]| {
                Matrix::from_column_slice(
                    width,
                    some.len(),
                    &all[some.start * width..some.end * width],
                )
            };
            let (own, smoothed) = (part(&self.border), part(smoothed));
            let mut corner = products.columns_mut(self.level_axes, width);
            corner.gemm(1.0, &smoothed, &own.transpose(), 1.0);
            for (position, index) in some.enumerate() {
                for &(axis, value) in self.entries(index) {
                    let column = &mut products.as_mut_slice()[axis * width..];
                    add_scaled(column, value, column_of(&smoothed, position));
                }
            }
        }
        Ok(products)
    }

    /// Each vector plus its neighbours on both sides, under Bartlett's weights.
    fn smoothed_border(&self, lags: usize) -> Vec<f64> {
        let mut smoothed = vec![0.0; self.border.len()];
        for axis in 0..self.border_axes {
            let mut forward =
                Vec::from_iter((0..self.count()).map(|index| self.border(index)[axis]));
            let mut backward = Vec::from_iter(forward.iter().rev().copied());
            add_earlier_by_bartlett(&mut forward, lags);
            add_earlier_by_bartlett(&mut backward, lags);
            for (index, (earlier, later)) in forward.iter().zip(backward.iter().rev()).enumerate() {
                smoothed[index * self.border_axes + axis] = earlier + later;
            }
        }
        smoothed
    }
}

/// A sum of sparse vectors, in time that does not grow with their axes.
struct SparseSum {
    /// By axis.
    sums: Vec<Option<f64>>,
    touched: Vec<usize>,
}

impl SparseSum {
    fn new(axes: usize) -> Self {
        Self {
            sums: vec![None; axes],
            touched: Vec::new(),
        }
    }

    fn add(&mut self, factor: f64, entries: &[Entry]) {
        for &(axis, value) in entries {
            let sum = self.sums[axis].get_or_insert_with(|| {
                self.touched.push(axis);
                0.0
            });
            *sum += factor * value;
        }
    }

    /// In the order of the axes. It is then zero again.
    fn take(&mut self) -> Vec<Entry> {
        self.touched.sort_unstable();
        let entry = |axis: usize| (axis, self.sums[axis].take().unwrap_or(0.0));
        self.touched.drain(..).map(entry).collect()
    }
}

/// A symmetric matrix.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bordered {
    /// For each level axis, its entries with the level axes, in their order.
    pub levels: Vec<Vec<Entry>>,
    /// A row for each border axis, and a column for every axis.
    pub border: Matrix,
}

impl Bordered {
    fn between(&self, a: usize, b: usize) -> f64 {
        let entries = &self.levels[a];
        let found = entries.binary_search_by_key(&b, |entry| entry.0);
        found.map_or(0.0, |at| entries[at].1)
    }

    pub fn diagonal(&self) -> Vec<f64> {
        let count = self.levels.len();
        let of_levels = (0..count).map(|axis| self.between(axis, axis));
        let of_border = (0..self.border.nrows()).map(|axis| self.border[(axis, count + axis)]);
        of_levels.chain(of_border).collect()
    }

    pub fn times(&self, vector: &[f64]) -> Vec<f64> {
        let count = self.levels.len();
        let of_level = |axis: usize| dot(column_of(&self.border, axis), &vector[count..]);
        let mut product = Vec::from_iter((0..count).map(of_level));
        product.resize(vector.len(), 0.0);
        for (axis, &value) in vector.iter().enumerate().filter(|it| *it.1 != 0.0) {
            add_scaled(&mut product[count..], value, column_of(&self.border, axis));
            for &(other, entry) in self.levels.get(axis).into_iter().flatten() {
                product[other] += entry * value;
            }
        }
        product
    }

    /// vᵀ times itself times v, for the v that has these two parts.
    pub fn quadratic_form(&self, level: &LevelVector, border: &[f64]) -> f64 {
        let with_border = |axis: usize| dot(column_of(&self.border, axis), border);
        let mut total = 0.0;
        for (axis, value) in level.entries() {
            let within = level.entries().map(|(b, it)| self.between(axis, b) * it);
            total += value * (within.sum::<f64>() + 2.0 * with_border(axis));
        }
        for (axis, value) in (self.levels.len()..).zip(border) {
            total += value * with_border(axis);
        }
        total
    }

    /// As [`Self::quadratic_form`], across levels.
    pub fn quadratic_form_across(&self, vector: &BorderedVector) -> f64 {
        let mut total = self.quadratic_form(&LevelVector::default(), &vector.border);
        for (axis, value) in vector.levels.entries() {
            let entries = self.levels[axis].iter();
            let within: f64 = entries.map(|&(b, it)| it * vector.levels.at(b)).sum();
            total += value * (within + 2.0 * dot(column_of(&self.border, axis), &vector.border));
        }
        total
    }

    pub fn scale(&mut self, factor: f64) {
        self.border *= factor;
        for entry in self.levels.iter_mut().flatten() {
            entry.1 *= factor;
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.border += &other.border;
        let mut sum = SparseSum::new(self.levels.len());
        for (own, other) in self.levels.iter_mut().zip(&other.levels) {
            sum.add(1.0, own);
            sum.add(1.0, other);
            *own = sum.take();
        }
    }

    /// Written out.
    pub fn matrix(&self) -> Matrix {
        let (count, (width, axes)) = (self.levels.len(), self.border.shape());
        let mut matrix = Matrix::zeros(axes, axes);
        matrix.rows_mut(count, width).copy_from(&self.border);
        matrix.columns_mut(count, width).tr_copy_from(&self.border);
        for (axis, entries) in self.levels.iter().enumerate() {
            for &(other, entry) in entries {
                matrix[(other, axis)] = entry;
            }
        }
        matrix
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use nalgebra::DVector;

    /// Along three level axes and two border axes.
    const VECTORS: [[f64; 5]; 4] = [
        [2.0, 0.0, 0.0, 1.0, 4.0],
        [0.0, 0.0, 3.0, 1.0, -2.0],
        [1.0, 5.0, 2.0, 1.0, 0.0],
        [0.0, 0.0, 0.0, 1.0, 6.0],
    ];

    fn both() -> (BorderedVectors, Matrix) {
        let mut vectors = BorderedVectors::new(3, 2);
        VECTORS.iter().for_each(|it| vectors.push_whole(it));
        (
            vectors,
            Matrix::from_column_slice(5, 4, VECTORS.as_flattened()),
        )
    }

    #[test]
    fn products_are_those_of_the_vectors_written_out_at_any_lag() {
        let (vectors, columns) = both();
        for lags in [0, 1, 3] {
            let bartlett = |a: usize, b| (1.0 - a.abs_diff(b) as f64 / (lags + 1) as f64).max(0.0);
            let expected = &columns * Matrix::from_fn(4, 4, bartlett) * columns.transpose();
            let products = vectors.products(lags, &Context::default()).unwrap();
            assert_eq!(products.matrix(), expected);
            assert_eq!(products.diagonal(), expected.diagonal().as_slice());
            let probe = DVector::from_vec(vec![0.0, 2.0, -1.0, 3.0, 1.0]);
            assert_eq!(
                products.times(probe.as_slice()),
                (&expected * &probe).as_slice()
            );
            let level = LevelVector {
                first_axis: 1,
                values: vec![2.0, -1.0],
            };
            let form = products.quadratic_form(&level, &[3.0, 1.0]);
            assert_eq!(form, probe.dot(&(&expected * &probe)));
            let across = BorderedVector {
                levels: level.entries().collect(),
                border: vec![3.0, 1.0],
            };
            assert_eq!(products.quadratic_form_across(&across), form);
        }
    }

    #[test]
    fn a_crowded_total_is_written_out_and_the_others_stay() {
        let mut totals = both().0.summed_by(&[1, 0, 1, 0], 2);
        assert_eq!(totals.take_crowded().as_slice(), [3.0, 5.0, 2.0, 2.0, 4.0]);
        assert_eq!((totals.count(), totals.entries(0)), (1, &[(2, 3.0)][..]));
        assert_eq!(totals.border(0), [2.0, 4.0]);
    }
}
