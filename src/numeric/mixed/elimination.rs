//! The blocked LDLᵀ factor of the mixed model's equations, and the entries of its inverse.
//!
//! When its turn comes, a level's panel holds a square S over the rows P. With G the covariance of
//! its effects, its *shrinkage* is E = (I + S G)⁻¹ and its pivot's inverse is K = G E, so G is never
//! inverted and may be singular. Eliminating it takes P K Pᵀ from the later panels. The way back is
//! the recurrence of Takahashi, Fagan and Chen (1973), which gives the inverse on the same pattern.

use super::pattern::{Panel, Pattern};
use super::scatter::{multiply_column, subtract_column};
use super::small::{invert, multiply, transpose};
use crate::context::Context;
use crate::error::Result;
use crate::numeric::kernels::{add_scaled, dot, vectorised};
use crate::numeric::matrix::Matrix;

/// The equations with all the random effects eliminated.
pub struct Factor<'a> {
    pattern: &'a Pattern,
    covariances: Vec<Matrix>,
    values: Vec<f64>,
    /// For each grouping, E of one level after another.
    shrinkages: Vec<Vec<f64>>,
    /// log |I + ZᵀWZ G|; not finite if rounding has spoilt the factor.
    pub log_determinant: f64,
}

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

impl<'a> Factor<'a> {
    /// `covariances` has G for each grouping.
    pub fn new(
        pattern: &'a Pattern,
        cross_products: &[f64],
        covariances: Vec<Matrix>,
        context: &Context,
    ) -> Result<Self> {
        let mut values = cross_products.to_vec();
        let mut shrinkages = Vec::new();
        let mut log_determinant = 0.0;
        for (grouping, covariance) in covariances.iter().enumerate() {
            let panels = pattern.levels(grouping);
            let mut work = Workspace::new(pattern, covariance);
            let mut stored = vec![0.0; panels.len() * covariance.len()];
            for (panel, shrinkage) in panels.iter().zip(stored.chunks_mut(covariance.len())) {
                context.checkpoint()?;
                log_determinant += vectorised(
                    #[inline(always)]
                    || work.eliminate(panel, shrinkage, &mut values).ln(),
                );
            }
            shrinkages.push(stored);
        }
        Ok(Self {
            pattern,
            covariances,
            values,
            shrinkages,
            log_determinant,
        })
    }

    /// [X y]ᵀV⁻¹[X y].
    pub fn remainder(&self) -> Matrix {
        let Panel { width, offset, .. } = *self.pattern.trailing();
        let mut remainder = Matrix::from_column_slice(width, width, &self.values[offset..]);
        remainder.fill_upper_triangle_with_lower_triangle();
        remainder
    }

    /// Visits each level with its grouping and its number, from the last. `fixed_covariance` is
    /// that of `fixed` over σ², or zero to treat them as known.
    pub fn solve(
        mut self,
        fixed: &[f64],
        fixed_covariance: &Matrix,
        context: &Context,
        mut visit: impl FnMut(usize, usize, Level),
    ) -> Result<()> {
        let Panel { width, offset, .. } = *self.pattern.trailing();
        let corner = fixed_covariance.clone().resize(width, width, 0.0);
        self.values[offset..].copy_from_slice(corner.as_slice());
        // The residual as a combination of [Z X y].
        let mut residual = vec![0.0; self.pattern.effects()];
        residual.extend(fixed.iter().map(|estimate| -estimate).chain([1.0]));

        for (grouping, covariance) in self.covariances.iter().enumerate().rev() {
            let mut work = Workspace::new(self.pattern, covariance);
            let shrinkages = self.shrinkages[grouping].chunks(covariance.len());
            let panels = self.pattern.levels(grouping).iter().zip(shrinkages);
            for (level, (panel, shrinkage)) in panels.enumerate().rev() {
                context.checkpoint()?;
                vectorised(
                    #[inline(always)]
                    || {
                        work.read(panel, &self.values);
                        multiply(work.k, work.prior, shrinkage, &mut work.pivot_inverse);
                        work.substitute(panel, shrinkage, &mut residual);
                        work.invert_panel(panel, shrinkage, &mut self.values);
                    },
                );
                visit(grouping, level, work.level());
            }
        }
        Ok(())
    }
}

