//! A fit at its chosen smoothness, and the direct route to it under normal errors.

use super::mixed::{MixedModel, Penalties};
use super::reml::{Scale, choose};
use crate::context::Context;
use crate::error::Result;
use crate::model::{Family, Sample};
use crate::numeric::solve::{Solution, least_squares};
use nalgebra::DVector;

pub struct Smoothed {
    pub family: Family,
    /// Under the expected weights.
    pub solution: Solution,
    /// By slot.
    pub penalties: Vec<f64>,
    pub deviance: f64,
    pub pearson: f64,
    pub has_converged: bool,
    /// The positions of the rows whose means head for an end of the response's range.
    pub drifting: Vec<usize>,
}

impl Smoothed {
    /// From one pass over the rows.
    pub fn by_least_squares(
        penalties: &Penalties,
        sample: &Sample,
        context: &Context,
    ) -> Result<Self> {
        let free = least_squares(&sample.problem(&sample.design(context)?, &sample.target()))?;
        let model = MixedModel::new(penalties, &free, None, context)?;
        let log_lambdas = choose(&model, Scale::Profiled(sample.n()), None, context)?;
        let solution = model.solve(&log_lambdas, context)?;
        let penalised = penalties.slots.iter().map(|&it| solution.coefficients[it]);
        let rss = match model.is_exact_without_curves() {
            true => 0.0,
            false => free.rss + model.excess_rss(&DVector::from_vec(penalised.collect())),
        };
        Ok(Self {
            family: Family::GAUSSIAN,
            solution,
            penalties: penalties.by_slot(&log_lambdas),
            deviance: rss,
            pearson: rss,
            has_converged: true,
            drifting: Vec::new(),
        })
    }
}
