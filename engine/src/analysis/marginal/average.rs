//! An average of predictions with its gradient, and its way through the delta method.

use crate::model::{Fit, Quantity};
use crate::numeric::Matrix;
use crate::numeric::kernels::{add_scaled, dot};

#[derive(Clone)]
pub(super) struct Average {
    /// NaN where some term has no value.
    pub value: f64,
    /// In the coefficients, by slot. Empty for a model that has none.
    pub gradient: Vec<f64>,
    /// Independent parts of the error that absorbed effects add. Empty if they add none.
    pub own_error: Vec<f64>,
}

impl Average {
    pub fn undefined(slots: usize) -> Self {
        Self::constant(f64::NAN, slots)
    }

    pub fn constant(value: f64, slots: usize) -> Self {
        Self {
            value,
            gradient: vec![0.0; slots],
            own_error: Vec::new(),
        }
    }

    fn own_error_less(&self, other: &Self) -> Vec<f64> {
        let part = |of: &Self, index: usize| of.own_error.get(index).copied().unwrap_or(0.0);
        let indices = 0..self.own_error.len().max(other.own_error.len());
        indices.map(|at| part(self, at) - part(other, at)).collect()
    }

    pub fn less(mut self, other: &Self) -> Self {
        self.value -= other.value;
        self.own_error = self.own_error_less(other);
        add_scaled(&mut self.gradient, -1.0, &other.gradient);
        self
    }
}

/// Their values, and their gradients as rows. What is not finite is missing, with no gradient.
fn values_and_jacobian(averages: &[Average], slots: usize) -> (Vec<f64>, Matrix) {
    let mut values = vec![f64::NAN; averages.len()];
    let mut jacobian = Matrix::zeros(averages.len(), slots);
    for (row, average) in averages.iter().enumerate() {
        if average.value.is_finite() {
            values[row] = average.value;
            jacobian.row_mut(row).copy_from_slice(&average.gradient);
        }
    }
    (values, jacobian)
}

pub(super) fn quantities(fit: &Fit, averages: &[Average]) -> Vec<Quantity> {
    let Some(coefficients) = fit.coefficients() else {
        let values = averages.iter().map(|average| average.value);
        return values.map(Quantity::without_error).collect();
    };
    let (values, jacobian) = values_and_jacobian(averages, coefficients.slots());
    let mut quantities = coefficients.delta(&values, &jacobian);
    for (quantity, average) in quantities.iter_mut().zip(averages) {
        finish_error(quantity, &average.own_error);
    }
    quantities
}

/// For each pair of positions, the second average less the first.
pub(super) fn differences(fit: &Fit, averages: &[Average], pairs: &[[usize; 2]]) -> Vec<Quantity> {
    let Some(coefficients) = fit.coefficients() else {
        let difference = |&[a, b]: &[usize; 2]| averages[b].value - averages[a].value;
        let values = pairs.iter().map(difference);
        return values.map(Quantity::without_error).collect();
    };
    let (values, jacobian) = values_and_jacobian(averages, coefficients.slots());
    let mut quantities = coefficients.delta_of_pairs(&values, &jacobian, pairs);
    for (quantity, &[a, b]) in quantities.iter_mut().zip(pairs) {
        finish_error(quantity, &averages[b].own_error_less(&averages[a]));
    }
    quantities
}

fn finish_error(quantity: &mut Quantity, own_error: &[f64]) {
    if quantity.estimate.is_nan() {
        quantity.se = f64::NAN;
    } else if !own_error.is_empty() {
        quantity.se = (quantity.se * quantity.se + dot(own_error, own_error)).sqrt();
    }
}
