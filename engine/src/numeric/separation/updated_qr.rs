//! Least squares on columns that come and go, by Givens's rotations of a full QR factorisation.
//!
//! With all of Q at hand, the residual is orthogonal to the columns to within its own rounding,
//! however much shorter it is than the target.

use crate::numeric::kernels::{add_scaled, dot};

pub struct UpdatedQr {
    /// The columns of the square Q.
    q: Vec<Vec<f64>>,
    /// The columns of R, each cut at the diagonal.
    r: Vec<Vec<f64>>,
    /// Qᵀ · target.
    rotated_target: Vec<f64>,
}

impl UpdatedQr {
    /// With no columns yet.
    pub fn new(target: Vec<f64>) -> Self {
        let mut q = vec![vec![0.0; target.len()]; target.len()];
        for (index, axis) in q.iter_mut().enumerate() {
            axis[index] = 1.0;
        }
        Self {
            q,
            r: Vec::new(),
            rotated_target: target,
        }
    }

    /// Adds a last column, which must be independent of the others.
    pub fn push(&mut self, column: &[f64]) {
        let position = self.r.len();
        let rotated = self.q.iter().map(|axis| dot(axis, column)).collect();
        self.r.push(rotated);
        while self.r[position].len() > position + 1 {
            self.eliminate_last_entry(position);
        }
    }

    pub fn remove(&mut self, position: usize) {
        self.r.remove(position);
        for later in position..self.r.len() {
            self.eliminate_last_entry(later);
        }
    }

    /// Rotates the last entry of a column of R into the one above it.
    fn eliminate_last_entry(&mut self, position: usize) {
        let column = &mut self.r[position];
        let below = column.pop().expect("the column passes the diagonal");
        if below == 0.0 {
            return;
        }
        let upper = column.len() - 1;
        let length = libm::hypot(column[upper], below);
        let rotation = Rotation {
            cos: column[upper] / length,
            sin: below / length,
        };
        column[upper] = length;
        for later in &mut self.r[position + 1..] {
            rotation.apply_at(later, upper);
        }
        rotation.apply_at(&mut self.rotated_target, upper);
        let (before, after) = self.q.split_at_mut(upper + 1);
        for (a, b) in before[upper].iter_mut().zip(&mut after[0]) {
            rotation.apply(a, b);
        }
    }

    /// The least-squares coefficients of the target.
    pub fn coefficients(&self) -> Vec<f64> {
        self.back_substitute(self.rotated_target[..self.r.len()].to_vec())
    }

    /// The least-squares coefficients of another vector.
    pub fn coefficients_of(&self, vector: &[f64]) -> Vec<f64> {
        let axes = &self.q[..self.r.len()];
        self.back_substitute(axes.iter().map(|axis| dot(axis, vector)).collect())
    }

    /// The target less its fit.
    pub fn residual(&self) -> Vec<f64> {
        let mut residual = vec![0.0; self.q.len()];
        for (axis, &coordinate) in self.q.iter().zip(&self.rotated_target).skip(self.r.len()) {
            add_scaled(&mut residual, coordinate, axis);
        }
        residual
    }

    fn back_substitute(&self, mut values: Vec<f64>) -> Vec<f64> {
        for (position, column) in self.r.iter().enumerate().rev() {
            let value = values[position] / column[position];
            values[position] = value;
            add_scaled(&mut values[..position], -value, column);
        }
        values
    }
}

struct Rotation {
    cos: f64,
    sin: f64,
}

impl Rotation {
    #[inline]
    fn apply(&self, a: &mut f64, b: &mut f64) {
        let rotated_a = self.cos * *a + self.sin * *b;
        *b = self.cos * *b - self.sin * *a;
        *a = rotated_a;
    }

    /// To the entry at `upper` and the next.
    fn apply_at(&self, values: &mut [f64], upper: usize) {
        let (before, after) = values.split_at_mut(upper + 1);
        self.apply(&mut before[upper], &mut after[0]);
    }
}
