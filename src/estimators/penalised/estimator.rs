//! The penalties as an estimator.

use super::details::PenalisedDetails;
use super::settings::Penalised;
use crate::context::Context;
use crate::error::Result;
use crate::estimators::{ols, require_predictors};
use crate::formula::Coding;
use crate::model::{Coefficients, Estimate, Estimator, Profile, Sample};
use crate::resample::Validation;

impl Estimator for Penalised {
    fn profile(&self) -> Profile {
        let name = match self.mix {
            0.0 => "ridge",
            1.0 => "lasso",
            _ => "enet",
        };
        Profile::without_errors(name, Coding::Contrasts)
    }

    fn validation(&self) -> Option<&Validation> {
        Some(&self.validation)
    }

    fn fit(&self, sample: &Sample, context: &Context) -> Result<Estimate> {
        require_predictors(sample)?;
        let path = self.solve(sample, context)?;
        let coefficients = if self.lambdas == [0.0] {
            // With no penalty, nothing settles the estimates of dependent columns.
            ols::coefficients(sample, context)?
        } else {
            Coefficients::of_linear(path.chosen_fit().clone())
        };
        let parameters = path.effective_parameters;
        let settings = self.clone();
        Ok(Estimate::linear(
            coefficients,
            parameters,
            PenalisedDetails { settings, path },
        ))
    }
}
