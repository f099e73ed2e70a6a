//! The work on one level, on the way out and on the way back.
//!
//! When its turn comes, a level's panel holds a square S over the rows P. With G the covariance of
//! its effects, its pivot's inverse is K = (G⁻¹ + S)⁻¹ and its *shrinkage* is E = I − S K.
//! Eliminating it takes P K Pᵀ from the later panels. The way back is the recurrence of Takahashi,
//! Fagan and Chen (1973), which gives the inverse on the same pattern.

use super::pattern::{Panel, Pattern};
use super::pivot::Pivot;
use super::scatter::{multiply_column, subtract_column};
use super::small::{multiply, transpose};
use crate::numeric::kernels::{add_scaled, dot};
use crate::numeric::matrix::Matrix;

/// What the way back finds for one level. Matrices are by columns.
pub struct Level<'a> {
    pub effects: &'a [f64],
    /// Its block of the equations' inverse: the effects' conditional covariance over σ².
    pub covariance: &'a [f64],
    /// Its part of ZᵀV⁻¹(y − Xβ).
    pub score: &'a [f64],
    /// Its block of ZᵀV⁻¹Z, less what the fixed columns take: the variance of the score over σ².
    pub information: &'a [f64],
    /// E S: what the information would be if all later effects were known.
    pub own_information: &'a [f64],
}

/// Room for the work on one level of a grouping with `k` effects.
pub struct Workspace<'a> {
    pattern: &'a Pattern,
    k: usize,
    pivot: Pivot,
    /// S.
    square: Vec<f64>,
    /// P.
    below: Vec<f64>,
    /// P H on the way out, and the later panels' inverse times P on the way back.
    product: Vec<f64>,
    /// K and E.
    pivot_inverse: Vec<f64>,
    shrinkage: Vec<f64>,
    /// Pᵀ times `product`: what the uncertainty of later effects adds.
    inherited: Vec<f64>,
    spare: Vec<f64>,
    positions: Vec<u32>,
    effects: Vec<f64>,
    covariance: Vec<f64>,
    score: Vec<f64>,
    information: Vec<f64>,
    own_information: Vec<f64>,
}

impl<'a> Workspace<'a> {
    pub fn new(pattern: &'a Pattern, covariance: &Matrix) -> Self {
        let k = covariance.nrows();
        let square = || vec![0.0; k * k];
        Self {
            pattern,
            k,
            pivot: Pivot::new(covariance),
            square: square(),
            below: Vec::new(),
            product: Vec::new(),
            pivot_inverse: square(),
            shrinkage: square(),
            inherited: square(),
            spare: square(),
            positions: Vec::new(),
            effects: vec![0.0; k],
            covariance: square(),
            score: vec![0.0; k],
            information: square(),
            own_information: square(),
        }
    }

    #[inline(always)]
    pub fn read(&mut self, panel: &Panel, values: &[f64]) {
        let k = self.k;
        self.below.clear();
        for a in 0..k {
            let column = &values[panel.offset + a * panel.height()..][..panel.height()];
            for (b, &value) in column[..k].iter().enumerate().skip(a) {
                self.square[a * k + b] = value;
                self.square[b * k + a] = value;
            }
            self.below.extend_from_slice(&column[k..]);
        }
        self.product.clear();
        self.product.resize(self.below.len(), 0.0);
        self.pivot.factorise(&self.square);
    }

    /// Updates the later panels, and gives log |I + S G|.
    #[inline(always)]
    pub fn eliminate(&mut self, panel: &Panel, values: &mut [f64]) -> f64 {
        self.read(panel, values);
        let rows = self.pattern.below(panel);
        multiply(self.k, &self.below, &self.pivot.half, &mut self.product);
        self.below.clear();
        for (column, entry) in self.product.chunks(rows.len()).zip(&self.pivot.diagonal) {
            self.below.extend(column.iter().map(|value| value / entry));
        }
        for j in 0..rows.len() {
            let places = self.pattern.places(&rows[j..], &mut self.positions);
            subtract_column(&places, j, rows.len(), &self.below, &self.product, values);
        }
        self.pivot.log_determinant()
    }

    /// Finds the level's score and effects, and puts the effects in the residual.
    #[inline(always)]
    pub fn substitute(&mut self, panel: &Panel, residual: &mut [f64]) {
        let k = self.k;
        let rows = self.pattern.below(panel);
        self.pivot
            .expand(&self.square, &mut self.pivot_inverse, &mut self.shrinkage);
        self.score.fill(0.0);
        self.effects.fill(0.0);
        for (a, column) in self.below.chunks(rows.len()).enumerate() {
            let entries = column.iter().zip(rows);
            let sum: f64 = entries.map(|(p, &row)| p * residual[row as usize]).sum();
            add_scaled(&mut self.score, sum, &self.shrinkage[a * k..]);
            add_scaled(&mut self.effects, sum, &self.pivot_inverse[a * k..]);
        }
        add_scaled(&mut residual[panel.columns()], -1.0, &self.effects);
    }

    /// Finds `inherited` from the later panels, which hold the inverse by now. Half of `product`
    /// is enough for that, and is all that is found unless `WHOLE`.
    #[inline(always)]
    pub fn inherit<const WHOLE: bool>(&mut self, panel: &Panel, values: &[f64]) {
        let k = self.k;
        let rows = self.pattern.below(panel);
        let m = rows.len();
        for j in 0..m {
            let places = self.pattern.places(&rows[j..], &mut self.positions);
            multiply_column::<WHOLE>(&places, j, m, &self.below, values, &mut self.product);
        }
        let share = if WHOLE { 0.5 } else { 1.0 };
        self.inherited.fill(0.0);
        for a in 0..k {
            for b in 0..k {
                let half = share * dot(&self.below[a * m..][..m], &self.product[b * m..]);
                self.inherited[a * k + b] += half;
                self.inherited[b * k + a] += half;
            }
        }
    }

    /// Finds the level's information and covariance.
    #[inline(always)]
    pub fn assess(&mut self) {
        let k = self.k;
        multiply(k, &self.shrinkage, &self.square, &mut self.own_information);
        multiply(k, &self.shrinkage, &self.inherited, &mut self.spare);
        transpose(k, &mut self.spare);
        multiply(k, &self.shrinkage, &self.spare, &mut self.information);
        for (lost, own) in self.information.iter_mut().zip(&self.own_information) {
            *lost = own - *lost;
        }
        multiply(k, &self.pivot_inverse, &self.inherited, &mut self.spare);
        multiply(k, &self.spare, &self.pivot_inverse, &mut self.covariance);
        add_scaled(&mut self.covariance, 1.0, &self.pivot_inverse);
    }

    /// Replaces the panel by its entries of the inverse.
    #[inline(always)]
    pub fn write_inverse(&mut self, panel: &Panel, values: &mut [f64]) {
        let (k, m) = (self.k, panel.height() - self.k);
        multiply(k, &self.product, &self.pivot_inverse, &mut self.below);
        for a in 0..k {
            let column = &mut values[panel.offset + a * panel.height()..][..panel.height()];
            column[..k].copy_from_slice(&self.covariance[a * k..][..k]);
            for (entry, value) in column[k..].iter_mut().zip(&self.below[a * m..]) {
                *entry = -value;
            }
        }
    }

    pub fn level(&self) -> Level<'_> {
        Level {
            effects: &self.effects,
            covariance: &self.covariance,
            score: &self.score,
            information: &self.information,
            own_information: &self.own_information,
        }
    }
}
