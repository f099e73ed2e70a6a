//! The meat of robust and clustered covariances beside eliminated levels.
//!
//! In their basis two levels have a product only where they share a cluster, or have rows within
//! the lags of each other. So the meat has an entry for each such pair, and no others.

use super::clustering::Clustering;
use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::numeric::bordered::BorderedVectors;
use crate::numeric::columns::{Columns, Picks, blocks};
use crate::numeric::form::Form;
use crate::numeric::solve::LevelsEliminated;

/// An entry along a level's axis takes two numbers, once by row and once by axis.
const NUMBERS_PER_ENTRY: usize = 4;

/// Each row of a design times its score.
pub struct WhitenedScores(BorderedVectors);

impl WhitenedScores {
    pub fn new(
        design: &dyn Columns,
        basis: &LevelsEliminated,
        shift: &[f64],
        scores: &[f64],
    ) -> Result<Self> {
        let layout = design.layout();
        // Lags take a second copy of the border.
        let per_row = 2 * basis.border_axes() + NUMBERS_PER_ENTRY * layout.levels.widest();
        require_memory((scores.len() * per_row) as f64, "these robust errors")?;
        let mut vectors = BorderedVectors::new(basis.level_axes, basis.border_axes());
        for rows in blocks(0..scores.len(), layout.block_rows()) {
            let scores = &scores[rows.clone()];
            basis.visit_rows(design, shift, &Picks::Range(rows), |row, level, border| {
                vectors.push(scores[row], level.entries(), border);
            })?;
        }
        Ok(Self(vectors))
    }

    /// With products of rows up to `lags` apart, under Bartlett's weights.
    pub fn meat(&self, lags: usize, context: &Context) -> Result<Form> {
        self.0.products(lags, context).map(Form::from)
    }

    pub fn clustered_meat(&self, clusters: &Clustering, context: &Context) -> Result<Form> {
        of_whitened_totals(self.0.summed_by(&clusters.of_row, clusters.count), context)
    }
}

/// From each cluster's Σ score · x, by shifted slot.
pub fn meat_of_totals<'a>(
    totals: impl Iterator<Item = &'a [f64]>,
    basis: &LevelsEliminated,
    context: &Context,
) -> Result<Form> {
    let mut vectors = BorderedVectors::new(basis.level_axes, basis.border_axes());
    for total in totals {
        context.checkpoint()?;
        vectors.push_whole(&basis.whiten(total));
    }
    of_whitened_totals(vectors, context)
}

fn of_whitened_totals(mut totals: BorderedVectors, context: &Context) -> Result<Form> {
    Ok(Form {
        root: totals.take_crowded(),
        sparse: Some(totals.products(0, context)?),
    })
}
