//! Standardised rows, for the estimators that measure distances between them.
//!
//! A matrix of *points* has one column for each row of a design, so that a row's values lie
//! together.
//!
//! Here and in the estimators, `frequencies` count the observations that each row stands for, and
//! `weights` are frequencies times precision weights. All are above zero, and `None` is all ones.

use crate::error::Result;
use crate::formula::Recipe;
use crate::numeric::Matrix;
use crate::numeric::columns::Columns;
use crate::numeric::stats::{centred_sum_of_squares, sum, weighted_mean};
use crate::stored::{Numbers, StoredMatrix, require};
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;

/// A standard deviation this small beside the mean is the rounding of a constant.
const CONSTANT_TOLERANCE: f64 = 1e-13;
/// Squared distances between points within this bound do not overflow.
const LARGEST_COORDINATE: f64 = 1e150;

/// Fractional frequencies that add up to a count may fall short of it by this factor, in rounding.
const COUNT_ROUNDING: f64 = 1.0 - 1e-12;

/// The least sum of frequencies that makes `count` observations.
pub fn at_least(count: usize) -> f64 {
    count as f64 * COUNT_ROUNDING
}

/// One row's weight or frequency.
#[inline]
pub fn weight_of(weights: Option<&[f64]>, row: usize) -> f64 {
    weights.map_or(1.0, |weights| weights[row])
}

/// The sum of the weights or frequencies of all the `rows`.
pub fn total_weight(weights: Option<&[f64]>, rows: usize) -> f64 {
    weights.map_or(rows as f64, sum)
}

/// The standard deviation with divisor Σw.
pub fn weighted_sd(values: &[f64], weights: Option<&[f64]>) -> f64 {
    (centred_sum_of_squares(values, weights) / total_weight(weights, values.len())).sqrt()
}

pub struct Scaler {
    pub centres: Vec<f64>,
    /// One over each standard deviation; zero for a constant column, which then counts for nothing.
    pub factors: Vec<f64>,
}

impl Scaler {
    /// The scaler, and the design's points under it. Precision weights do not move the scaling.
    pub fn learn(design: &dyn Columns, frequencies: Option<&[f64]>) -> Result<(Self, Matrix)> {
        let matrix = design.whole()?;
        let mut centres = Vec::new();
        let mut factors = Vec::new();
        for column in matrix.column_iter() {
            let centre = weighted_mean(column.as_slice(), frequencies);
            let sd = weighted_sd(column.as_slice(), frequencies);
            let varies = sd > CONSTANT_TOLERANCE * centre.abs();
            centres.push(centre);
            factors.push(if varies { sd.recip() } else { 0.0 });
        }
        let scaler = Self { centres, factors };
        let points = scaler.points(&matrix)?;
        Ok((scaler, points))
    }

    /// The design's points.
    pub fn apply(&self, design: &dyn Columns) -> Result<Matrix> {
        self.points(&design.whole()?)
    }

    fn points(&self, matrix: &Matrix) -> Result<Matrix> {
        let points = Matrix::from_fn(matrix.ncols(), matrix.nrows(), |feature, row| {
            (matrix[(row, feature)] - self.centres[feature]) * self.factors[feature]
        });
        if !points.iter().all(|value| value.abs() < LARGEST_COORDINATE) {
            refuse!("a predictor's values are too large to measure distances by";
                "change its units");
        }
        Ok(points)
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredScaler {
    centres: Numbers,
    factors: Numbers,
}

impl StoredScaler {
    pub fn of(scaler: &Scaler) -> Self {
        Self {
            centres: Numbers::of(&scaler.centres),
            factors: Numbers::of(&scaler.factors),
        }
    }

    pub fn restore(&self, recipe: &Recipe) -> Result<Scaler> {
        let features = recipe.layout.slots - 1;
        require(features > 0, "there is nothing to measure distances by")?;
        Ok(Scaler {
            centres: self.centres.exactly(features, "the centres")?,
            factors: self.factors.exactly(features, "the scales")?,
        })
    }
}

/// They must be `count` points that this scaler could have given.
pub fn restore_points(stored: &StoredMatrix, scaler: &Scaler, count: usize) -> Result<Matrix> {
    let points = stored.restore(scaler.centres.len(), count, "the list of points")?;
    require(points.ncols() == count, "a point is missing")?;
    let are_near = points.iter().all(|value| value.abs() < LARGEST_COORDINATE);
    require(are_near, "a point is out of range")?;
    Ok(points)
}

pub fn point(points: &Matrix, index: usize) -> &[f64] {
    &points.as_slice()[index * points.nrows()..][..points.nrows()]
}

/// The points in an order that depends on what they hold and not on the file, with equal points
/// together.
pub fn canonical_order(points: &Matrix, target: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..points.ncols()).collect();
    order.sort_unstable_by(|&a, &b| {
        let by_point = point(points, a).partial_cmp(point(points, b));
        let by_target = target[a].total_cmp(&target[b]);
        by_point.unwrap_or(Ordering::Equal).then(by_target)
    });
    order
}

/// A small table with frequencies, for the tests that compare it with its expansion.
#[cfg(test)]
pub mod fixture {
    use crate::context::Context;
    use crate::numeric::columns::Augmented;
    use crate::numeric::random::Random;

    pub struct Sample {
        /// Of the whole numbers 0 to 4, so that values and distances tie.
        pub columns: Vec<Vec<f64>>,
        pub target: Vec<f64>,
        pub frequencies: Vec<f64>,
        context: Context,
    }

    impl Sample {
        pub fn new(rows: usize, width: usize) -> Self {
            let mut random = Random::new(1);
            let mut draw = |count| (0..rows).map(|_| random.below(count) as f64).collect();
            let columns: Vec<Vec<f64>> = (0..width).map(|_| draw(5)).collect();
            let copies: Vec<f64> = draw(4);
            let target = columns[0].iter().map(|x| x * x + random.normal()).collect();
            Self {
                columns,
                target,
                frequencies: copies.iter().map(|copies| copies + 1.0).collect(),
                context: Context::default(),
            }
        }

        /// Each row's value, as often as its frequency says.
        pub fn repeated<T: Copy>(&self, values: &[T]) -> Vec<T> {
            let pairs = values.iter().zip(&self.frequencies);
            pairs
                .flat_map(|(&value, &copies)| std::iter::repeat_n(value, copies as usize))
                .collect()
        }

        pub fn expanded(&self) -> Self {
            let target = self.repeated(&self.target);
            Self {
                columns: self.columns.iter().map(|x| self.repeated(x)).collect(),
                frequencies: vec![1.0; target.len()],
                target,
                context: Context::default(),
            }
        }

        pub fn design(&self) -> Augmented<'_> {
            let columns = self.columns.iter().map(Vec::as_slice).collect();
            Augmented::new(None, columns, &self.context)
        }
    }

    #[track_caller]
    pub fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64) {
        assert_eq!(actual.len(), expected.len());
        for (actual, expected) in actual.iter().zip(expected) {
            let is_close = (actual - expected).abs() <= tolerance * (1.0 + expected.abs());
            assert!(is_close, "{actual} is not {expected}");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Scaler;
    use super::fixture::{Sample, assert_close};

    #[test]
    fn frequencies_scale_as_copies_do() {
        let sample = Sample::new(30, 3);
        let (counted, _) = Scaler::learn(&sample.design(), Some(&sample.frequencies)).unwrap();
        let (expanded, _) = Scaler::learn(&sample.expanded().design(), None).unwrap();
        assert_close(&counted.centres, &expanded.centres, 1e-14);
        assert_close(&counted.factors, &expanded.factors, 1e-14);
    }
}
