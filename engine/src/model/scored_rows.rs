//! Rows in memory with their scores and leverages: a whole sample, or one batch of a scanned one.

use super::clustering::Clustering;
use super::directions::Directions;
use super::filling::{ExactDirections, ScoreProducts};
use super::hat::ALONE;
use super::inference::{Hc, Scores, leverages};
use super::row_totals::RowTotals;
use super::sample::Sample;
use super::{lone_directions, lone_within, sandwich};
use crate::error::Result;
use crate::numeric::columns::Columns;
use crate::numeric::solve::Solution;
use std::borrow::Cow;

/// Each of up to five observations that alone inform a direction has more. So few may well agree by
/// chance, or be copies; more that agree, as in a control group of zeros, show a small variance.
const LEVERAGE_OF_A_FEW: f64 = 0.18;

pub(super) struct ScoredRows<'a> {
    pub sample: &'a Sample,
    pub design: &'a dyn Columns,
    pub bread: &'a Solution,
    scores: Scores,
    /// Of one observation in each row.
    pub leverages: Vec<f64>,
}

impl<'a> ScoredRows<'a> {
    pub fn new(
        sample: &'a Sample,
        design: &'a dyn Columns,
        bread: &'a Solution,
        scores: Scores,
    ) -> Result<Self> {
        Ok(Self {
            leverages: leverages(design, bread, scores.working_weights.as_deref())?,
            sample,
            design,
            bread,
            scores,
        })
    }

    /// Each row's value times a function of its frequency, which leaves 1 as it is.
    fn scaled<'v>(&self, values: &'v [f64], factor: impl Fn(f64) -> f64) -> Cow<'v, [f64]> {
        let Some(frequencies) = self.sample.frequencies() else {
            return Cow::Borrowed(values);
        };
        let pairs = values.iter().zip(frequencies);
        pairs.map(|(value, &count)| value * factor(count)).collect()
    }

    /// The scores of whole rows, frequencies included.
    pub fn row_scores(&self) -> Cow<'_, [f64]> {
        self.scaled(&self.scores.residuals, |frequency| frequency)
    }

    /// Likewise.
    pub fn row_leverages(&self) -> Cow<'_, [f64]> {
        self.scaled(&self.leverages, |frequency| frequency)
    }

    pub fn totals(&self) -> RowTotals {
        let mut totals = RowTotals::default();
        let weights = self.scores.working_weights.as_ref();
        for (row, &leverage) in self.leverages.iter().enumerate() {
            let weight = weights.map_or(1.0, |all| all[row]);
            if weight > 0.0 {
                let score = self.scores.residuals[row] / weight.sqrt();
                totals.add(self.sample.rows.frequency(row), score, leverage);
            }
        }
        totals
    }

    /// The working weights of whole rows, frequencies included.
    pub fn row_weights(&self) -> Vec<f64> {
        let weights = self.scores.working_weights.as_ref();
        let weight = |row| weights.map_or(1.0, |all| all[row]) * self.sample.rows.frequency(row);
        (0..self.leverages.len()).map(weight).collect()
    }

    /// The rows that are fitted exactly, and those of them that may be among a few.
    pub fn exact_rows(&self) -> [Vec<u32>; 2] {
        let all = lone_directions::exact_rows(self.bread, &self.scores, &self.leverages);
        let is_of_a_few = |row: &&u32| self.leverages[**row as usize] > LEVERAGE_OF_A_FEW;
        let few = all.iter().filter(is_of_a_few).copied().collect();
        [all, few]
    }

    pub fn exact_directions(&self) -> Result<ExactDirections> {
        let [all, few] = self.exact_rows();
        Ok(ExactDirections {
            all: self.directions_of(all)?,
            of_a_few: self.directions_of(few)?,
        })
    }

    /// Those that only these rows inform.
    fn directions_of(&self, rows: Vec<u32>) -> Result<Directions> {
        let leverage = |row: usize| self.leverages[row] * self.sample.rows.frequency(row);
        let total: f64 = rows.iter().map(|&row| leverage(row as usize)).sum();
        if total < self.least_lone_leverage() {
            return Ok(Directions::default());
        }
        self.decided_by(&[rows])
    }

    /// That a unit must have in all to decide a direction alone.
    fn least_lone_leverage(&self) -> f64 {
        match self.sample.absorbed[..] {
            [] => ALONE,
            _ => lone_within::LEAST_SHARE_KEPT,
        }
    }

    /// The directions that one of these units, which share no row, decides alone.
    fn decided_by(&self, units: &[Vec<u32>]) -> Result<Directions> {
        let weights = self.row_weights();
        if self.sample.absorbed.is_empty() {
            return lone_directions::of_units(self.design, self.bread, &weights, units);
        }
        let mut found = Directions::default();
        for rows in units {
            let own = lone_within::of_unit(self.design, self.bread, &weights, rows, self.sample)?;
            found.join(own.into(), self.design.context())?;
        }
        Ok(found)
    }

    pub fn lone_rows(&self) -> Result<Directions> {
        lone_directions::of_rows(self.design, self.bread, &self.leverages)
    }

    /// The directions that one cluster decides alone.
    pub fn lone_clusters(&self, clusters: &Clustering) -> Result<Directions> {
        let least = self.least_lone_leverage();
        let suspects = lone_directions::suspect_clusters(&self.row_leverages(), clusters, least);
        if suspects.is_empty() {
            return Ok(Directions::default());
        }
        self.decided_by(&suspects)
    }

    /// HC2 and HC3 correct the scores by `leverages`.
    pub fn heteroscedastic_meat(&self, hc: Hc, leverages: &[f64]) -> Result<ScoreProducts> {
        let mut scores = self.scaled(&self.scores.residuals, f64::sqrt).into_owned();
        sandwich::correct_scores(hc, &mut scores, leverages);
        sandwich::heteroscedastic(self.design, self.bread, &scores)
    }

    pub fn autocorrelated_meat(&self, lags: usize) -> Result<ScoreProducts> {
        let sequence = self.sample.in_time_order(None)?;
        let score = |&at: &usize| self.scores.residuals[at];
        let scores: Vec<f64> = sequence.iter().map(score).collect();
        let design = sandwich::Reordered {
            columns: self.design,
            sequence: &sequence,
        };
        sandwich::autocorrelated(&design, self.bread, &scores, lags)
    }

    pub fn clustered_meat(&self, clusters: &Clustering) -> Result<ScoreProducts> {
        let mut scores = self.row_scores();
        if let Some(copies) = clusters.copies(self.sample)? {
            for (score, &cluster) in scores.to_mut().iter_mut().zip(clusters.of_row.iter()) {
                *score /= copies[cluster as usize].sqrt();
            }
        }
        sandwich::clustered(self.design, self.bread, &scores, clusters)
    }
}
