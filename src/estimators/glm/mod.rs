//! Generalised linear models.

mod irls;
mod maximum;
mod response;
mod separation;
mod summary;
mod theta;

pub use irls::Linearised;
pub use response::check_response;
pub use theta::{estimate_theta, theta_standard_error};

use crate::context::Context;
use crate::error::Result;
use crate::formula::Coding;
use crate::model::stored::{Restorer, StoredFamily};
use crate::model::{Estimate, Estimator, Family, Profile, Sample, SeSupport};
use crate::stored::{Remarks, Store, Tagged};
use maximum::Maximum;
use std::sync::Arc;
use summary::GlmDetails;

#[derive(Clone, Copy)]
pub struct Glm {
    pub family: Family,
}

impl Estimator for Glm {
    fn profile(&self) -> Profile {
        let name = match self.family {
            Family::LOGISTIC => "logit",
            Family::POISSON => "poisson",
            _ => "glm",
        };
        Profile::new(name, Coding::Contrasts, self.family, SeSupport::Sandwich)
    }

    fn fit(&self, sample: &Sample, context: &Context) -> Result<Estimate> {
        check_response(self.family.distribution, sample)?;
        let maximum = Maximum::find(self.family, sample, context)?;
        let coefficients = maximum.coefficients();
        let rank = maximum.rank as f64;
        Ok(Estimate::linear(
            coefficients,
            rank,
            GlmDetails::new(maximum),
        ))
    }
}

const KIND: &str = "glm";

pub const RESTORERS: &[Restorer] = &[Restorer::Estimator(KIND, restore)];

impl Store for Glm {
    fn store(&self, _: &mut Remarks) -> Result<Tagged> {
        Tagged::new(KIND, StoredFamily::of(self.family))
    }
}

fn restore(stored: &Tagged) -> Result<Arc<dyn Estimator>> {
    let family = stored.fields::<StoredFamily>()?.restore()?;
    Ok(Arc::new(Glm { family }))
}
