//! Standardised rows, for the estimators that measure distances between them.
//!
//! A matrix of *points* has one column for each row of a design, so that a row's values lie
//! together.

use crate::error::Result;
use crate::formula::Design;
use crate::numeric::Matrix;
use crate::numeric::columns::Columns;
use crate::numeric::stats::{mean, population_sd};
use std::cmp::Ordering;

/// A deviation this small beside the mean is the rounding of a constant.
const CONSTANT_TOLERANCE: f64 = 1e-13;
/// Squared distances between points within this bound do not overflow.
const LARGEST_COORDINATE: f64 = 1e150;

pub struct Scaler {
    pub centres: Vec<f64>,
    /// One over each deviation; zero for a constant column, which then counts for nothing.
    pub factors: Vec<f64>,
}

impl Scaler {
    /// The scaler, and the design's points under it.
    pub fn learn(design: &Design) -> Result<(Self, Matrix)> {
        let matrix = design.whole()?;
        let mut centres = Vec::new();
        let mut factors = Vec::new();
        for column in matrix.column_iter() {
            let centre = mean(column.as_slice());
            let deviation = population_sd(column.as_slice());
            let varies = deviation > CONSTANT_TOLERANCE * centre.abs();
            centres.push(centre);
            factors.push(if varies { deviation.recip() } else { 0.0 });
        }
        let scaler = Self { centres, factors };
        let points = scaler.points(&matrix)?;
        Ok((scaler, points))
    }

    /// The design's points.
    pub fn apply(&self, design: &Design) -> Result<Matrix> {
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
