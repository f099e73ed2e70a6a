//! Coordinates for the covariances near one point, in which the criterion's expected curvature is
//! about the identity. Steps and tolerances in them do not depend on the units of anything.

use super::criterion::Point;
use super::small::{eigen, multiply, scaled_columns};
use crate::numeric::matrix::Matrix;
use nalgebra::DVector;

/// A variance under this share of the variance of a level's own estimate is zero.
const NEGLIGIBLE_VARIANCE: f64 = 1e-7;

/// One block's covariance is `axes · (diag(variances) + step) · axesᵀ`, for a symmetric step.
pub struct Chart {
    axes: Matrix,
    /// From the largest; exactly zero on the boundary.
    pub variances: Vec<f64>,
    /// The step that doubles the variance of a level's own estimate.
    pub unit: f64,
    pub gradient: Matrix,
    negligible: f64,
}

impl Chart {
    /// One for each block.
    pub fn all_at(point: &Point) -> Vec<Self> {
        let blocks = 0..point.covariances.len();
        blocks.map(|block| Self::new(point, block)).collect()
    }

    fn new(point: &Point, block: usize) -> Self {
        let covariance = &point.covariances[block];
        let k = covariance.nrows();
        let levels = point.informations[block].chunks(k * k);
        let mut total = Matrix::zeros(k, k);
        for level in levels.clone() {
            total.iter_mut().zip(level).for_each(|(sum, x)| *sum += x);
        }
        let (sizes, directions) = eigen(&total);
        let floor = (f64::EPSILON * sizes[0]).max(f64::MIN_POSITIVE.sqrt());
        let roots = sizes.iter().map(|size| size.max(floor).sqrt());
        let whitener = scaled_columns(directions.clone(), roots.clone().map(f64::recip));
        let unwhitener = scaled_columns(directions, roots);

        let unit = effective_levels(levels, &(&whitener * whitener.transpose())).sqrt();
        let (mut variances, rotation) = eigen(&(unwhitener.tr_mul(covariance) * unwhitener / unit));
        let negligible = (NEGLIGIBLE_VARIANCE + point.rounding) * unit;
        zero_negligible(&mut variances, negligible);
        let axes = whitener * rotation * unit.sqrt();
        Self {
            gradient: axes.tr_mul(&point.gradients[block]) * &axes,
            axes,
            variances,
            unit,
            negligible,
        }
    }

    pub fn size(&self) -> usize {
        self.variances.len()
    }

    pub fn rank(&self) -> usize {
        self.variances.partition_point(|&variance| variance > 0.0)
    }

    /// A matrix of these coordinates, in the block's own.
    pub fn unscaled(&self, matrix: &Matrix) -> Matrix {
        &self.axes * matrix * self.axes.transpose()
    }

    pub fn origin(&self) -> Matrix {
        Matrix::from_diagonal(&DVector::from_column_slice(&self.variances))
    }

    /// The valid covariance that is nearest to where the step leads.
    pub fn projected(&self, step: &Matrix) -> Matrix {
        let (mut variances, directions) = eigen(&(self.origin() + step));
        zero_negligible(&mut variances, self.negligible);
        scaled_columns(directions.clone(), variances) * directions.transpose()
    }

    /// The share of the step, at most all of it, after which a positive variance reaches zero.
    pub fn room_for(&self, step: &Matrix) -> f64 {
        let relative = Matrix::from_fn(self.rank(), self.rank(), |a, b| {
            step[(a, b)] / (self.variances[a] * self.variances[b]).sqrt()
        });
        let steepest_fall = eigen(&relative).0.last().map_or(0.0, |least| -least);
        steepest_fall.max(1.0).recip()
    }
}

fn zero_negligible(variances: &mut [f64], negligible: f64) {
    for variance in variances.iter_mut().filter(|v| **v < negligible) {
        *variance = 0.0;
    }
}

/// The number of equally informative levels that would tell as much about their covariance: one
/// over the sum of their squared shares of the information.
fn effective_levels<'a>(levels: impl Iterator<Item = &'a [f64]>, inverse_total: &Matrix) -> f64 {
    let k = inverse_total.nrows();
    let mut share = vec![0.0; k * k];
    let mut squares = 0.0;
    for level in levels {
        multiply(k, level, inverse_total.as_slice(), &mut share);
        for a in 0..k {
            squares += (0..k)
                .map(|b| share[a * k + b] * share[b * k + a])
                .sum::<f64>();
        }
    }
    if squares > 0.0 {
        k as f64 / squares
    } else {
        1.0
    }
}
