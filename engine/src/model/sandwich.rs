//! The meat of robust and clustered covariances.
//!
//! All of it is in the covariance's orthonormal basis, where the bread is the identity and
//! collinearity costs no digits.

use super::clustering::Clustering;
use super::filling::ScoreProducts;
use super::inference::Hc;
use super::sparse_sandwich::{WhitenedScores, meat_of_totals};
use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::numeric::Matrix;
use crate::numeric::bartlett::add_earlier_by_bartlett;
use crate::numeric::columns::{Block, Columns, Layout, Picks, blocks, in_parallel, stretches};
use crate::numeric::moments::{Moments, Problem};
use crate::numeric::solve::{Rung, Solution};
use nalgebra::DVector;
use std::ops::Range;

/// Scales each score as the estimator asks.
pub fn correct_scores(hc: Hc, scores: &mut [f64], leverages: &[f64]) {
    for (score, &leverage) in scores.iter_mut().zip(leverages) {
        *score = match hc {
            // Such a row is fitted exactly, and its residual is only rounding.
            _ if leverage >= 1.0 => 0.0,
            Hc::Zero | Hc::One => *score,
            Hc::Two => *score / (1.0 - leverage).sqrt(),
            Hc::Three => *score / (1.0 - leverage),
        };
    }
}

/// Σ score² · x xᵀ.
pub fn heteroscedastic(
    design: &dyn Columns,
    bread: &Solution,
    scores: &[f64],
) -> Result<ScoreProducts> {
    if bread.has_eliminated_levels() || bread.rung != Rung::CrossProducts {
        return autocorrelated(design, bread, scores, 0);
    }
    // The columns were measured to be well conditioned, so their cross-products serve, and keep
    // factors coded.
    let squares: Vec<f64> = scores.iter().map(|score| score * score).collect();
    let problem = Problem {
        columns: design,
        response: scores,
        weights: Some(&squares),
        intercept: false,
    };
    let shift = [&bread.linear.shift[..], &[0.0]].concat();
    let cross = Moments::shifted(&problem, &shift)?.cross;
    let slots = bread.slots();
    let of_slots = cross.matrix().view((0, 0), (slots, slots)).into_owned();
    let half_whitened = bread.whitener.whiten_columns(&of_slots).transpose();
    Ok(ScoreProducts::Full(
        bread.whitener.whiten_columns(&half_whitened),
    ))
}

/// The rows of a design in another order.
pub struct Reordered<'a> {
    pub columns: &'a dyn Columns,
    pub sequence: &'a [usize],
}

impl Columns for Reordered<'_> {
    fn row_count(&self) -> usize {
        self.sequence.len()
    }

    fn layout(&self) -> &Layout {
        self.columns.layout()
    }

    fn context(&self) -> &Context {
        self.columns.context()
    }

    fn write(&self, picks: &Picks, block: &mut Block) -> Result<()> {
        let original = |position: usize| self.sequence[position] as u32;
        let positions: Vec<u32> = match picks {
            Picks::Range(range) => range.clone().map(original).collect(),
            Picks::List(list) => list.iter().map(|&at| original(at as usize)).collect(),
        };
        self.columns.write(&Picks::List(&positions), block)
    }
}

/// Products of scores up to `lags` rows apart, with Bartlett's weights.
pub fn autocorrelated(
    design: &dyn Columns,
    bread: &Solution,
    scores: &[f64],
    lags: usize,
) -> Result<ScoreProducts> {
    /// Each of two threads holds a block with its lags in six matrices.
    const COPIES_HELD: f64 = 12.0;
    if let Some(basis) = bread.whitener.eliminated() {
        let scores = WhitenedScores::new(design, basis, &bread.linear.shift, scores)?;
        return scores
            .meat(lags, design.context())
            .map(ScoreProducts::Sparse);
    }
    let rank = bread.rank();
    require_memory(
        COPIES_HELD * lags as f64 * bread.slots() as f64,
        "so many lags",
    )?;
    let block_rows = design.layout().block_rows().max(lags);
    let halves = in_parallel(&stretches(scores.len(), rank * rank)?, |stretch| {
        let mut half = Matrix::zeros(rank, rank);
        for rows in blocks(stretch.clone(), block_rows) {
            half += products_with_earlier(design, bread, scores, lags, rows)?;
        }
        Ok(half)
    })?;
    let mut meat = Matrix::zeros(rank, rank);
    for half in halves {
        meat += &half + half.transpose();
    }
    Ok(ScoreProducts::Full(meat))
}

