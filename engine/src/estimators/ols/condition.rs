//! Condition numbers of a least-squares design.

use crate::error::Result;
use crate::model::LeastSquares;
use crate::numeric::kernels::{add_scaled, dot};
use crate::numeric::solve::Solution;
use crate::numeric::spectrum::Operator;

/// Of the columns as they are.
pub fn unscaled(view: &LeastSquares) -> Result<f64> {
    let solution = view.solution();
    if solution.rank() == 0 {
        return Ok(f64::NAN);
    }
    let constant = solution.coordinates.of_slot(0)[0];
    let shift = &solution.linear.shift;
    let columns = Operator {
        width: solution.rank(),
        times: &|weights| {
            let weights = solution.by_slot(weights);
            let mut coordinates = solution.coordinates.of_combination(&weights);
            coordinates[0] += constant * dot(shift, &weights);
            coordinates
        },
        transposed_times: &|coordinates| {
            let mut products = solution.coordinates.products_with(coordinates);
            add_scaled(&mut products, constant * coordinates[0], shift);
            solution.kept.iter().map(|&slot| products[slot]).collect()
        },
    };
    let inverse = Operator {
        width: solution.rank(),
        times: &|coordinates| {
            let mut weights = solution.whitener.combination(coordinates);
            weights[0] = dot(&solution.intercept_row, coordinates);
            weights
        },
        transposed_times: &|gradient| {
            let mut whitened = solution
                .whitener
                .whiten(&with_zero_constant(&gradient[1..]));
            add_scaled(&mut whitened, gradient[0], &solution.intercept_row);
            whitened
        },
    };
    Ok(columns.spectral_norm(view.context)? * inverse.spectral_norm(view.context)?)
}

/// Of the predictors, centred and of unit length.
pub fn scaled(view: &LeastSquares) -> Result<f64> {
    let solution = view.centred_solution()?;
    let predictors = Scaled::new(&solution);
    let width = predictors.slots.len();
    let columns = Operator {
        width,
        times: &|weights| predictors.times(weights),
        transposed_times: &|coordinates| predictors.transposed_times(coordinates),
    };
    let inverse = Operator {
        width,
        times: &|coordinates| predictors.inverse_times(coordinates),
        transposed_times: &|gradient| predictors.transposed_inverse_times(gradient),
    };
    Ok(columns.spectral_norm(view.context)? * inverse.spectral_norm(view.context)?)
}

/// A solution's predictors as a square matrix of their coordinates. The first axis is the
/// constant's, so leaving it out centres them.
struct Scaled<'a> {
    solution: &'a Solution,
    slots: &'a [usize],
    lengths: Vec<f64>,
    reciprocals: Vec<f64>,
}

impl<'a> Scaled<'a> {
    fn new(solution: &'a Solution) -> Self {
        let slots = &solution.kept[1..];
        let lengths = Vec::from_iter(slots.iter().map(|&slot| solution.centred_length(slot)));
        Self {
            solution,
            slots,
            reciprocals: lengths.iter().map(|length| length.recip()).collect(),
            lengths,
        }
    }

    fn times(&self, weights: &[f64]) -> Vec<f64> {
        let weights = self.spread_over_slots(weights, &self.reciprocals);
        without_constant(self.solution.coordinates.of_combination(&weights))
    }

    fn transposed_times(&self, coordinates: &[f64]) -> Vec<f64> {
        let coordinates = with_zero_constant(coordinates);
        let products = self.solution.coordinates.products_with(&coordinates);
        self.picked_from_slots(&products, &self.reciprocals)
    }

    fn inverse_times(&self, coordinates: &[f64]) -> Vec<f64> {
        let coordinates = with_zero_constant(coordinates);
        let weights = self.solution.whitener.combination(&coordinates);
        self.picked_from_slots(&weights, &self.lengths)
    }

    fn transposed_inverse_times(&self, gradient: &[f64]) -> Vec<f64> {
        let gradient = self.spread_over_slots(gradient, &self.lengths);
        without_constant(self.solution.whitener.whiten(&gradient))
    }

    fn spread_over_slots(&self, values: &[f64], scales: &[f64]) -> Vec<f64> {
        let pairs = values.iter().zip(scales);
        let scaled = Vec::from_iter(pairs.map(|(value, scale)| value * scale));
        self.solution.by_slot(&with_zero_constant(&scaled))
    }

    fn picked_from_slots(&self, values: &[f64], scales: &[f64]) -> Vec<f64> {
        let pairs = self.slots.iter().zip(scales);
        pairs.map(|(&slot, scale)| values[slot] * scale).collect()
    }
}

fn with_zero_constant(values: &[f64]) -> Vec<f64> {
    [&[0.0], values].concat()
}

fn without_constant(mut values: Vec<f64>) -> Vec<f64> {
    values.split_off(1)
}
