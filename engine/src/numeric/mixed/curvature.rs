//! Second derivatives, from differences of the exact gradient, among the covariances that have the
//! same ranks as a point's. A variance at zero is therefore no parameter.

use super::chart::Chart;
use super::criterion::{Criterion, Point};
use super::small::eigen;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::columns::in_parallel;
use crate::numeric::matrix::{Matrix, product_in_steps, square_in_steps};
use nalgebra::DVector;
use std::f64::consts::FRAC_1_SQRT_2;

/// A relative step, which is about the error of a difference, is the root of the rounding within
/// these bounds.
const MIN_STEP: f64 = 1e-6;
const MAX_STEP: f64 = 3e-3;
/// A curvature under this many times that error is none.
const FLAT: f64 = 10.0;
/// A block has a part in a flat direction if it has more than this share of its squared length.
const INVOLVED: f64 = 0.01;

/// A symmetric pair of entries of one block's step. `row` is not less than `column`, which has a
/// positive variance.
#[derive(Clone, Copy)]
struct Parameter {
    block: usize,
    row: usize,
    column: usize,
}

impl Parameter {
    /// Of unit length.
    fn direction(self, chart: &Chart) -> Matrix {
        let entry = if self.row == self.column {
            1.0
        } else {
            FRAC_1_SQRT_2
        };
        let mut direction = Matrix::zeros(chart.size(), chart.size());
        direction[(self.row, self.column)] = entry;
        direction[(self.column, self.row)] = entry;
        direction
    }
}

pub struct Curvature {
    parameters: Vec<Parameter>,
    gradient: DVector<f64>,
    /// The Hessian's eigenvalues and their vectors.
    values: Vec<f64>,
    vectors: Matrix,
    flat: f64,
    /// The derivative of β's covariance in each parameter, in the basis where it is the identity.
    covariance_slopes: Vec<Matrix>,
}

impl Curvature {
    pub fn at(criterion: &Criterion, point: &Point, charts: &[Chart]) -> Result<Self> {
        let parameters = parameters(charts);
        let gradient_of = |point: &Point| {
            let slopes = parameters.iter().map(|parameter| {
                let chart = &charts[parameter.block];
                point.gradients[parameter.block].dot(&chart.unscaled(&parameter.direction(chart)))
            });
            DVector::from_iterator(parameters.len(), slopes)
        };
        let gradient = gradient_of(point);
        let relative_step = point.rounding.sqrt().clamp(MIN_STEP, MAX_STEP);
        let differences = in_parallel(&parameters, |parameter| {
            let chart = &charts[parameter.block];
            let step = relative_step * chart.unit;
            let mut covariances = point.covariances.clone();
            covariances[parameter.block] += chart.unscaled(&parameter.direction(chart)) * step;
            let near = criterion.at_or_refuse(covariances)?;
            let bend = (gradient_of(&near) - &gradient) / step;
            Ok((
                bend,
                covariance_change(point, &near, criterion.context)? / step,
            ))
        })?;
        let (bends, covariance_slopes): (Vec<_>, _) = differences.into_iter().unzip();
        let hessian = Matrix::from_fn(bends.len(), bends.len(), |a, b| {
            bends[b][a] + boundary_bend(parameters[a], parameters[b], charts)
        });
        let (values, vectors) = eigen(&hessian);
        Ok(Self {
            parameters,
            gradient,
            values,
            vectors,
            flat: FLAT * relative_step,
            covariance_slopes,
        })
    }

    /// Newton's step for each block, and twice the fall that it promises. It goes downhill where the
    /// curvature is negative too.
    pub fn newton_step(&self, charts: &[Chart]) -> (Vec<Matrix>, f64) {
        let mut along = self.vectors.tr_mul(&self.gradient);
        for (slope, value) in along.iter_mut().zip(&self.values) {
            *slope /= -value.abs().max(self.flat);
        }
        let step = &self.vectors * along;
        let mut steps: Vec<Matrix> = charts.iter().map(|chart| chart.origin() * 0.0).collect();
        for (parameter, &length) in self.parameters.iter().zip(&step) {
            steps[parameter.block] += parameter.direction(&charts[parameter.block]) * length;
        }
        (steps, -step.dot(&self.gradient))
    }

    /// Whether the criterion stays the same along some change of this block's covariance.
    pub fn is_flat_in(&self, block: usize) -> bool {
        let directions = self.vectors.column_iter().zip(&self.values);
        let mut flat = directions.filter(|(_, value)| value.abs() <= self.flat);
        flat.any(|(direction, _)| {
            let entries = direction.iter().zip(&self.parameters);
            let own = entries.filter(|(_, parameter)| parameter.block == block);
            own.map(|(entry, _)| entry * entry).sum::<f64>() > INVOLVED
        })
    }

    /// The parameters have covariance 2 H⁻¹, so those along H's eigenvectors are uncorrelated. So is
    /// log σ² less its profiled value, which has variance 2/df and scales all of β's covariance.
    pub fn covariance_derivatives(&self, criterion: &Criterion) -> Vec<Matrix> {
        let rank = criterion.ordinary.rank();
        let mut derivatives = vec![Matrix::identity(rank, rank) * (2.0 / criterion.df).sqrt()];
        let directions = self.vectors.column_iter().zip(&self.values);
        for (direction, value) in directions.filter(|(_, value)| **value > self.flat) {
            let mut derivative = Matrix::zeros(rank, rank);
            for (slope, &entry) in self.covariance_slopes.iter().zip(direction.iter()) {
                derivative += slope * entry;
            }
            derivatives.push(derivative * (2.0 / value).sqrt());
        }
        derivatives
    }
}

fn parameters(charts: &[Chart]) -> Vec<Parameter> {
    let mut parameters = Vec::new();
    for (block, chart) in charts.iter().enumerate() {
        for column in 0..chart.rank() {
            parameters.extend((column..chart.size()).map(|row| Parameter { block, row, column }));
        }
    }
    parameters
}

/// The boundary is curved: turning a singular covariance by x towards an axis without variance
/// gives that axis a variance of x² / 2d, where d is the variance that is turned.
fn boundary_bend(a: Parameter, b: Parameter, charts: &[Chart]) -> f64 {
    let chart = &charts[a.block];
    if (a.block, a.column) != (b.block, b.column) || a.row.min(b.row) < chart.rank() {
        return 0.0;
    }
    chart.gradient[(a.row, b.row)] / chart.variances[a.column]
}

/// How β's covariance differs at `near`, in the basis where it is the identity at `point`.
fn covariance_change(point: &Point, near: &Point, context: &Context) -> Result<Matrix> {
    let root = product_in_steps(&point.fixed.root, &near.fixed.inverse_root, context)?;
    let identity = Matrix::identity(root.nrows(), root.nrows());
    Ok(square_in_steps(&root, context)? * (near.fixed.rss / point.fixed.rss) - identity)
}