/// Each row's product with half of itself and the weighted rows before it. Adding the transpose
/// supplies the rest.
fn products_with_earlier(
    design: &dyn Columns,
    bread: &Solution,
    scores: &[f64],
    lags: usize,
    rows: Range<usize>,
) -> Result<Matrix> {
    let start = rows.start.saturating_sub(lags);
    let with_lags = design.matrix(&Picks::Range(start..rows.end), &bread.linear.shift)?;
    let mut gradients = bread.whitener.whiten_rows(&with_lags);
    let scores = DVector::from_column_slice(&scores[start..rows.end]);
    for mut column in gradients.column_iter_mut() {
        column.component_mul_assign(&scores);
    }
    let mut smoothed = gradients.clone();
    for column in smoothed.as_mut_slice().chunks_mut(scores.len()) {
        add_earlier_by_bartlett(column, lags);
    }
    let current = |matrix: &Matrix| matrix.rows(rows.start - start, rows.len()).into_owned();
    Ok(current(&gradients).transpose() * current(&smoothed))
}

/// Σ over clusters of (Σ score · x)(Σ score · x)ᵀ.
pub fn clustered(
    design: &dyn Columns,
    bread: &Solution,
    scores: &[f64],
    clusters: &Clustering,
) -> Result<ScoreProducts> {
    if clusters.count == scores.len() {
        return heteroscedastic(design, bread, scores);
    }
    if let Some(basis) = bread.whitener.eliminated() {
        let scores = WhitenedScores::new(design, basis, &bread.linear.shift, scores)?;
        return scores
            .clustered_meat(clusters, design.context())
            .map(ScoreProducts::Sparse);
    }
    let totals = cluster_totals(design, bread, scores, clusters)?;
    whitened_products(totals.chunks(bread.slots()), bread, design.context())
}

/// Σ score · x of each cluster in turn, by shifted slot.
pub fn cluster_totals(
    design: &dyn Columns,
    bread: &Solution,
    scores: &[f64],
    clusters: &Clustering,
) -> Result<Vec<f64>> {
    let layout = design.layout();
    let slots = layout.slots;
    require_memory(clusters.count as f64 * slots as f64, "so many clusters")?;
    // A cluster's totals lie together, so that a row touches one place in memory.
    let mut totals = vec![0.0; slots * clusters.count];
    let mut block = Block::default();
    for rows in blocks(0..scores.len(), layout.block_rows()) {
        design.fill(&Picks::Range(rows.clone()), &mut block)?;
        block.take_off(&layout.dense, &bread.linear.shift);
        let cluster_of = &clusters.of_row[rows.clone()];
        let scores = &scores[rows];
        for (&cluster, score) in cluster_of.iter().zip(scores) {
            totals[cluster as usize * slots] += score;
        }
        for (index, &slot) in layout.dense.iter().enumerate() {
            let values = scores.iter().zip(block.column(index));
            for (&cluster, (score, value)) in cluster_of.iter().zip(values) {
                totals[cluster as usize * slots + slot] += score * value;
            }
        }
        for (row, slot, value) in block.coded() {
            totals[cluster_of[row] as usize * slots + slot] += scores[row] * value;
        }
    }
    Ok(totals)
}

/// Σ t tᵀ over the clusters' totals, each whitened first.
pub fn whitened_products<'a>(
    mut totals: impl Iterator<Item = &'a [f64]>,
    bread: &Solution,
    context: &Context,
) -> Result<ScoreProducts> {
    /// Enough for a matrix product to run at full speed.
    const CLUSTERS_AT_ONCE: usize = 256;
    if let Some(basis) = bread.whitener.eliminated() {
        return meat_of_totals(totals, basis, context).map(ScoreProducts::Sparse);
    }
    let slots = bread.slots();
    let mut meat = Matrix::zeros(bread.rank(), bread.rank());
    loop {
        context.checkpoint()?;
        let part: Vec<f64> = totals
            .by_ref()
            .take(CLUSTERS_AT_ONCE)
            .flatten()
            .copied()
            .collect();
        if part.is_empty() {
            return Ok(ScoreProducts::Full(meat));
        }
        let part = Matrix::from_vec(slots, part.len() / slots, part);
        let whitened = bread.whitener.whiten_columns(&part);
        meat.gemm(1.0, &whitened, &whitened.transpose(), 1.0);
    }
}
