//! Whether some more columns would improve a fit, found without fitting it again: the added-variable
//! test, which in a generalised linear model is the score test.

use super::clusters::Clusters;
use super::panel::demean;
use super::residuals::Residuals;
use crate::context::require_memory;
use crate::error::Result;
use crate::numeric::Matrix;
use crate::numeric::columns::{Block, Columns, Picks, blocks, in_parallel, stretches};
use crate::numeric::distributions::{chi_square_tail, f_tail};
use crate::numeric::kernels::{dot, vectorised};
use crate::numeric::linear::Linear;
use crate::numeric::normality::Test;
use crate::numeric::solve::Whitener;
use nalgebra::DVector;
use std::ops::Range;

/// Columns add nothing in a direction where less than this share of their squares is left. It is
/// found by subtraction, which costs half the digits.
const SPANNED: f64 = 1e-7;
/// A row with a leverage this near 1 has only rounding for a residual.
const FITTED_EXACTLY: f64 = 1e-8;
/// The share of the squared residuals that is taken to remain when the columns leave only rounding.
const LEAST_LEFT: f64 = 1e-14;
/// Keeps the correction finite for a cluster that alone decides the added columns.
const MOST_CLUSTER_LEVERAGE: f64 = 0.9;

/// Some columns that might be added.
pub trait Candidate: Sync {
    fn width(&self) -> usize;

    /// Writes the columns for these rows, end to end.
    fn write(&self, rows: Range<usize>, out: &mut [f64]);
}

/// A candidate's columns, with the model's absorbed effects taken out.
struct Demeaned(Vec<Vec<f64>>);

impl Demeaned {
    /// `None` for a model with no such effects.
    fn of(candidate: &impl Candidate, model: &Residuals) -> Result<Option<Self>> {
        if model.sample().absorbed.is_empty() {
            return Ok(None);
        }
        let numbers = model.rows() * candidate.width();
        require_memory(2.0 * numbers as f64, "the test of linearity")?;
        let mut raw = vec![0.0; numbers];
        candidate.write(0..model.rows(), &mut raw);
        let mut columns: Vec<Vec<f64>> = raw.chunks(model.rows()).map(<[f64]>::to_vec).collect();
        demean(model, &mut columns)?;
        Ok(Some(Self(columns)))
    }
}

impl Candidate for Demeaned {
    fn width(&self) -> usize {
        self.0.len()
    }

    fn write(&self, rows: Range<usize>, out: &mut [f64]) {
        for (out, column) in out.chunks_mut(rows.len()).zip(&self.0) {
            out.copy_from_slice(&column[rows.clone()]);
        }
    }
}

/// What is new in a candidate, as orthonormal columns under the working weights.
pub struct Addition {
    /// Makes them from the candidate's columns.
    mixture: Matrix,
    /// The coefficients of what is then to be taken off along the model's own columns.
    overlap: Matrix,
    /// The residuals' coordinates along them.
    coordinates: DVector<f64>,
}

/// A candidate's weighted products with the design, itself and the residuals.
#[derive(Clone)]
struct Products {
    design: Matrix,
    own: Matrix,
    residuals: DVector<f64>,
}

pub fn additions(model: &Residuals, candidates: &[impl Candidate]) -> Result<Vec<Addition>> {
    let mut additions = Vec::new();
    for candidate in candidates {
        let Some(demeaned) = Demeaned::of(candidate, model)? else {
            return additions_to_design(model, candidates);
        };
        additions.extend(additions_to_design(model, &[demeaned])?);
    }
    Ok(additions)
}

/// One pass over the design serves all the candidates.
fn additions_to_design(model: &Residuals, candidates: &[impl Candidate]) -> Result<Vec<Addition>> {
    let design = model.design()?;
    let width: usize = candidates.iter().map(Candidate::width).sum();
    let stretches = stretches(model.rows(), width * design.layout().slots)?;
    let mut parts = in_parallel(&stretches, |rows| {
        products_over(model, &*design, candidates, rows.clone())
    })?;
    let mut totals = parts.remove(0);
    for part in parts {
        for (total, products) in totals.iter_mut().zip(part) {
            total.design += products.design;
            total.own += products.own;
            total.residuals += products.residuals;
        }
    }
    let whitener = &model.bread().whitener;
    let addition = |products| Addition::new(products, whitener);
    Ok(totals.iter().map(addition).collect())
}