/// Room for the work on one level of a grouping with `k` effects.
struct Workspace<'a> {
    pattern: &'a Pattern,
    k: usize,
    /// G.
    prior: &'a [f64],
    /// S.
    square: Vec<f64>,
    /// P.
    below: Vec<f64>,
    /// P K on the way out, and the later panels' inverse times P on the way back.
    product: Vec<f64>,
    /// K.
    pivot_inverse: Vec<f64>,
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
    fn new(pattern: &'a Pattern, prior: &'a Matrix) -> Self {
        let k = prior.nrows();
        let square = || vec![0.0; k * k];
        Self {
            pattern,
            k,
            prior: prior.as_slice(),
            square: square(),
            below: Vec::new(),
            product: Vec::new(),
            pivot_inverse: square(),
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
    fn read(&mut self, panel: &Panel, values: &[f64]) {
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
    }

    /// Updates the later panels, writes E, and gives |I + S G|.
    #[inline(always)]
    fn eliminate(&mut self, panel: &Panel, shrinkage: &mut [f64], values: &mut [f64]) -> f64 {
        let k = self.k;
        self.read(panel, values);
        multiply(k, &self.square, self.prior, &mut self.spare);
        (0..k).for_each(|a| self.spare[a * k + a] += 1.0);
        let determinant = invert(k, &mut self.spare, shrinkage);
        multiply(k, self.prior, shrinkage, &mut self.pivot_inverse);
        multiply(k, &self.below, &self.pivot_inverse, &mut self.product);

        let rows = self.pattern.below(panel);
        for j in 0..rows.len() {
            let places = self.pattern.places(&rows[j..], &mut self.positions);
            subtract_column(&places, j, rows.len(), &self.below, &self.product, values);
        }
        determinant
    }

    /// Finds the level's score and effects, and puts the effects in the residual.
    #[inline(always)]
    fn substitute(&mut self, panel: &Panel, shrinkage: &[f64], residual: &mut [f64]) {
        let k = self.k;
        let rows = self.pattern.below(panel);
        self.score.fill(0.0);
        self.effects.fill(0.0);
        for (a, column) in self.below.chunks(rows.len()).enumerate() {
            let entries = column.iter().zip(rows);
            let sum: f64 = entries.map(|(p, &row)| p * residual[row as usize]).sum();
            add_scaled(&mut self.score, sum, &shrinkage[a * k..]);
            add_scaled(&mut self.effects, sum, &self.pivot_inverse[a * k..]);
        }
        add_scaled(&mut residual[panel.columns()], -1.0, &self.effects);
    }

    /// Replaces the panel by its entries of the inverse, which the later panels already hold.
    #[inline(always)]
    fn invert_panel(&mut self, panel: &Panel, shrinkage: &[f64], values: &mut [f64]) {
        let k = self.k;
        let rows = self.pattern.below(panel);
        let m = rows.len();
        for j in 0..m {
            let places = self.pattern.places(&rows[j..], &mut self.positions);
            multiply_column(&places, j, m, &self.below, values, &mut self.product);
        }
        for (a, left) in self.below.chunks(m).enumerate() {
            for (b, right) in self.product.chunks(m).enumerate() {
                self.inherited[b * k + a] = dot(left, right);
            }
        }

        multiply(k, shrinkage, &self.square, &mut self.own_information);
        multiply(k, shrinkage, &self.inherited, &mut self.spare);
        transpose(k, &mut self.spare);
        multiply(k, shrinkage, &self.spare, &mut self.information);
        for (lost, own) in self.information.iter_mut().zip(&self.own_information) {
            *lost = own - *lost;
        }
        multiply(k, &self.pivot_inverse, &self.inherited, &mut self.spare);
        multiply(k, &self.spare, &self.pivot_inverse, &mut self.covariance);
        add_scaled(&mut self.covariance, 1.0, &self.pivot_inverse);

        multiply(k, &self.product, &self.pivot_inverse, &mut self.below);
        for a in 0..k {
            let column = &mut values[panel.offset + a * panel.height()..][..panel.height()];
            column[..k].copy_from_slice(&self.covariance[a * k..][..k]);
            for (entry, value) in column[k..].iter_mut().zip(&self.below[a * m..]) {
                *entry = -value;
            }
        }
    }

    fn level(&self) -> Level<'_> {
        Level {
            effects: &self.effects,
            covariance: &self.covariance,
            score: &self.score,
            information: &self.information,
            own_information: &self.own_information,
        }
    }
}
