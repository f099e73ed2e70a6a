//! The regressions behind the tests of the instruments, each under the model's kind of errors.

use super::stages::Stages;
use crate::context::Context;
use crate::error::Result;
use crate::model::{
    CoordinateCovariance, Dispersion, Inference, Sample, Scores, StandardErrors,
    estimate_covariance,
};
use crate::numeric::columns::{Augmented, Columns};
use crate::numeric::kernels::sum_of_squares;
use crate::numeric::solve::Solution;
use std::borrow::Cow;

/// Least squares on the model's rows, with its weights and absorbed effects.
pub struct Auxiliary<'a> {
    pub stages: &'a Stages,
    pub sample: &'a Sample,
    pub design: &'a dyn Columns,
    pub bread: &'a Solution,
    pub residuals: &'a [f64],
    pub df_resid: f64,
}

impl<'a> Auxiliary<'a> {
    pub fn covariance(&self, errors: StandardErrors) -> Result<CoordinateCovariance<'a>> {
        let covariance = estimate_covariance(self, errors, self.sample, self.design.context())?;
        Ok(CoordinateCovariance {
            covariance: Cow::Owned(covariance),
            bread: self.bread,
            context: self.design.context(),
        })
    }
}

impl Inference for Auxiliary<'_> {
    fn bread(&self) -> &Solution {
        self.bread
    }

    fn df_resid(&self) -> f64 {
        self.df_resid
    }

    fn dispersion(&self) -> Dispersion {
        let rss = sum_of_squares(self.residuals, self.sample.weights());
        Dispersion::Estimated(if self.df_resid > 0.0 {
            rss / self.df_resid
        } else {
            f64::NAN
        })
    }

    fn scores(&self, sample: &Sample, _: &Context) -> Result<Option<Scores>> {
        let residuals = self.residuals.to_vec();
        Ok(Some(Scores::of_least_squares(residuals, sample)))
    }

    fn score_design<'a>(
        &'a self,
        _: &'a Sample,
        context: &'a Context,
    ) -> Result<Box<dyn Columns + 'a>> {
        Ok(Box::new(Augmented::new(
            Some(self.design),
            Vec::new(),
            context,
        )))
    }

    fn whole_leverages<'a>(
        &self,
        of_design: &'a [f64],
        sample: &Sample,
        context: &Context,
    ) -> Result<Cow<'a, [f64]>> {
        self.stages
            .variables
            .whole_leverages(of_design, sample, context)
    }

    fn df_within(&self, clusterings: &[&[u32]], sample: &Sample, context: &Context) -> Result<f64> {
        self.stages.df_within(clusterings, sample, context)
    }
}
