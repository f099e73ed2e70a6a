//! `svr` as an estimator.

use super::details::SvrDetails;
use super::machine::Machine;
use super::settings::{KernelSetting, Svr};
use crate::context::Context;
use crate::error::Result;
use crate::estimators::require_predictors;
use crate::formula::Coding;
use crate::model::{Coefficients, Estimate, Estimator, Profile, Sample};
use std::sync::Arc;

impl Estimator for Svr {
    fn profile(&self) -> Profile {
        Profile::without_errors("svr", Coding::Indicators)
    }

    fn fit(&self, sample: &Sample, context: &Context) -> Result<Estimate> {
        require_predictors(sample)?;
        if self.kernel == KernelSetting::Linear && !sample.formula.intercept {
            refuse!("svr always has an intercept"; "remove the 0 or - 1");
        }
        let (machine, outcome) = Machine::fit(
            self,
            &sample.design(context)?,
            &sample.target(),
            sample.frequencies(),
            sample.weights(),
        )?;
        let pairs = sample
            .response
            .values()
            .iter()
            .zip(&outcome.placement.residuals);
        let fitted = pairs.map(|(actual, residual)| actual - residual).collect();
        Ok(Estimate {
            family: None,
            group_effects: Vec::new(),
            coefficients: machine.linear().map(Coefficients::of_linear),
            function: Arc::new(machine),
            parameters: None,
            fitted: Some(fitted),
            details: Arc::new(SvrDetails { outcome }),
        })
    }
}
