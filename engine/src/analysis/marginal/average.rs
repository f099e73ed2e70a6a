//! An average of predictions with its gradient, and its way through the delta method.

use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::model::{Fit, Quantity};
use crate::numeric::kernels::dot;
use crate::numeric::sparse::{SparseVector, as_rows};

/// The delta method holds a row of the Jacobian, and two transforms of that.
const COPIES_OF_A_JACOBIAN: f64 = 3.0;

#[derive(Clone)]
pub(super) struct Average {
    /// NaN where some term has no value.
    pub value: f64,
    /// In the coefficients, by slot. Empty for a model that has none.
    pub gradient: SparseVector,
    /// Independent parts of the error that absorbed effects add. Empty if they add none.
    pub own_error: Vec<f64>,
}

impl Average {
    pub fn undefined() -> Self {
        Self::constant(f64::NAN)
    }

    pub fn constant(value: f64) -> Self {
        Self {
            value,
            gradient: SparseVector::default(),
            own_error: Vec::new(),
        }
    }

    /// The numbers that it takes in memory.
    pub fn size(&self) -> usize {
        2 * self.gradient.entries().len() + self.own_error.len()
    }

    /// Adds a multiple of some sums of a design's rows to the gradient, in all but the constant.
    pub fn add_to_slopes(&mut self, factor: f64, sums: &SparseVector) {
        self.gradient
            .add_scaled(factor, &sums.only(|slot| slot > 0));
    }

    fn own_error_less(&self, other: &Self) -> Vec<f64> {
        let part = |of: &Self, index: usize| of.own_error.get(index).copied().unwrap_or(0.0);
        let indices = 0..self.own_error.len().max(other.own_error.len());
        indices.map(|at| part(self, at) - part(other, at)).collect()
    }

    pub fn less(mut self, other: &Self) -> Self {
        self.value -= other.value;
        self.own_error = self.own_error_less(other);
        self.gradient.add_scaled(-1.0, &other.gradient);
        self
    }
}

/// What is not finite is missing, with no gradient.
fn values_and_gradients<'a>(
    averages: &'a [Average],
    missing: &'a Average,
) -> (Vec<f64>, Vec<&'a SparseVector>) {
    let finite = |it: &'a Average| if it.value.is_finite() { it } else { missing };
    let averages = averages.iter().map(finite);
    averages.map(|it| (it.value, &it.gradient)).unzip()
}

pub(super) fn quantities(
    fit: &Fit,
    averages: &[Average],
    context: &Context,
) -> Result<Vec<Quantity>> {
    let Some(coefficients) = fit.coefficients() else {
        let values = averages.iter().map(|average| average.value);
        return Ok(values.map(Quantity::without_error).collect());
    };
    let missing = Average::undefined();
    let (values, gradients) = values_and_gradients(averages, &missing);
    let mut quantities = coefficients.delta_of_sparse(&values, &gradients, context)?;
    for (quantity, average) in quantities.iter_mut().zip(averages) {
        finish_error(quantity, &average.own_error);
    }
    Ok(quantities)
}

/// For each pair of positions, the second average less the first.
pub(super) fn differences(
    fit: &Fit,
    averages: &[Average],
    pairs: &[[usize; 2]],
) -> Result<Vec<Quantity>> {
    let Some(coefficients) = fit.coefficients() else {
        let difference = |&[a, b]: &[usize; 2]| averages[b].value - averages[a].value;
        let values = pairs.iter().map(difference);
        return Ok(values.map(Quantity::without_error).collect());
    };
    let numbers = COPIES_OF_A_JACOBIAN * averages.len() as f64 * coefficients.slots() as f64;
    require_memory(numbers, "the standard errors of so many differences")?;
    let missing = Average::undefined();
    let (values, gradients) = values_and_gradients(averages, &missing);
    let jacobian = as_rows(&gradients, coefficients.slots());
    let mut quantities = coefficients.delta_of_pairs(&values, &jacobian, pairs);
    for (quantity, &[a, b]) in quantities.iter_mut().zip(pairs) {
        finish_error(quantity, &averages[b].own_error_less(&averages[a]));
    }
    Ok(quantities)
}

fn finish_error(quantity: &mut Quantity, own_error: &[f64]) {
    if quantity.estimate.is_nan() {
        quantity.se = f64::NAN;
    } else if !own_error.is_empty() {
        quantity.se = (quantity.se * quantity.se + dot(own_error, own_error)).sqrt();
    }
}
