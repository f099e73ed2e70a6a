//! The scales of a problem, and the way back from the solvers' parameters to its own.

use super::coordinates::Coordinates;
use super::simplex::{Optimum, tie_tolerance};
use crate::error::Result;
use crate::numeric::kernels::dot;
use crate::numeric::linear::Linear;
use crate::numeric::moments::Problem;
use crate::numeric::solve::Solution;
use crate::numeric::stats::{median, sum};

/// Up to this many rows, solving them all takes a few milliseconds.
const FEW_ROWS: usize = 5000;
/// The response's centre and size need only be rough.
const SCALE_SAMPLE_ROWS: usize = 1000;
/// Two solutions differ in a coefficient if that moves the fit by this share of the response's size.
const DISTINCT: f64 = 1e-9;

/// What the fits of all quantiles to the same rows share.
pub struct Geometry {
    pub coordinates: Coordinates,
    /// Taken off the response, so that a large mean costs no digits.
    pub centre: f64,
    /// The usual size of what is left.
    pub typical: f64,
    /// By slot, the root mean square of the shifted column.
    sizes: Vec<f64>,
    /// In proportion to a fit's standard error at each row; empty where no band is made.
    pub reaches: Vec<f64>,
}

impl Geometry {
    pub fn new(problem: &Problem, least_squares: &Solution) -> Result<Self> {
        let rows = problem.response.len();
        let sample = problem
            .response
            .iter()
            .step_by(rows.div_ceil(SCALE_SAMPLE_ROWS));
        let mut sample: Vec<f64> = sample.copied().collect();
        let centre = if problem.intercept {
            median(&sample)
        } else {
            0.0
        };
        sample.retain(|value| *value != centre);
        sample
            .iter_mut()
            .for_each(|value| *value = (*value - centre).abs());
        let total_weight = problem.weights.map_or(rows as f64, sum);
        let size = |slot| least_squares.coordinates.length(slot) / total_weight.sqrt();
        let typical = if sample.is_empty() {
            size(least_squares.slots()) + (least_squares.rss / total_weight).sqrt()
        } else {
            median(&sample)
        };
        let coordinates = Coordinates::new(problem.columns, least_squares)?;
        let mut reaches = Vec::new();
        if rows > FEW_ROWS && coordinates.first_level == coordinates.width {
            let shift = &least_squares.linear.shift;
            reaches = least_squares
                .whitener
                .squared_lengths(problem.columns, shift)?;
            // Adding the mean leverage keeps the band from pinching at the centre of the data.
            let mean = least_squares.rank() as f64 / total_weight;
            reaches
                .iter_mut()
                .for_each(|leverage| *leverage = (*leverage + mean).sqrt());
        }
        Ok(Self {
            coordinates,
            centre,
            typical,
            sizes: (0..least_squares.slots()).map(size).collect(),
            reaches,
        })
    }

    /// Of the response itself. What is zero but for rounding becomes zero.
    pub fn linear(&self, parameters: &[f64]) -> Linear {
        let mut linear = self.coordinates.linear(parameters);
        let rounding = tie_tolerance(0.0, self.typical);
        for (weight, size) in linear.weights.iter_mut().zip(&self.sizes).skip(1) {
            if weight.abs() * size <= rounding {
                *weight = 0.0;
            }
        }
        linear.weights[0] += self.centre;
        let at_shift = dot(&linear.weights[1..], &linear.shift[1..]);
        if (linear.weights[0] - at_shift).abs() <= rounding {
            linear.weights[0] = at_shift;
        }
        linear
    }

    pub fn undetermined(&self, optimum: &Optimum) -> Vec<usize> {
        let pairs = optimum.highest.iter().zip(&optimum.lowest);
        let difference: Vec<f64> = pairs.map(|(high, low)| high - low).collect();
        let change = self.coordinates.linear(&difference);
        let changes = change.coefficients();
        let least = DISTINCT * self.typical;
        let differs = |slot: &usize| changes[*slot].abs() * self.sizes[*slot] > least;
        let mut slots: Vec<usize> = (0..changes.len()).filter(differs).collect();
        // Far from the data, the intercept magnifies the rounding of the slopes.
        if slots == [0] && change.weights[0].abs() <= least {
            slots.clear();
        }
        slots
    }
}