fn products_over(
    model: &Residuals,
    design: &dyn Columns,
    candidates: &[impl Candidate],
    rows: Range<usize>,
) -> Result<Vec<Products>> {
    let layout = design.layout();
    let shift = &model.bread().linear.shift;
    let empty = |width: usize| Products {
        design: Matrix::zeros(layout.slots, width),
        own: Matrix::zeros(width, width),
        residuals: DVector::zeros(width),
    };
    let widths = candidates.iter().map(Candidate::width);
    let mut totals: Vec<Products> = widths.map(empty).collect();
    let mut block = Block::default();
    let mut columns = Vec::new();
    for range in blocks(rows, layout.block_rows()) {
        design.fill(&Picks::Range(range.clone()), &mut block)?;
        for (column, &slot) in block.dense.chunks_mut(range.len()).zip(&layout.dense) {
            column.iter_mut().for_each(|value| *value -= shift[slot]);
        }
        let weights: Vec<f64> = range.clone().map(|row| model.weight(row)).collect();
        let scores: Vec<f64> = range.clone().map(|row| model.score(row)).collect();
        for (candidate, total) in candidates.iter().zip(&mut totals) {
            columns.resize(range.len() * candidate.width(), 0.0);
            candidate.write(range.clone(), &mut columns);
            vectorised(
                #[inline(always)]
                || total.add(&columns, &block, &layout.dense, &weights, &scores),
            );
        }
    }
    // A coded slot has no entry in most rows, so its shift is taken off here, once for all.
    for slot in (1..layout.slots).filter(|slot| !layout.dense.contains(slot)) {
        for total in &mut totals {
            let shifted = total.design.row(slot) - total.design.row(0) * shift[slot];
            total.design.set_row(slot, &shifted);
        }
    }
    Ok(totals)
}

impl Products {
    #[inline(always)]
    fn add(
        &mut self,
        columns: &[f64],
        block: &Block,
        dense: &[usize],
        weights: &[f64],
        scores: &[f64],
    ) {
        for (index, column) in columns.chunks(block.rows).enumerate() {
            let weighted: Vec<f64> = column.iter().zip(weights).map(|(z, w)| z * w).collect();
            self.residuals[index] += dot(column, scores);
            self.design[(0, index)] += dot(column, weights);
            for (position, &slot) in dense.iter().enumerate() {
                self.design[(slot, index)] += dot(&weighted, block.column(position));
            }
            for (row, slot, value) in block.coded() {
                self.design[(slot, index)] += weighted[row] * value;
            }
            for (other, values) in columns.chunks(block.rows).enumerate() {
                self.own[(other, index)] += dot(&weighted, values);
            }
        }
    }
}

impl Addition {
    fn new(products: &Products, whitener: &Whitener) -> Self {
        let spanned = whitener.whiten_columns(&products.design);
        let to_unit = |square: f64| if square > 0.0 { square.powf(-0.5) } else { 0.0 };
        let to_unit = Matrix::from_diagonal(&products.own.diagonal().map(to_unit));
        let left = &to_unit * (&products.own - spanned.tr_mul(&spanned)) * &to_unit;
        let eigen = left
            .map(|x| if x.is_finite() { x } else { 0.0 })
            .symmetric_eigen();
        let is_new = |index: &usize| eigen.eigenvalues[*index] > SPANNED;
        let new: Vec<usize> = (0..left.nrows()).filter(is_new).collect();
        let lengths = eigen.eigenvalues.select_rows(&new).map(|x| x.powf(-0.5));
        let directions = eigen.eigenvectors.select_columns(&new);
        let mixture = to_unit * directions * Matrix::from_diagonal(&lengths);
        Self {
            overlap: whitener.combinations(&spanned) * &mixture,
            coordinates: mixture.tr_mul(&products.residuals),
            mixture,
        }
    }

    pub fn df(&self) -> f64 {
        self.coordinates.len() as f64
    }

    /// The fall in the sum of squared residuals.
    pub fn gain(&self) -> f64 {
        self.coordinates.norm_squared()
    }

