//! What is found for each random term, back in the units of its own columns.

use super::criterion::Criterion;
use super::optimiser::Optimum;
use super::problem::RandomColumns;
use super::random_design::Block;
use crate::error::Result;
use crate::numeric::matrix::Matrix;

/// In a singular covariance, a correlation this near to ±1 is perfect.
const PERFECT: f64 = 1e-10;

/// How a covariance is singular. The numbers are those of the term's effects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Boundary {
    ZeroVariance(usize),
    PerfectCorrelation(usize, usize),
    /// One effect is a combination of several others.
    Singular,
}

#[derive(Clone, Debug)]
pub struct TermEstimate {
    /// In the response's units.
    pub covariance: Matrix,
    /// The conditional modes: a row for each level, and a column for each effect.
    pub effects: Matrix,
    /// Their variances given the data and the fixed effects.
    pub conditional_variances: Matrix,
    pub boundaries: Vec<Boundary>,
    /// False if other values of the covariance fit just as well.
    pub is_identified: bool,
}

pub fn term_estimates(
    terms: &[RandomColumns],
    criterion: &Criterion,
    optimum: &Optimum,
) -> Result<Vec<TermEstimate>> {
    let variance = optimum.point.fixed.rss / criterion.df;
    let blocks = &criterion.design.blocks;
    let mut estimates: Vec<TermEstimate> = terms.iter().map(TermEstimate::zero).collect();
    let mut independent_effects = vec![0; terms.len()];
    for (index, (block, chart)) in blocks.iter().zip(&optimum.charts).enumerate() {
        let estimate = &mut estimates[block.term];
        let relative = &block.basis * chart.unscaled(&chart.origin()) * block.basis.transpose();
        estimate.set_covariance(block, &(relative * variance), chart.rank());
        estimate.is_identified &= !optimum.curvature.is_flat_in(index);
        independent_effects[block.term] += block.columns.len();
    }
    for (estimate, independent) in estimates.iter_mut().zip(independent_effects) {
        estimate.is_identified &= independent == estimate.covariance.nrows();
    }
    criterion.predict(&optimum.point, |grouping, number, level| {
        let k = level.effects.len();
        for block in blocks.iter().filter(|block| block.grouping == grouping) {
            let estimate = &mut estimates[block.term];
            for (effect, basis) in block.effects.clone().zip(block.basis.row_iter()) {
                let weights = || block.columns.clone().zip(basis.iter());
                for (a, left) in weights() {
                    estimate.effects[(number, effect)] += left * level.effects[a];
                    let row: f64 = weights()
                        .map(|(b, w)| w * level.covariance[a * k + b])
                        .sum();
                    estimate.conditional_variances[(number, effect)] += variance * left * row;
                }
            }
        }
    })?;
    Ok(estimates)
}

impl TermEstimate {
    fn zero(term: &RandomColumns) -> Self {
        let k = term.columns.len();
        Self {
            covariance: Matrix::zeros(k, k),
            effects: Matrix::zeros(term.levels, k),
            conditional_variances: Matrix::zeros(term.levels, k),
            boundaries: Vec::new(),
            is_identified: true,
        }
    }

    fn set_covariance(&mut self, block: &Block, covariance: &Matrix, rank: usize) {
        let corner = (block.effects.start, block.effects.start);
        let mut part = self.covariance.view_mut(corner, covariance.shape());
        part.copy_from(covariance);
        part.fill_upper_triangle_with_lower_triangle();
        if rank == block.columns.len() {
            return;
        }
        let known = self.boundaries.len();
        let deviation = |a: usize| self.covariance[(a, a)].max(0.0).sqrt();
        for b in block.effects.clone() {
            let is_perfect = |&a: &usize| {
                self.covariance[(a, b)].abs() > (1.0 - PERFECT) * deviation(a) * deviation(b)
            };
            if deviation(b) == 0.0 {
                self.boundaries.push(Boundary::ZeroVariance(b));
            } else if let Some(a) = (block.effects.start..b).find(is_perfect) {
                self.boundaries.push(Boundary::PerfectCorrelation(a, b));
            }
        }
        if self.boundaries.len() == known {
            self.boundaries.push(Boundary::Singular);
        }
    }
}
