//! What a mixed model is fitted to.

use crate::numeric::columns::Columns;

/// One random term.
pub struct RandomColumns<'a> {
    /// Each row's level. A level may have no rows.
    pub codes: &'a [u32],
    pub levels: usize,
    /// One for each effect, as long as `codes`.
    pub columns: Vec<Vec<f64>>,
    pub is_correlated: bool,
}

#[derive(Clone, Copy)]
pub struct MixedProblem<'a> {
    pub columns: &'a dyn Columns,
    pub intercept: bool,
    pub response: &'a [f64],
    /// A row's residual variance is σ² over its precision, which is positive.
    pub precisions: Option<&'a [f64]>,
    /// The copies of a row are in the same groups.
    pub frequencies: Option<&'a [f64]>,
    pub terms: &'a [RandomColumns<'a>],
    pub is_reml: bool,
}

impl MixedProblem<'_> {
    /// The precisions times the frequencies.
    pub(super) fn weights(&self) -> Vec<f64> {
        (0..self.response.len())
            .map(|row| or_one(self.precisions, row) * or_one(self.frequencies, row))
            .collect()
    }

    pub(super) fn observations(&self) -> f64 {
        let rows = self.response.len() as f64;
        self.frequencies.map_or(rows, |counts| counts.iter().sum())
    }

    /// log |W| of the expanded table.
    pub(super) fn log_precision(&self) -> f64 {
        let precisions = self.precisions.unwrap_or_default().iter().enumerate();
        precisions
            .map(|(row, precision)| or_one(self.frequencies, row) * precision.ln())
            .sum()
    }
}

fn or_one(values: Option<&[f64]>, row: usize) -> f64 {
    values.map_or(1.0, |values| values[row])
}
