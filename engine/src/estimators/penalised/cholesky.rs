//! A Cholesky factor L that columns can join and leave.

use crate::numeric::kernels::{add_scaled, dot};
use crate::numeric::solve::Dependent;

/// A squared pivot this small beside the diagonal is rounding: the column depends on the others.
const DEPENDENT_PIVOT: f64 = 1e-13;

#[derive(Default)]
pub struct Cholesky {
    /// Each ends at the diagonal.
    rows: Vec<Vec<f64>>,
}

impl Cholesky {
    pub fn size(&self) -> usize {
        self.rows.len()
    }

    /// Solves L Lᵀ x = `values`.
    #[inline(always)]
    pub fn solve(&self, values: impl Iterator<Item = f64>) -> Vec<f64> {
        self.backward(self.forward(values))
    }

    #[inline(always)]
    fn forward(&self, values: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut solved: Vec<f64> = Vec::with_capacity(self.rows.len() + 1);
        for (row, value) in self.rows.iter().zip(values) {
            solved.push((value - dot(row, &solved)) / row[solved.len()]);
        }
        solved
    }

    #[inline(always)]
    fn backward(&self, mut values: Vec<f64>) -> Vec<f64> {
        for (index, row) in self.rows.iter().enumerate().rev() {
            values[index] /= row[index];
            let value = values[index];
            add_scaled(&mut values[..index], -value, row);
        }
        values
    }

    /// Adds a last column, given its products with the others and last with itself, which `ridge` is
    /// added to.
    #[inline(always)]
    pub fn push(&mut self, products: &[f64], ridge: f64) -> Result<(), Dependent> {
        let diagonal = products[self.rows.len()] + ridge;
        let mut row = self.forward(products.iter().copied());
        let squared_pivot = diagonal - dot(&row, &row);
        if squared_pivot <= DEPENDENT_PIVOT * diagonal {
            return Err(Dependent(self.backward(row)));
        }
        row.push(squared_pivot.sqrt());
        self.rows.push(row);
        Ok(())
    }

    /// Givens rotations close the gap.
    pub fn remove(&mut self, index: usize) {
        self.rows.remove(index);
        for at in index..self.rows.len() {
            let diagonal = self.rows[at][at];
            let excess = self.rows[at][at + 1];
            let length = diagonal.hypot(excess);
            let cos = diagonal / length;
            let sin = excess / length;
            for row in &mut self.rows[at..] {
                let left = row[at];
                let right = row[at + 1];
                row[at] = cos * left + sin * right;
                row[at + 1] = cos * right - sin * left;
            }
            self.rows[at].pop();
        }
    }
}
