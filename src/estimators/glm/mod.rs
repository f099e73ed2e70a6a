//! Generalised linear models.

mod interior;
mod irls;
mod likelihood;
mod linearised;
mod maximum;
mod notes;
mod response;
mod separation;
mod start;
mod summary;
mod theta;
mod working;

pub use irls::linear_predictor;
pub use likelihood::loglik;
pub use linearised::{Curvature, Linearised};
pub use notes::{overdispersion_note, units_note};
pub use response::check_response;
pub use theta::estimate_theta;

use crate::context::Context;
use crate::error::Result;
use crate::formula::Coding;
use crate::model::stored::{Restorer, StoredFamily};
use crate::model::{Distribution, Estimate, Estimator, Family, Fit, Profile, Sample, SeSupport};
use crate::stored::{Remarks, Store, Tagged};
use maximum::Maximum;
use std::sync::Arc;
use summary::GlmDetails;

#[derive(Clone, Copy)]
pub struct Glm {
    /// An infinite θ is estimated, and a finite one is kept.
    pub family: Family,
}

/// The same model, such that its parts are fitted at its own θ, and their deviances compare.
pub fn holding_theta(fit: &Fit) -> Fit {
    let mut held = fit.clone();
    let mut family = fit.family();
    if family.distribution.theta().is_some() && fit.spec.name() == "glm" {
        if family.distribution == Distribution::NEGBIN {
            family.distribution = Distribution::Poisson;
        }
        held.spec.estimator = Arc::new(Glm { family });
    }
    held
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
        Ok(Estimate {
            family: Some(maximum.family),
            ..Estimate::linear(coefficients, rank, GlmDetails::new(maximum))
        })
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
    let family = stored.fields::<StoredFamily>()?.restore()?.as_asked();
    Ok(Arc::new(Glm { family }))
}
