//! The estimator, and its place in a model file.

use super::interior::held;
use super::maximum::Maximum;
use super::scanned::check_any_response;
use super::summary::GlmDetails;
use crate::context::Context;
use crate::error::Result;
use crate::formula::Coding;
use crate::model::stored::{Restorer, StoredFamily};
use crate::model::{Estimate, Estimator, Family, Fit, PartsTaken, Profile, Sample, SeSupport};
use crate::stored::{Remarks, Store, Tagged};
use std::mem::take;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct Glm {
    /// An infinite θ is estimated, and a finite one is kept.
    pub family: Family,
}

/// The same model, such that its parts are fitted at its own θ, and their deviances compare.
pub fn holding_theta(fit: &Fit) -> Fit {
    let mut same = fit.clone();
    if fit.family().distribution.theta().is_some() && fit.spec.name() == "glm" {
        let family = held(fit.family());
        same.spec.estimator = Arc::new(Glm { family });
    }
    same
}

impl Estimator for Glm {
    fn profile(&self) -> Profile {
        let name = match self.family {
            Family::LOGISTIC => "logit",
            Family::POISSON => "poisson",
            _ => "glm",
        };
        Profile {
            parts: PartsTaken {
                absorbed: self.family == Family::POISSON,
                ..PartsTaken::default()
            },
            scans: true,
            ..Profile::new(name, Coding::Contrasts, self.family, SeSupport::Sandwich)
        }
    }

    fn is_plain_linear(&self) -> bool {
        true
    }

    fn fit(&self, sample: &Sample, context: &Context) -> Result<Estimate> {
        check_any_response(self.family.distribution, sample, context)?;
        let mut maximum = Maximum::find(self.family, sample, context)?;
        let coefficients = maximum.coefficients();
        let rank = maximum.rank as f64;
        let absorbed = maximum.absorbed.as_mut();
        let (group_effects, fitted) = absorbed
            .map(|it| (take(&mut it.group_effects), it.means()))
            .unzip();
        Ok(Estimate {
            group_effects: group_effects.unwrap_or_default(),
            fitted,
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
