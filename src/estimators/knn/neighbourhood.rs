//! Predicting by the mean of the nearest rows.

use super::index::{Index, Neighbour, Search, ties_with};
use crate::context::{Progress, checkpoint};
use crate::error::Result;
use crate::estimators::features::{Scaler, point};
use crate::formula::Design;
use crate::numeric::Matrix;
use crate::numeric::columns::in_parallel;
use crate::resample::Loss;

/// Enough queries to repay handing them to a thread.
const BATCH: usize = 256;

pub struct Neighbourhood {
    scaler: Scaler,
    index: Index,
    /// Whether neighbours are weighted by one over their distance.
    pub by_distance: bool,
}

/// The values of k to try when none is given: up to 2√n, kept between a number that shows the
/// curve's turn and one that is still quick.
pub fn default_counts(observations: f64) -> Vec<usize> {
    const FEWEST: usize = 30;
    const MOST: usize = 100;
    let wanted = ((2.0 * observations.sqrt()) as usize).clamp(FEWEST, MOST);
    let possible = (observations - 1.0) as usize;
    (1..=wanted.min(possible)).collect()
}

impl Neighbourhood {
    pub fn new(design: &Design, target: &[f64], by_distance: bool) -> Result<Self> {
        let (scaler, points) = Scaler::learn(design)?;
        Ok(Self {
            scaler,
            index: Index::new(&points, target),
            by_distance,
        })
    }

    pub fn features(&self) -> usize {
        self.scaler.centres.len()
    }

    pub fn predict(&self, design: &Design, k: usize) -> Result<Vec<f64>> {
        let queries = self.scaler.apply(design)?;
        let batches = self.search(&queries, k, Vec::new(), |batch, row, mut mean| {
            batch.push((row, mean.extend_to(k)));
        })?;
        let mut predictions = vec![f64::NAN; queries.ncols()];
        for (row, prediction) in batches.into_iter().flatten() {
            predictions[row] = prediction;
        }
        Ok(predictions)
    }

    /// The squared error on held-out rows for each of the ascending `counts`, from one search.
    pub fn losses(&self, counts: &[usize], design: &Design, target: &[f64]) -> Result<Vec<Loss>> {
        let queries = self.scaler.apply(design)?;
        let largest = counts.last().copied().unwrap_or(1);
        let zeros = vec![0.0; counts.len()];
        let batches = self.search(&queries, largest, zeros, |totals, row, mut mean| {
            for (total, &k) in totals.iter_mut().zip(counts) {
                *total += (target[row] - mean.extend_to(k)).powi(2);
            }
        })?;
        let loss = |candidate: usize| Loss {
            total: batches.iter().map(|totals| totals[candidate]).sum(),
            count: target.len() as f64,
        };
        Ok((0..counts.len()).map(loss).collect())
    }

    /// Finds each query's neighbours, in parallel batches. Each batch's result starts as `empty`,
    /// and `gather` adds a row to it.
    fn search<T: Clone + Send + Sync>(
        &self,
        queries: &Matrix,
        k: usize,
        empty: T,
        gather: impl Fn(&mut T, usize, RunningMean) + Sync + Send,
    ) -> Result<Vec<T>> {
        let order = self.order_by_home(queries);
        let batches: Vec<&[usize]> = order.chunks(BATCH).collect();
        let progress = Progress::start("finding neighbours", batches.len());
        in_parallel(&batches, |batch| {
            let mut result = empty.clone();
            let mut search = Search::default();
            for &row in *batch {
                checkpoint()?;
                let query = point(queries, row);
                let found = self.index.nearest(query, k as f64, &mut search);
                gather(&mut result, row, RunningMean::new(found, self.by_distance));
            }
            progress.step()?;
            Ok(result)
        })
    }

    fn order_by_home(&self, queries: &Matrix) -> Vec<usize> {
        let mut search = Search::default();
        let mut order: Vec<usize> = (0..queries.ncols()).collect();
        order.sort_by_cached_key(|&row| self.index.home(point(queries, row), &mut search));
        order
    }
}

/// The mean of ever more of one query's neighbours.
#[derive(Default)]
struct RunningMean<'a> {
    /// Nearest first.
    neighbours: &'a [Neighbour],
    by_distance: bool,
    taken: usize,
    observations: f64,
    weight: f64,
    total: f64,
    /// Squared, as the neighbours' are.
    kth_distance: f64,
}

impl<'a> RunningMean<'a> {
    fn new(neighbours: &'a [Neighbour], by_distance: bool) -> Self {
        Self {
            neighbours,
            by_distance,
            ..Self::default()
        }
    }

    /// The mean of the `k` nearest and their ties. `k` must not fall from call to call.
    fn extend_to(&mut self, k: usize) -> f64 {
        while let Some(next) = self.neighbours.get(self.taken) {
            if self.observations < k as f64 {
                self.kth_distance = next.squared_distance;
            } else if !ties_with(self.kth_distance, next.squared_distance) {
                break;
            }
            let closeness = self.closeness(self.taken);
            self.taken += 1;
            self.observations += next.contents.observations;
            self.weight += closeness * next.contents.observations;
            self.total += closeness * next.contents.total;
        }
        self.total / self.weight
    }

    /// The factor on a neighbour's weight.
    fn closeness(&self, rank: usize) -> f64 {
        if !self.by_distance {
            1.0
        } else if self.neighbours[0].squared_distance == 0.0 {
            // Rows at the very point take all the weight.
            f64::from(rank == 0)
        } else {
            self.neighbours[rank].squared_distance.sqrt().recip()
        }
    }
}
