//! Predicting by the weighted mean of the k nearest observations.

use super::index::Index;
use super::search::{Lookup, Neighbour, ties_with};
use crate::context::Context;
use crate::error::Result;
use crate::estimators::features::{Scaler, at_least, point, total_weight, weight_of};
use crate::formula::Design;
use crate::model::Function;
use crate::numeric::Matrix;
use crate::numeric::columns::{Columns, in_parallel};
use crate::resample::FoldLoss;

/// Enough queries to repay handing them to a thread.
const BATCH: usize = 256;

pub struct Neighbourhood {
    pub(super) scaler: Scaler,
    pub(super) index: Index,
    /// Whether neighbours are weighted by one over their distance.
    pub(super) by_distance: bool,
}

/// What `knn` learns.
pub struct NearestMean {
    pub neighbourhood: Neighbourhood,
    pub k: usize,
}

impl Function for NearestMean {
    fn evaluate(&self, design: &Design) -> Result<Vec<f64>> {
        self.neighbourhood.predict(design, self.k)
    }
}

/// The values of k to try when none is given: up to 2√n, kept between a number that shows the
/// curve's turn and one that is still quick.
pub fn default_counts(observations: f64) -> Vec<usize> {
    const FEWEST: usize = 30;
    const MOST: usize = 100;
    let wanted = ((2.0 * observations.sqrt()) as usize).clamp(FEWEST, MOST);
    let possible = (observations - 1.0).max(1.0) as usize;
    (1..=wanted.min(possible)).collect()
}

impl Neighbourhood {
    pub fn new(
        design: &dyn Columns,
        target: &[f64],
        frequencies: Option<&[f64]>,
        weights: Option<&[f64]>,
        by_distance: bool,
    ) -> Result<Self> {
        let (scaler, points) = Scaler::learn(design, frequencies)?;
        Ok(Self {
            scaler,
            index: Index::new(&points, target, frequencies, weights),
            by_distance,
        })
    }

    pub fn predict(&self, design: &dyn Columns, k: usize) -> Result<Vec<f64>> {
        let queries = self.scaler.apply(design)?;
        let gather = |batch: &mut Vec<(usize, f64)>, row: usize, mut mean: RunningMean| {
            batch.push((row, mean.extend_to(k)));
        };
        let batches = self.lookup(&queries, k, Vec::new(), gather, design.context())?;
        let mut predictions = vec![f64::NAN; queries.ncols()];
        for (row, prediction) in batches.into_iter().flatten() {
            predictions[row] = prediction;
        }
        Ok(predictions)
    }

    /// The squared error on held-out rows for each of the ascending `counts`, from one search.
    pub fn losses(
        &self,
        counts: &[usize],
        design: &dyn Columns,
        target: &[f64],
        frequencies: Option<&[f64]>,
    ) -> Result<Vec<FoldLoss>> {
        let queries = self.scaler.apply(design)?;
        let largest = counts.last().copied().unwrap_or(1);
        let zeros = vec![0.0; counts.len()];
        let gather = |totals: &mut Vec<f64>, row: usize, mut mean: RunningMean| {
            let frequency = weight_of(frequencies, row);
            for (total, &k) in totals.iter_mut().zip(counts) {
                *total += frequency * (target[row] - mean.extend_to(k)).powi(2);
            }
        };
        let batches = self.lookup(&queries, largest, zeros, gather, design.context())?;
        let count = total_weight(frequencies, target.len());
        let loss = |candidate: usize| FoldLoss {
            total: batches.iter().map(|totals| totals[candidate]).sum(),
            count,
        };
        Ok((0..counts.len()).map(loss).collect())
    }

