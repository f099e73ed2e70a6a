//! The curvature of the log-likelihood, and how its log-determinant moves with the fit. For normal
//! errors it does not; for the others, Laplace's approximation to REML must allow for it.

use crate::error::Result;
use crate::estimators::features::weight_of;
use crate::estimators::glm::{Curvature, Linearised};
use crate::formula::Design;
use crate::model::{Family, Link, Sample};
use crate::numeric::columns::{Block, Columns, Picks, blocks};
use crate::numeric::kernels::dot;
use crate::numeric::linear::Linear;
use crate::numeric::solve::Solution;
use nalgebra::DVector;

/// On the link's scale. A central difference with this step is good to nine digits.
const STEP: f64 = 1e-5;

/// One observation's score, and the weight that REML goes by: its observed curvature, or the
/// expected one in a family where that could be negative.
pub fn linearise(family: Family, y: f64, eta: f64) -> Linearised {
    Linearised::with(Curvature::best_for(family), family, y, eta)
}

fn weight_slope(family: Family, y: f64, eta: f64) -> f64 {
    let step = match family.link {
        Link::Identity | Link::Inverse => STEP * eta.abs(),
        _ => STEP,
    };
    let weight = |eta: f64| linearise(family, y, eta).weight;
    let slope = (weight(eta + step) - weight(eta - step)) / (2.0 * step);
    if slope.is_finite() { slope } else { 0.0 }
}

/// The derivatives of log det(XᵀWX + penalties).
pub struct LogDetGradient {
    /// In each row's weight.
    pub by_weight: Vec<f64>,
    /// In the coefficient of each shifted slot.
    pub by_slot: DVector<f64>,
    /// The inverse matrix times `by_slot`. At a row, this is the derivative in the row's score.
    pub by_score: Linear,
}

impl LogDetGradient {
    /// `bread` is the penalised solution under the weights at `eta`.
    pub fn at(
        family: Family,
        sample: &Sample,
        design: &Design,
        eta: &[f64],
        bread: &Solution,
    ) -> Result<Self> {
        let shift = &bread.linear.shift;
        let by_weight = bread.whitener.squared_lengths(design, shift)?;
        let response = sample.response.values();
        let prior = sample.weights();
        let by_eta = |row: usize| {
            let slope = weight_slope(family, response[row], eta[row]);
            by_weight[row] * slope * weight_of(prior, row)
        };
        let by_slot = slot_products(design, shift, by_eta)?;
        let whitened = bread.whitener.whiten(by_slot.as_slice());
        let by_score = Linear {
            weights: bread.whitener.combination(&whitened),
            shift: shift.clone(),
        };
        Ok(Self {
            by_weight,
            by_slot,
            by_score,
        })
    }
}

/// The product of each slot, less its shift, with a value for each row.
fn slot_products(
    design: &Design,
    shift: &[f64],
    value: impl Fn(usize) -> f64,
) -> Result<DVector<f64>> {
    let layout = design.layout();
    let mut products = DVector::zeros(layout.slots);
    let mut block = Block::default();
    for rows in blocks(0..design.row_count(), layout.block_rows()) {
        let values: Vec<f64> = rows.clone().map(&value).collect();
        design.fill(&Picks::Range(rows), &mut block)?;
        products[0] += values.iter().sum::<f64>();
        for (index, &slot) in layout.dense.iter().enumerate() {
            products[slot] += dot(block.column(index), &values);
        }
        for (row, slot, entry) in block.coded() {
            products[slot] += entry * values[row];
        }
    }
    for slot in 1..layout.slots {
        products[slot] -= shift[slot] * products[0];
    }
    Ok(products)
}
