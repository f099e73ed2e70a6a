//! Linear and quadratic functions of a design's rows.

use super::columns::{Block, Columns, Layout, per_row};
use super::kernels::{add_scaled, dot, sum_of_squares, vectorised};
use super::matrix::{Matrix, column_of, row_squares};
use crate::error::Result;
use serde::{Deserialize, Serialize};

/// Up to this many columns, a matrix product spends longer on packing than on multiplying.
const MAX_UNPACKED_SLOTS: usize = 24;
/// A sum may be smaller than its terms by this factor, which costs six of sixteen digits.
const MOST_CANCELLATION: f64 = 1e6;

/// `weights[0] + Σ weights[slot] · (x[slot] − shift[slot])`. Working about the shift keeps large
/// means from cancelling.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Linear {
    pub weights: Vec<f64>,
    pub shift: Vec<f64>,
}

impl Linear {
    /// The coefficients of the unshifted columns, the intercept first.
    pub fn coefficients(&self) -> Vec<f64> {
        let mut coefficients = self.weights.clone();
        coefficients[0] -= dot(&self.weights[1..], &self.shift[1..]);
        coefficients
    }

    /// The same function about another shift.
    pub fn about(&self, shift: &[f64]) -> Self {
        let mut weights = self.weights.clone();
        for (slot, weight) in self.weights.iter().enumerate().skip(1) {
            weights[0] += weight * (shift[slot] - self.shift[slot]);
        }
        Self {
            weights,
            shift: shift.to_vec(),
        }
    }

    /// The function's value on each row.
    pub fn apply(&self, columns: &dyn Columns) -> Result<Vec<f64>> {
        let layout = columns.layout();
        let constant = self.constant_term(layout);
        per_row(columns, |picks, block, out| {
            columns.fill(&picks, block)?;
            out.fill(constant);
            self.add_terms(layout, block, out);
            Ok(())
        })
    }

    /// The same, for columns that are held whole. Those with no weight take no time.
    pub fn of_rows(&self, columns: &Matrix) -> Vec<f64> {
        let mut values = vec![self.weights[0]; columns.nrows()];
        for slot in (1..self.weights.len()).filter(|&slot| self.weights[slot] != 0.0) {
            for (sum, value) in values.iter_mut().zip(column_of(columns, slot - 1)) {
                *sum += self.weights[slot] * (value - self.shift[slot]);
            }
        }
        values
    }

    /// A coded slot has no entry in most rows, so its shift is taken off here, once for all.
    pub(super) fn constant_term(&self, layout: &Layout) -> f64 {
        let mut is_coded = vec![true; layout.slots];
        for &slot in &layout.dense {
            is_coded[slot] = false;
        }
        let coded_shift: f64 = (1..layout.slots)
            .filter(|&slot| is_coded[slot])
            .map(|slot| self.weights[slot] * self.shift[slot])
            .sum();
        self.weights[0] - coded_shift
    }

    #[inline(always)]
    pub(super) fn add_terms(&self, layout: &Layout, block: &Block, out: &mut [f64]) {
        for (index, &slot) in layout.dense.iter().enumerate() {
            let weight = self.weights[slot];
            let shift = self.shift[slot];
            for (sum, value) in out.iter_mut().zip(block.column(index)) {
                *sum += weight * (value - shift);
            }
        }
        for (row, slot, value) in block.coded() {
            out[row] += self.weights[slot] * value;
        }
    }
}

/// One slot's value on each row.
pub fn whole_column(columns: &dyn Columns, slot: usize) -> Result<Vec<f64>> {
    let shift = vec![0.0; columns.layout().slots];
    let mut weights = shift.clone();
    weights[slot] = 1.0;
    Linear { weights, shift }.apply(columns)
}

