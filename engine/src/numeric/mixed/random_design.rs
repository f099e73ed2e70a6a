//! The random terms, gathered by grouping, in the order in which they are eliminated.

use super::problem::{MixedProblem, RandomColumns};
use crate::context::require_memory;
use crate::error::Result;
use crate::numeric::kernels::{add_scaled, sum_of_squares};
use crate::numeric::levels::is_nested;
use crate::numeric::matrix::Matrix;
use crate::numeric::moments::too_large_to_square;
use std::cmp::Reverse;
use std::ops::Range;

/// The curvature takes an evaluation for each. This allows 20 correlated effects in one term.
const MAX_VARIANCE_PARAMETERS: usize = 250;
/// An effect's column depends on the earlier ones if less than this share of its length remains.
const DEPENDENCE: f64 = 1e-10;

/// The columns of all the terms that have the same codes.
pub struct Grouping<'a> {
    pub codes: &'a [u32],
    pub levels: usize,
    pub columns: Vec<Vec<f64>>,
}

/// Effects with a covariance of their own: a correlated term, or one effect of another.
pub struct Block {
    pub term: usize,
    /// Among the term's effects.
    pub effects: Range<usize>,
    pub grouping: usize,
    /// Among the grouping's columns. They are orthonormal, so neither the units nor the origin of
    /// a slope matter, and they are fewer than the effects if those are dependent.
    pub columns: Range<usize>,
    /// The effects' columns times this are the grouping's.
    pub basis: Matrix,
}

pub struct RandomDesign<'a> {
    pub groupings: Vec<Grouping<'a>>,
    pub blocks: Vec<Block>,
}

impl<'a> RandomDesign<'a> {
    pub fn new(problem: &MixedProblem<'a>, weights: &[f64]) -> Result<Self> {
        require_few_parameters(problem.terms)?;
        let effects: usize = problem.terms.iter().map(|term| term.columns.len()).sum();
        require_memory(effects as f64 * weights.len() as f64, "the random effects")?;
        let mut design = Self {
            groupings: Vec::new(),
            blocks: Vec::new(),
        };
        let observations = problem.observations();
        for index in elimination_order(problem.terms) {
            let term = &problem.terms[index];
            for effects in correlated_sets(term) {
                problem.columns.context().checkpoint()?;
                let raw = &term.columns[effects.clone()];
                let (columns, basis) = orthonormal(raw, weights, observations)?;
                if columns.is_empty() {
                    continue;
                }
                let grouping = design.grouping_of(term);
                let gathered = &mut design.groupings[grouping].columns;
                design.blocks.push(Block {
                    term: index,
                    effects,
                    grouping,
                    columns: gathered.len()..gathered.len() + columns.len(),
                    basis,
                });
                gathered.extend(columns);
            }
        }
        Ok(design)
    }

    /// The position of the term's grouping, which is added if it is new.
    fn grouping_of(&mut self, term: &RandomColumns<'a>) -> usize {
        let is_same = |known: &Grouping| known.levels == term.levels && known.codes == term.codes;
        self.groupings.iter().position(is_same).unwrap_or_else(|| {
            self.groupings.push(Grouping {
                codes: term.codes,
                levels: term.levels,
                columns: Vec::new(),
            });
            self.groupings.len() - 1
        })
    }

    /// The covariance of one level's effects in each grouping, from that of each block.
    pub fn by_grouping(&self, covariances: &[Matrix]) -> Vec<Matrix> {
        let widths = self.groupings.iter().map(|grouping| grouping.columns.len());
        let mut whole: Vec<Matrix> = widths.map(|k| Matrix::zeros(k, k)).collect();
        for (block, covariance) in self.blocks.iter().zip(covariances) {
            let corner = (block.columns.start, block.columns.start);
            whole[block.grouping]
                .view_mut(corner, covariance.shape())
                .copy_from(covariance);
        }
        whole
    }
}

fn correlated_sets(term: &RandomColumns) -> impl Iterator<Item = Range<usize>> {
    let count = term.columns.len();
    let size = if term.is_correlated { count.max(1) } else { 1 };
    (0..count)
        .step_by(size)
        .map(move |start| start..start + size)
}

fn require_few_parameters(terms: &[RandomColumns]) -> Result<()> {
    let sets = terms.iter().flat_map(correlated_sets);
    let count: usize = sets.map(|set| set.len() * (set.len() + 1) / 2).sum();
    if count > MAX_VARIANCE_PARAMETERS {
        refuse!("the random terms have {count} variances and correlations, and the limit is {MAX_VARIANCE_PARAMETERS}";
            "give fewer slopes, or write a factor's effects as (1 | group:factor)");
    }
    Ok(())
}

/// The term with most effects goes first, since its part of the factor is block diagonal. One that
/// the last is nested in goes next, since that fills in nothing.
fn elimination_order(terms: &[RandomColumns]) -> Vec<usize> {
    let mut left: Vec<usize> = (0..terms.len()).collect();
    left.sort_by_key(|&index| Reverse(terms[index].levels * terms[index].columns.len()));
    let mut order: Vec<usize> = Vec::new();
    while !left.is_empty() {
        let outer = order.last().and_then(|&last| {
            left.iter()
                .position(|&next| is_nested(terms[last].codes, terms[next].codes))
        });
        order.push(left.remove(outer.unwrap_or(0)));
    }
    order
}

/// Gram and Schmidt's columns, of mean square 1, and the matrix that makes them from `raw`.
fn orthonormal(
    raw: &[Vec<f64>],
    weights: &[f64],
    observations: f64,
) -> Result<(Vec<Vec<f64>>, Matrix)> {
    let size = |column: &[f64]| (sum_of_squares(column, Some(weights)) / observations).sqrt();
    let mut columns: Vec<Vec<f64>> = Vec::new();
    let mut basis: Vec<f64> = Vec::new();
    for (index, original) in raw.iter().enumerate() {
        let original_size = size(original);
        if !original_size.is_finite() {
            return Err(too_large_to_square());
        }
        let mut column = original.clone();
        let mut combination = vec![0.0; raw.len()];
        combination[index] = 1.0;
        for (earlier, made_from) in columns.iter().zip(basis.chunks(raw.len())) {
            let products = earlier.iter().zip(&column).zip(weights);
            let overlap = products.map(|((a, b), w)| w * a * b).sum::<f64>() / observations;
            add_scaled(&mut column, -overlap, earlier);
            add_scaled(&mut combination, -overlap, made_from);
        }
        let remaining = size(&column);
        if remaining > DEPENDENCE * original_size {
            column.iter_mut().for_each(|value| *value /= remaining);
            columns.push(column);
            basis.extend(combination.iter().map(|value| value / remaining));
        }
    }
    let basis = Matrix::from_vec(raw.len(), columns.len(), basis);
    Ok((columns, basis))
}
