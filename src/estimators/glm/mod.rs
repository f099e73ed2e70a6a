//! Generalised linear models: logistic and Poisson regression.

mod irls;
mod maximum;
mod separation;
mod summary;

use crate::context::Context;
use crate::error::{Located, Result};
use crate::formula::Coding;
use crate::model::stored::{Restorer, StoredFamily};
use crate::model::{Distribution, Estimate, Estimator, Family, Profile, Sample, SeSupport};
use crate::stored::{Remarks, Store, Tagged, require};
use crate::words::exact;
use maximum::Maximum;
use std::sync::Arc;
use summary::GlmDetails;

#[derive(Clone, Copy)]
pub struct Glm {
    pub family: Family,
}

impl Estimator for Glm {
    fn profile(&self) -> Profile {
        let name = match self.family.distribution {
            Distribution::Gaussian => "ols",
            Distribution::Binomial => "logit",
            Distribution::Poisson => "poisson",
        };
        Profile {
            name,
            coding: Coding::Contrasts,
            family: self.family,
            se_support: SeSupport::Sandwich,
        }
    }

    fn fit(&self, sample: &Sample, context: &Context) -> Result<Estimate> {
        check_response(self.family.distribution, sample)
            .at(&sample.response_scale.variable.span)?;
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

fn check_response(distribution: Distribution, sample: &Sample) -> Result<()> {
    let values = sample.response.values();
    let name = sample.response_scale.label();
    if let Some(position) = values.iter().position(|&y| !distribution.admits(y)) {
        let value = exact(values[position]);
        let row = sample.rows.id(position) + 1;
        return Err(match distribution {
            Distribution::Binomial => {
                error!("logit needs a response of two values, and {name} is {value} in row {row}";
                    "use 0 and 1, two texts, or a comparison: I({name} > 0) ~ …")
            }
            Distribution::Poisson => {
                error!("poisson needs counts, and {name} is {value} in row {row}";
                    "for a rate, model the count and add offset(log(exposure))")
            }
            Distribution::Gaussian => {
                error!("{name} is {value} in row {row}"; "filter that row out")
            }
        });
    }
    let first = distribution.boundary(values[0]);
    if first.is_some() && values.iter().all(|&y| distribution.boundary(y) == first) {
        refuse!("{name} is the same in every row, so there is nothing to explain";
            "the rows must include other outcomes");
    }
    Ok(())
}

const KIND: &str = "glm";

pub const RESTORERS: &[Restorer] = &[Restorer::Estimator(KIND, restore)];

impl Store for Glm {
    fn store(&self, _: &mut Remarks) -> Result<Tagged> {
        Tagged::new(KIND, StoredFamily::of(self.family))
    }
}

fn restore(stored: &Tagged) -> Result<Arc<dyn Estimator>> {
    let family = stored.fields::<StoredFamily>()?.restore();
    let is_known = [Family::LOGISTIC, Family::POISSON].contains(&family);
    require(is_known, "no command fits this distribution with this link")?;
    Ok(Arc::new(Glm { family }))
}