/// ‖(x − shift)ᵀ root‖² for each row x: leverages and the variances of predictions. `root` has one
/// row per slot.
pub fn squared_lengths(columns: &dyn Columns, shift: &[f64], root: &Matrix) -> Result<Vec<f64>> {
    let layout = columns.layout();
    if layout.strips == 0 && layout.slots <= MAX_UNPACKED_SLOTS {
        return per_row(columns, |picks, block, out| {
            columns.fill(&picks, block)?;
            vectorised(
                #[inline(always)]
                || add_squared_products(layout, block, shift, root, out),
            );
            Ok(())
        });
    }
    if layout.strips == 0 {
        return per_row(columns, |picks, _, out| {
            out.copy_from_slice(&row_squares(&(columns.matrix(&picks, shift)? * root)));
            Ok(())
        });
    }
    // With coded columns a row has few entries. Their pairs are then less work than its coordinates,
    // if there are rows enough to repay the product of the root with itself.
    let entries = 1 + layout.dense.len() + layout.strips;
    let has_many_rows = 4 * columns.row_count() * entries > layout.slots.pow(2);
    let by_slot = root.transpose();
    let square = (has_many_rows && root.ncols() > 2 * entries).then(|| root * &by_slot);
    per_row(columns, |picks, block, out| {
        columns.fill(&picks, block)?;
        let mut sparse = SparseRow::default();
        for (row, length) in out.iter_mut().enumerate() {
            sparse.read(layout, block, shift, row);
            let quick = square.as_ref().and_then(|it| sparse.quadratic_form(it));
            *length = quick.unwrap_or_else(|| sum_of_squares(sparse.coordinates(&by_slot), None));
        }
        Ok(())
    })
}

/// For a block of dense columns, which it shifts in place.
#[inline(always)]
fn add_squared_products(
    layout: &Layout,
    block: &mut Block,
    shift: &[f64],
    root: &Matrix,
    out: &mut [f64],
) {
    block.take_off(&layout.dense, shift);
    let mut products = vec![0.0; out.len()];
    for factors in root.column_iter() {
        products.fill(factors[0]);
        for (index, &slot) in layout.dense.iter().enumerate() {
            // A whitener is triangular.
            if factors[slot] != 0.0 {
                add_scaled(&mut products, factors[slot], block.column(index));
            }
        }
        for (sum, product) in out.iter_mut().zip(&products) {
            *sum += product * product;
        }
    }
}

/// One shifted row of a design.
#[derive(Default)]
pub(super) struct SparseRow {
    /// As (slot, value).
    pub entries: Vec<(usize, f64)>,
    coordinates: Vec<f64>,
}

impl SparseRow {
    pub fn read(&mut self, layout: &Layout, block: &Block, shift: &[f64], row: usize) {
        self.entries.clear();
        self.entries.push((0, 1.0));
        for (index, &slot) in layout.dense.iter().enumerate() {
            let value = block.column(index)[row] - shift[slot];
            self.entries.push((slot, value));
        }
        self.entries.extend(block.coded_in(row));
    }

    /// `by_slot` has a column of coordinates for each slot.
    pub fn coordinates(&mut self, by_slot: &Matrix) -> &[f64] {
        self.coordinates.clear();
        self.coordinates.resize(by_slot.nrows(), 0.0);
        for &(slot, value) in &self.entries {
            add_scaled(&mut self.coordinates, value, column_of(by_slot, slot));
        }
        &self.coordinates
    }

    /// `None` where its terms cancel too far, as beside a baseline that has next to no weight.
    fn quadratic_form(&self, square: &Matrix) -> Option<f64> {
        let (mut form, mut terms) = (0.0, 0.0);
        for &(slot, value) in &self.entries {
            form += value * self.dot_column(square, slot);
            terms += value * value * square[(slot, slot)];
        }
        (terms <= MOST_CANCELLATION * form).then_some(form)
    }

    fn dot_column(&self, matrix: &Matrix, column: usize) -> f64 {
        self.entries
            .iter()
            .map(|&(slot, value)| matrix[(slot, column)] * value)
            .sum()
    }
}