    /// Under the model's own variance.
    pub fn classic_test(&self, model: &Residuals) -> Test {
        let df_left = model.df() - self.df();
        let left = (model.rss - self.gain()).max(LEAST_LEFT * model.rss);
        if model.has_known_dispersion() {
            let p = chi_square_tail(self.gain(), self.df());
            let statistic = self.gain() / self.df();
            return Test { statistic, p };
        }
        let statistic = self.gain() / self.df() / (left / df_left);
        let p = f_tail(statistic, self.df(), df_left);
        Test { statistic, p }
    }

    /// Under HC2 or clustered errors. As in Tipton and Pustejovsky (2015), it has few degrees of
    /// freedom where a few rows or clusters carry the new columns.
    pub fn robust_test(
        &self,
        model: &Residuals,
        candidate: &impl Candidate,
        clusters: Option<&Clusters>,
    ) -> Result<Test> {
        let meat = self.meat(model, &self.columns(model, candidate)?, clusters);
        let df = self.df();
        let effective = (df * (df + 1.0) / (2.0 * meat.concentration)).min(model.df() - df);
        let df_left = effective - df + 1.0;
        let Some(factor) = meat.matrix.cholesky().filter(|_| df_left >= 1.0) else {
            return Ok(Test::UNAVAILABLE);
        };
        let wald = self.coordinates.dot(&factor.solve(&self.coordinates));
        let statistic = wald * df_left / (effective * df);
        let p = f_tail(statistic, df, df_left);
        Ok(Test { statistic, p })
    }

    /// The new columns, before weighting.
    fn columns(&self, model: &Residuals, candidate: &impl Candidate) -> Result<Matrix> {
        let design = model.design()?;
        let mut raw = Matrix::zeros(model.rows(), candidate.width());
        match Demeaned::of(candidate, model)? {
            Some(demeaned) => demeaned.write(0..model.rows(), raw.as_mut_slice()),
            None => candidate.write(0..model.rows(), raw.as_mut_slice()),
        }
        let mut columns = raw * &self.mixture;
        for (mut column, overlap) in columns.column_iter_mut().zip(self.overlap.column_iter()) {
            let spanned = Linear {
                weights: overlap.iter().copied().collect(),
                shift: model.bread().linear.shift.clone(),
            };
            column -= DVector::from_vec(spanned.apply(&*design)?);
        }
        Ok(columns)
    }

    fn meat(&self, model: &Residuals, columns: &Matrix, clusters: Option<&Clusters>) -> Meat {
        let df = columns.ncols();
        let mut meat = Meat {
            matrix: Matrix::identity(df, df) * (LEAST_LEFT * model.dispersion()),
            concentration: 0.0,
        };
        let cluster_count = clusters.map_or(0, |clusters| clusters.count);
        let mut cluster_scores = Matrix::zeros(df, cluster_count);
        let mut cluster_leverages = vec![0.0; cluster_count];
        let mut new = DVector::zeros(df);
        for (row, &count) in model.counts.iter().enumerate() {
            new.tr_copy_from(&columns.row(row));
            new *= model.root_weights[row];
            let leverage = new.norm_squared();
            let freedom = 1.0 - model.leverages[row] - leverage;
            let residual = if freedom > FITTED_EXACTLY {
                (model.working_residual(row) - new.dot(&self.coordinates)) / freedom.sqrt()
            } else {
                0.0
            };
            if let Some(clusters) = clusters {
                let cluster = clusters.of_row[row];
                let mut score = cluster_scores.column_mut(cluster);
                score.axpy(count * residual, &new, 1.0);
                cluster_leverages[cluster] += count * leverage;
            } else {
                meat.matrix.ger(count * residual.powi(2), &new, &new, 1.0);
                meat.concentration += count * leverage.powi(2);
            }
        }
        for (score, leverage) in cluster_scores.column_iter().zip(cluster_leverages) {
            let freedom = 1.0 - leverage.min(MOST_CLUSTER_LEVERAGE);
            meat.matrix.ger(freedom.recip(), &score, &score, 1.0);
            meat.concentration += leverage.powi(2);
        }
        meat
    }
}

/// The robust covariance of an addition's coordinates.
struct Meat {
    matrix: Matrix,
    /// The sum of the squared leverages that the new columns give the rows, or the clusters.
    concentration: f64,
}
