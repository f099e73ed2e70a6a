//! A fit's scores on each batch, for its sandwich.

use super::separation::Separation;
use crate::context::Context;
use crate::error::Result;
use crate::estimators::glm::scores::{eta_at, scores_at};
use crate::model::scanned::Scorer;
use crate::model::{Family, Sample, Scores};
use crate::numeric::linear::Linear;
use crate::table::Rows;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct GlmScorer {
    pub family: Family,
    pub estimates: Linear,
    /// Each is of the rows that the earlier ones leave.
    pub separations: Vec<Separation>,
}

impl GlmScorer {
    fn is_separated(&self, rows: &Rows, context: &Context) -> Result<Vec<bool>> {
        let mut is_separated = vec![false; rows.len()];
        for separation in &self.separations {
            let left: Vec<usize> = (0..rows.len()).filter(|&at| !is_separated[at]).collect();
            if left.is_empty() {
                break;
            }
            let marks = separation.marks(&rows.at(left.iter().copied()), context)?;
            for (position, mark) in left.into_iter().zip(marks) {
                is_separated[position] = mark;
            }
        }
        Ok(is_separated)
    }
}

impl Scorer for GlmScorer {
    fn scores(&self, batch: &Sample, context: &Context) -> Result<(Scores, Vec<bool>)> {
        let is_separated = self.is_separated(&batch.rows, context)?;
        let eta = eta_at(&self.estimates, batch, &batch.design(context)?)?;
        let scores = scores_at(self.family, batch, &eta, &is_separated);
        Ok((scores, is_separated))
    }
}
