//! Condition numbers of a least-squares design.

use crate::context::Context;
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
            let mut whitened = solution.whitener.whiten(&[&[0.0], &gradient[1..]].concat());
            add_scaled(&mut whitened, gradient[0], &solution.intercept_row);
            whitened
        },
    };
    Ok(columns.spectral_norm(view.context)? * inverse.spectral_norm(view.context)?)
}

/// Of the predictors, centred and of unit length.
pub fn scaled(view: &LeastSquares) -> Result<f64> {
    of_predictors(&*view.centred_solution()?, view.context)
}

/// The solution has the constant, whose axis and slot come first.
fn of_predictors(solution: &Solution, context: &Context) -> Result<f64> {
    let predictors = &solution.kept[1..];
    let lengths = Vec::from_iter(predictors.iter().map(|&it| solution.centred_length(it)));
    let reciprocals = Vec::from_iter(lengths.iter().map(|length| length.recip()));
    let to_slots = |values: &[f64], scales: &[f64]| {
        let scaled = values
            .iter()
            .zip(scales)
            .map(|(value, scale)| value * scale);
        solution.by_slot(&Vec::from_iter([0.0].into_iter().chain(scaled)))
    };
    let from_slots = |values: Vec<f64>, scales: &[f64]| {
        let pairs = predictors.iter().zip(scales);
        Vec::from_iter(pairs.map(|(&slot, scale)| values[slot] * scale))
    };
    let with_constant = |coordinates: &[f64]| [&[0.0], coordinates].concat();
    let Solution {
        coordinates,
        whitener,
        ..
    } = solution;
    let columns = Operator {
        width: predictors.len(),
        times: &|it| {
            coordinates
                .of_combination(&to_slots(it, &reciprocals))
                .split_off(1)
        },
        transposed_times: &|it| {
            from_slots(coordinates.products_with(&with_constant(it)), &reciprocals)
        },
    };
    let inverse = Operator {
        width: predictors.len(),
        times: &|it| from_slots(whitener.combination(&with_constant(it)), &lengths),
        transposed_times: &|it| whitener.whiten(&to_slots(it, &lengths)).split_off(1),
    };
    Ok(columns.spectral_norm(context)? * inverse.spectral_norm(context)?)
}
