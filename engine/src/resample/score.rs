//! Pooling the folds' errors.

use crate::context::Context;
use crate::error::Result;
use crate::numeric::stats::{centred_sum_of_squares, sum, variance};
use crate::scan::Merge;
use crate::table::Vector;
use serde::{Deserialize, Serialize};

/// One fold's total loss over the observations that it scored.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct FoldLoss {
    pub total: f64,
    pub count: f64,
}

impl FoldLoss {
    /// Rows without a prediction are passed over.
    pub fn squared(actual: &[f64], predicted: &[f64], frequencies: Option<&[f64]>) -> Self {
        let mut loss = Self::default();
        for (row, (actual, predicted)) in actual.iter().zip(predicted).enumerate() {
            let frequency = frequencies.map_or(1.0, |counts| counts[row]);
            loss.add((actual - predicted).powi(2), frequency);
        }
        loss
    }

    /// Counts a row's loss, unless it is missing.
    pub fn add(&mut self, loss: f64, frequency: f64) {
        if !loss.is_nan() {
            self.total += frequency * loss;
            self.count += frequency;
        }
    }

    pub fn mean(&self) -> f64 {
        self.total / self.count
    }
}

impl Merge for FoldLoss {
    fn merge(&mut self, later: Self, _: &Context) -> Result<()> {
        self.total += later.total;
        self.count += later.count;
        Ok(())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Score {
    /// Pooled over all held-out observations.
    pub mean: f64,
    /// The standard deviation of the folds' means over √K.
    pub se: f64,
}

impl Score {
    pub const UNKNOWN: Score = Score {
        mean: f64::NAN,
        se: f64::NAN,
    };

    /// A figure that does not come from folds.
    pub fn exact(mean: f64) -> Self {
        Self { mean, se: f64::NAN }
    }

    /// Each loss is one fold's.
    pub(super) fn of_folds(losses: &[FoldLoss]) -> Self {
        let means: Vec<f64> = losses.iter().map(FoldLoss::mean).collect();
        Self {
            mean: pooled_mean(losses),
            se: (variance(&means) / means.len() as f64).sqrt(),
        }
    }

    /// Each loss stands for as many equal folds as it has observations.
    pub(super) fn of_single_observations(losses: &[FoldLoss]) -> Self {
        let means: Vec<f64> = losses.iter().map(FoldLoss::mean).collect();
        let counts: Vec<f64> = losses.iter().map(|loss| loss.count).collect();
        let folds = sum(&counts);
        let variance = centred_sum_of_squares(&means, Some(&counts)) / (folds - 1.0);
        Self {
            mean: pooled_mean(losses),
            se: (variance / folds).sqrt(),
        }
    }

    pub fn columns(scores: &[Score]) -> [(&'static str, Vector); 2] {
        let means = Vector::numbers(scores.iter().map(|score| score.mean));
        let errors = Vector::numbers(scores.iter().map(|score| score.se));
        [("mse", means), ("se", errors)]
    }
}

fn pooled_mean(losses: &[FoldLoss]) -> f64 {
    let total: f64 = losses.iter().map(|loss| loss.total).sum();
    let count: f64 = losses.iter().map(|loss| loss.count).sum();
    total / count
}

#[cfg(test)]
mod tests {
    use super::*;

    fn loss(total: f64, count: f64) -> FoldLoss {
        FoldLoss { total, count }
    }

    #[test]
    fn the_mean_is_pooled_over_rows_and_the_error_over_folds() {
        let score = Score::of_folds(&[loss(3.0, 3.0), loss(3.0, 1.0)]);
        assert_eq!((score.mean, score.se), (1.5, 1.0));
    }

    #[test]
    fn a_row_left_out_once_for_each_copy_counts_as_that_many_folds() {
        let counted = Score::of_single_observations(&[loss(3.0, 3.0), loss(5.0, 1.0)]);
        let one = loss(1.0, 1.0);
        let expanded = Score::of_folds(&[one, one, one, loss(5.0, 1.0)]);
        assert_eq!((counted.mean, counted.se), (expanded.mean, expanded.se));
    }
}
