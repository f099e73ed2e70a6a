//! Minimises ½βᵀGβ − cᵀβ + l1 Σ|β| + ½ l2 Σβ² exactly, by keeping a Cholesky factor of the columns that are not zero.
//!
//! Coordinate descent crawls on strongly correlated columns. This takes a few steps per λ however correlated they are,
//! and each λ starts from the last one's columns.

use crate::context::checkpoint;
use crate::error::Result;
use crate::estimators::standardised::Standardised;
use crate::numeric::kernels::{add_scaled, dot, vectorised};
use crate::numeric::stats::argmin;
use std::borrow::Cow;

struct Active<'a> {
    column: usize,
    sign: f64,
    value: f64,
    products: Cow<'a, [f64]>,
}

pub struct ActiveSet<'a> {
    design: &'a Standardised,
    active: Vec<Active<'a>>,
    /// The rows of the lower factor of the active columns' products plus `l2`.
    factor: Vec<Vec<f64>>,
    l2: f64,
}

impl<'a> ActiveSet<'a> {
    pub fn new(design: &'a Standardised) -> Self {
        Self {
            design,
            active: Vec::new(),
            factor: Vec::new(),
            l2: 0.0,
        }
    }

    pub fn coefficients(&self) -> Vec<f64> {
        let mut coefficients = vec![0.0; self.design.width()];
        self.active
            .iter()
            .for_each(|own| coefficients[own.column] = own.value);
        coefficients
    }

    #[inline(always)]
    fn forward(&self, values: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut solved: Vec<f64> = Vec::with_capacity(self.factor.len() + 1);
        for (row, value) in self.factor.iter().zip(values) {
            solved.push((value - dot(row, &solved)) / row[solved.len()]);
        }
        solved
    }

    #[inline(always)]
    fn backward(&self, mut values: Vec<f64>) -> Vec<f64> {
        for (index, row) in self.factor.iter().enumerate().rev() {
            values[index] /= row[index];
            let value = values[index];
            add_scaled(&mut values[..index], -value, row);
        }
        values
    }

    /// Adds a column, or gives it back with the combination of the active ones that it equals.
    #[inline(always)]
    fn push(&mut self, entrant: Active<'a>) -> Option<(Active<'a>, Vec<f64>)> {
        let mut row = self.forward(self.active.iter().map(|own| entrant.products[own.column]));
        let own_square = entrant.products[entrant.column] + self.l2;
        let left = own_square - dot(&row, &row);
        if left <= 1e-13 * own_square {
            return Some((entrant, self.backward(row)));
        }
        row.push(left.sqrt());
        self.factor.push(row);
        self.active.push(entrant);
        None
    }

    /// Givens rotations close the gap in the factor.
    fn remove(&mut self, index: usize) {
        self.active.remove(index);
        self.factor.remove(index);
        for at in index..self.factor.len() {
            let (a, b) = (self.factor[at][at], self.factor[at][at + 1]);
            let (cos, sin) = (a / a.hypot(b), b / a.hypot(b));
            for row in &mut self.factor[at..] {
                (row[at], row[at + 1]) = (
                    cos * row[at] + sin * row[at + 1],
                    cos * row[at + 1] - sin * row[at],
                );
            }
            self.factor[at].pop();
        }
    }

    /// Moves xty `direction`, up to `limit` times it, stopping where a coefficient reaches zero and leaves.
    /// Gives the distance and the column that left.
    fn advance(&mut self, direction: &[f64], limit: f64) -> Option<(f64, usize)> {
        let reach = |(own, step): (&Active, &f64)| {
            if own.sign * step < 0.0 {
                (-own.value / step).max(0.0)
            } else {
                f64::INFINITY
            }
        };
        let distances: Vec<f64> = self.active.iter().zip(direction).map(reach).collect();
        let blocker = argmin(distances.iter().copied())
            .filter(|&index| distances[index] <= limit && distances[index].is_finite());
        let distance = blocker.map_or(limit, |index| distances[index]);
        if distance.is_finite() {
            self.active
                .iter_mut()
                .zip(direction)
                .for_each(|(own, step)| own.value += distance * step);
        }
        blocker.map(|index| {
            let column = self.active[index].column;
            self.remove(index);
            (distance, column)
        })
    }

    /// Whether the optimality conditions were met.
    pub fn solve(&mut self, l1: f64, l2: f64) -> Result<bool> {
        vectorised(
            #[inline(always)]
            || self.iterate(l1, l2),
        )
    }

    #[inline(always)]
    fn iterate(&mut self, l1: f64, l2: f64) -> Result<bool> {
        if l2 != self.l2 {
            self.l2 = l2;
            self.factor.clear();
            for own in std::mem::take(&mut self.active) {
                checkpoint()?;
                self.push(own);
            }
        }
        let xty = &self.design.xty;
        let rounding = 1e-13
            * xty
                .iter()
                .fold(0.0, |top: f64, product| top.max(product.abs()));
        // Columns that rounding keeps from entering, at this λ.
        let mut refused: Vec<usize> = Vec::new();
        for _ in 0..100 + 50 * xty.len() {
            checkpoint()?;
            let mut direction = self.backward(
                self.forward(
                    self.active
                        .iter()
                        .map(|own| xty[own.column] - l1 * own.sign),
                ),
            );
            direction
                .iter_mut()
                .zip(&self.active)
                .for_each(|(target, own)| *target -= own.value);
            if let Some((distance, column)) = self.advance(&direction, 1.0) {
                refused.extend((distance == 0.0).then_some(column));
                continue;
            }
            let mut pull = xty.clone();
            for own in &self.active {
                add_scaled(&mut pull, -own.value, &own.products);
            }
            self.active.iter().for_each(|own| pull[own.column] = 0.0);
            let worst_refused = refused
                .iter()
                .map(|&column| pull[column].abs())
                .fold(0.0, f64::max);
            refused.iter().for_each(|&column| pull[column] = 0.0);
            let strongest = argmin(pull.iter().map(|pull| -pull.abs()))
                .filter(|&column| pull[column].abs() > l1 * (1.0 + 1e-10) + rounding);
            let Some(column) = strongest else {
                return Ok(worst_refused <= l1 * (1.0 + 1e-5) + 1e3 * rounding);
            };
            let entrant = Active {
                column,
                sign: pull[column].signum(),
                value: 0.0,
                products: self.design.products(column),
            };
            // A dependent column can only replace another: trading them leaves the fit, and lowers the penalty.
            if let Some((entrant, combination)) = self.push(entrant) {
                let trade: Vec<f64> = combination
                    .iter()
                    .map(|part| -entrant.sign * part)
                    .collect();
                let swapped = self
                    .advance(&trade, f64::INFINITY)
                    .map(|(distance, _)| Active {
                        value: entrant.sign * distance,
                        ..entrant
                    });
                refused.extend(
                    swapped
                        .is_none_or(|entrant| self.push(entrant).is_some())
                        .then_some(column),
                );
            }
        }
        Ok(false)
    }
}
