//! An average of predictions with its gradient, and its way through the delta method.

use crate::model::{Fit, Quantity};
use crate::numeric::Matrix;
use crate::numeric::kernels::add_scaled;

#[derive(Clone)]
pub(super) struct Average {
    /// NaN where some term has no value.
    pub value: f64,
    /// In the coefficients, by slot. Empty for a model that has none.
    pub gradient: Vec<f64>,
}

impl Average {
    pub fn undefined(slots: usize) -> Self {
        Self {
            value: f64::NAN,
            gradient: vec![0.0; slots],
        }
    }

    pub fn less(mut self, other: &Self) -> Self {
        self.value -= other.value;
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
    without_errors_of_missing(coefficients.delta(&values, &jacobian))
}

/// For each pair of positions, the second average less the first.
pub(super) fn differences(fit: &Fit, averages: &[Average], pairs: &[[usize; 2]]) -> Vec<Quantity> {
    let Some(coefficients) = fit.coefficients() else {
        let difference = |&[a, b]: &[usize; 2]| averages[b].value - averages[a].value;
        let values = pairs.iter().map(difference);
        return values.map(Quantity::without_error).collect();
    };
    let (values, jacobian) = values_and_jacobian(averages, coefficients.slots());
    without_errors_of_missing(coefficients.delta_of_pairs(&values, &jacobian, pairs))
}

fn without_errors_of_missing(mut quantities: Vec<Quantity>) -> Vec<Quantity> {
    for quantity in &mut quantities {
        if quantity.estimate.is_nan() {
            quantity.se = f64::NAN;
        }
    }
    quantities
}