    /// Finds each query's neighbours, in parallel batches. Each batch's result starts as `empty`,
    /// and `gather` adds a row to it.
    fn lookup<T: Clone + Send + Sync>(
        &self,
        queries: &Matrix,
        k: usize,
        empty: T,
        gather: impl Fn(&mut T, usize, RunningMean) + Sync + Send,
        context: &Context,
    ) -> Result<Vec<T>> {
        let order = self.order_by_home(queries);
        let batches: Vec<&[usize]> = order.chunks(BATCH).collect();
        let task = context.start("finding neighbours", batches.len());
        in_parallel(&batches, |batch| {
            let mut result = empty.clone();
            let mut lookup = Lookup::default();
            for &row in *batch {
                context.checkpoint()?;
                let query = point(queries, row);
                let found = self.index.nearest(query, at_least(k), &mut lookup);
                gather(&mut result, row, RunningMean::new(found, self.by_distance));
            }
            task.step()?;
            Ok(result)
        })
    }

    fn order_by_home(&self, queries: &Matrix) -> Vec<usize> {
        let mut order: Vec<usize> = (0..queries.ncols()).collect();
        order.sort_by_cached_key(|&row| self.index.home(point(queries, row)));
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
            if self.observations < at_least(k) {
                self.kth_distance = next.squared_distance;
            } else if !ties_with(self.kth_distance, next.squared_distance) {
                break;
            }
            let closeness = self.closeness(self.taken);
            self.taken += 1;
            self.observations += next.contents.observations;
            self.weight += closeness * next.contents.weight;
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::estimators::features::fixture::{Sample, assert_close};
    use crate::numeric::columns::Augmented;

    fn learnt(sample: &Sample, frequencies: Option<&[f64]>, by_distance: bool) -> Neighbourhood {
        let design = sample.design();
        Neighbourhood::new(
            &design,
            &sample.target,
            frequencies,
            frequencies,
            by_distance,
        )
        .unwrap()
    }

    /// The prediction at 0 from rows at 0, 1, 2… whose targets are their places.
    fn at_origin(frequencies: &[f64], weights: &[f64], k: usize) -> f64 {
        let places: Vec<f64> = (0..weights.len()).map(|row| row as f64).collect();
        let context = Context::default();
        let design = Augmented::new(None, vec![&places], &context);
        let neighbourhood =
            Neighbourhood::new(&design, &places, Some(frequencies), Some(weights), false).unwrap();
        neighbourhood.predict(&design, k).unwrap()[0]
    }

    #[test]
    fn frequencies_predict_and_score_as_copies_do() {
        let sample = Sample::new(200, 4);
        let copies = sample.expanded();
        let frequencies = Some(&sample.frequencies[..]);
        let queries = Sample::new(40, 4);
        let counts = [1, 2, 7, 30, 300];
        for by_distance in [false, true] {
            let counted = learnt(&sample, frequencies, by_distance);
            let expanded = learnt(&copies, None, by_distance);
            for k in counts {
                let actual = counted.predict(&queries.design(), k).unwrap();
                let expected = expanded.predict(&queries.design(), k).unwrap();
                assert_close(&actual, &expected, 1e-12);
            }
            let test = queries.expanded();
            let held_out = Some(&queries.frequencies[..]);
            let actual = counted.losses(&counts, &queries.design(), &queries.target, held_out);
            let expected = expanded.losses(&counts, &test.design(), &test.target, None);
            for (actual, expected) in actual.unwrap().iter().zip(expected.unwrap()) {
                assert_eq!(actual.count, expected.count);
                assert_close(&[actual.total], &[expected.total], 1e-12);
            }
        }
    }

    #[test]
    fn precision_weights_move_the_mean_and_not_the_neighbours() {
        assert_eq!(at_origin(&[1.0; 3], &[3.0, 1.0, 50.0], 2), 0.25);
    }

    #[test]
    fn frequencies_may_be_fractional_or_huge() {
        assert_close(&[at_origin(&[0.1; 20], &[0.1; 20], 1)], &[4.5], 1e-14);
        assert_eq!(at_origin(&[1e15; 3], &[1e15; 3], 1000), 0.0);
    }
}
