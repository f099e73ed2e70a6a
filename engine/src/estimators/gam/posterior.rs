//! The coefficients' distribution when the penalty is read as a prior. Its covariance allows for
//! the bias of smoothing, so bands cover the true curve as often as they say, on average along it
//! (Nychka 1988).
//!
//! No penalty holds back a line or a parametric term, so rows can be separated as in `glm`. The fit
//! is then that of the other rows.

use super::iteration::smooth;
use super::significance::edf_by_slot;
use super::smoothed::Smoothed;
use crate::context::Context;
use crate::error::Result;
use crate::estimators::glm::{Linearised, linear_predictor};
use crate::formula::SmoothCurve;
use crate::model::{
    Coefficients, Dispersion, Family, Inference, NotEstimable, NullSpace, Sample, Scores,
    with_baselines_left_out,
};
use crate::numeric::solve::Solution;
use std::sync::OnceLock;

/// The last step was under 10⁻⁴ of a standard error, and what it leaves is much smaller.
const ITERATION_ERROR: f64 = 1e-8;

pub struct Posterior {
    /// Of the rows that are not separated.
    pub fit: Smoothed,
    null_space: NullSpace,
    /// By slot.
    edfs: Vec<f64>,
    /// Their sum: the effective number of parameters.
    pub edf: f64,
    /// The observations that are not separated.
    informative: f64,
    /// For each row of the sample; empty if there is no separation.
    is_separated: Vec<bool>,
    pub null_deviance: OnceLock<f64>,
}

impl Posterior {
    pub fn find(family: Family, sample: &Sample, context: &Context) -> Result<Self> {
        let mut fit = smooth(family, sample, context)?;
        fit.solution = with_baselines_left_out(fit.solution, &sample.recipe, context)?;
        let slots = sample.recipe.coefficient_slots();
        let mut null_space = NullSpace::of_solution(&fit.solution, slots, NotEstimable::Aliased);
        let mut is_separated = vec![false; sample.rows.len()];
        while let Some(mut rest) = without_drifting(&fit, sample, &mut is_separated, context)? {
            let left_out: Vec<usize> = null_space.directions.iter().map(|it| it.slot).collect();
            rest.solution = rest.solution.leaving_out_first(&left_out, context)?;
            let kept = fit.solution.kept;
            let unbounded = NullSpace::of_solution(&rest.solution, kept, NotEstimable::Separated);
            null_space.directions.extend(unbounded.directions);
            fit = rest;
        }
        if !is_separated.contains(&true) {
            is_separated.clear();
        }
        let edfs = edf_by_slot(&fit.solution, &fit.penalties);
        Ok(Self {
            edf: edfs.iter().sum(),
            edfs,
            fit,
            null_space,
            informative: sample.n() - sample.observations_where(&is_separated),
            is_separated,
            null_deviance: OnceLock::new(),
        })
    }

    pub fn coefficients(&self) -> Coefficients {
        Coefficients::with_null_space(&self.fit.solution, self.null_space.clone())
    }

    pub fn edf_of(&self, curve: &SmoothCurve) -> f64 {
        curve.slots.iter().map(|&slot| self.edfs[slot]).sum()
    }

    pub fn pearson_dispersion(&self) -> f64 {
        if self.df_resid() > 0.0 {
            self.fit.pearson / self.df_resid()
        } else {
            f64::NAN
        }
    }
}

/// The fit without the rows that drift in `fit`, which it marks, if they alone inform a direction.
fn without_drifting(
    fit: &Smoothed,
    sample: &Sample,
    is_separated: &mut [bool],
    context: &Context,
) -> Result<Option<Smoothed>> {
    if fit.drifting.is_empty() {
        return Ok(None);
    }
    let unmarked = |marks: &[bool]| -> Vec<u32> {
        let rows = 0..marks.len() as u32;
        rows.filter(|&row| !marks[row as usize]).collect()
    };
    let mut marks = is_separated.to_vec();
    let fitted = unmarked(&marks);
    for &position in &fit.drifting {
        marks[fitted[position] as usize] = true;
    }
    let positions = unmarked(&marks);
    if positions.is_empty() && sample.rows.is_fold() {
        return Ok(None);
    } else if positions.is_empty() {
        refuse!("separation: {} is predicted perfectly in every row, so no estimate is finite",
            sample.response_scale.label(); "drop the term that predicts it");
    }
    let rest = sample.subset(&positions, sample.rows.filter(|row| !marks[row]));
    let rest = smooth(fit.family.as_asked(), &rest, context)?;
    if rest.solution.rank() == fit.solution.rank() {
        return Ok(None);
    }
    is_separated.copy_from_slice(&marks);
    Ok(Some(rest))
}

impl Inference for Posterior {
    fn bread(&self) -> &Solution {
        &self.fit.solution
    }

    fn parameters(&self) -> f64 {
        self.edf
    }

    fn df_resid(&self) -> f64 {
        (self.informative - self.edf).max(0.0)
    }

    fn is_separated(&self) -> &[bool] {
        &self.is_separated
    }

    fn dispersion(&self) -> Dispersion {
        let pearson = self.pearson_dispersion();
        match self.fit.family.distribution.has_dispersion() {
            true => Dispersion::Estimated(pearson),
            false => Dispersion::Unit { pearson },
        }
    }

    fn scores(&self, sample: &Sample, context: &Context) -> Result<Option<Scores>> {
        let values = linear_predictor(self.bread(), sample, &sample.design(context)?)?;
        let mut residuals = vec![0.0; values.len()];
        let mut weights = vec![0.0; values.len()];
        for (row, &y) in sample.response.values().iter().enumerate() {
            if self.is_separated.get(row) != Some(&true) {
                let own = Linearised::at(self.fit.family, y, values[row]);
                residuals[row] = own.score * sample.precision(row);
                weights[row] = own.weight * sample.precision(row);
            }
        }
        let is_iterated = self.fit.family != Family::GAUSSIAN;
        Ok(Some(Scores {
            residuals,
            working_weights: Some(weights),
            iteration_error: f64::from(is_iterated) * ITERATION_ERROR,
        }))
    }

    fn prior_precisions(&self) -> Option<Vec<f64>> {
        let dispersion = match self.dispersion() {
            Dispersion::Estimated(dispersion) => dispersion,
            _ => 1.0,
        };
        Some(
            self.fit
                .penalties
                .iter()
                .map(|it| dispersion * it)
                .collect(),
        )
    }
}
