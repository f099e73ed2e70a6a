//! The penalties as an estimator.

use super::details::PenalisedDetails;
use super::settings::Penalised;
use crate::context::Context;
use crate::error::Result;
use crate::estimators::glm::Glm;
use crate::estimators::{ols, require_predictors};
use crate::formula::Coding;
use crate::model::{Coefficients, Estimate, Estimator, Family, Profile, Sample, SeSupport};
use crate::resample::Validation;

impl Estimator for Penalised {
    fn profile(&self) -> Profile {
        let name = match self.mix {
            0.0 => "ridge",
            1.0 => "lasso",
            _ => "enet",
        };
        Profile {
            scans: true,
            ..Profile::new(name, Coding::Contrasts, self.family, SeSupport::None)
        }
    }

    fn validation(&self) -> Option<&Validation> {
        Some(&self.validation)
    }

    fn fit(&self, sample: &Sample, context: &Context) -> Result<Estimate> {
        require_predictors(sample)?;
        let path = self.solve(sample, context)?;
        let coefficients = match self.lambdas[..] {
            [0.0] => unpenalised(self.family, sample, context)?,
            _ => None,
        };
        let coefficients =
            coefficients.unwrap_or_else(|| Coefficients::of_linear(path.chosen_fit().clone()));
        let parameters = path.effective_parameters;
        let settings = self.clone();
        Ok(Estimate {
            family: Some(path.family),
            ..Estimate::linear(
                coefficients,
                parameters,
                PenalisedDetails { settings, path },
            )
        })
    }
}

/// With no penalty, nothing settles the estimates of dependent columns, or bounds them under
/// separation.
fn unpenalised(family: Family, sample: &Sample, context: &Context) -> Result<Option<Coefficients>> {
    match family {
        Family::GAUSSIAN => ols::coefficients(sample, context).map(Some),
        _ => Ok(Glm { family }.fit(sample, context)?.coefficients),
    }
}
