//! Standardised rows, for the estimators that measure distances between them.

use crate::error::Result;
use crate::formula::Design;
use crate::numeric::Matrix;
use crate::numeric::columns::Columns;
use crate::numeric::stats::{mean, population_sd};

pub struct Scaler {
    pub centres: Vec<f64>,
    /// One over each deviation; zero for a constant column, which then counts for nothing.
    pub factors: Vec<f64>,
}

impl Scaler {
    /// The scaler, and the design's rows under it.
    pub fn learn(design: &Design) -> Result<(Self, Matrix)> {
        let matrix = design.whole()?;
        let factor = |values: &[f64]| {
            Some(population_sd(values))
                .filter(|deviation| *deviation > 1e-13 * mean(values).abs())
                .map_or(0.0, f64::recip)
        };
        let (centres, factors) = matrix
            .column_iter()
            .map(|column| (mean(column.as_slice()), factor(column.as_slice())))
            .unzip();
        let scaler = Self { centres, factors };
        let scaled = scaler.rescale(matrix)?;
        Ok((scaler, scaled))
    }

    /// One column for each row of the design, so that a row's values lie together.
    pub fn apply(&self, design: &Design) -> Result<Matrix> {
        self.rescale(design.whole()?)
    }

    fn rescale(&self, matrix: Matrix) -> Result<Matrix> {
        let points = Matrix::from_fn(matrix.ncols(), matrix.nrows(), |feature, row| {
            (matrix[(row, feature)] - self.centres[feature]) * self.factors[feature]
        });
        if !points.iter().all(|value| value.abs() < 1e150) {
            refuse!("a predictor's values are too large to measure distances by"; "change its units");
        }
        Ok(points)
    }
}

pub fn point(points: &Matrix, index: usize) -> &[f64] {
    &points.as_slice()[index * points.nrows()..][..points.nrows()]
}

/// The points in an order that depends on what they hold and not on the file, with equal points together.
pub fn canonical_order(points: &Matrix, target: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..points.ncols()).collect();
    order.sort_unstable_by(|&a, &b| {
        point(points, a)
            .partial_cmp(point(points, b))
            .unwrap_or(std::cmp::Ordering::Equal)
            .then(target[a].total_cmp(&target[b]))
    });
    order
}
