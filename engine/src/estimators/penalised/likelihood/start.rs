//! What is settled before a path starts: the negative binomial's θ, and a first intercept.

use crate::context::Context;
use crate::error::Result;
use crate::estimators::deviance::Observed;
use crate::estimators::glm::{Glm, Linearised, check_any_response};
use crate::model::{Estimator, Family, Sample, Survey};
use crate::numeric::stats::weighted_mean;

/// With fewer observations to a column, the unpenalised fit absorbs much of the overdispersion.
const OBSERVATIONS_PER_COLUMN: f64 = 5.0;

/// Whether θ is that of the unpenalised model with every term, and not with none.
pub fn takes_theta_from_all_terms(sample: &Sample) -> bool {
    sample.n() >= OBSERVATIONS_PER_COLUMN * sample.recipe.layout.slots as f64
}

/// The family for a whole path. Deviances under different θ could not be compared, so it has one.
pub fn family_for(asked: Family, sample: &Sample, context: &Context) -> Result<Family> {
    check_any_response(asked.distribution, sample, context)?;
    if asked.distribution.theta().is_none() {
        return Ok(asked);
    }
    let unpenalised = Glm { family: asked };
    let estimate = if takes_theta_from_all_terms(sample) {
        unpenalised.fit(sample, context)?
    } else {
        let no_terms = sample.with_formula(sample.formula.with_terms(&[]), context)?;
        unpenalised.fit(&no_terms, context)?
    };
    Ok(estimate.family.unwrap_or(asked))
}

/// The fit of a constant mean.
pub struct ConstantMean {
    /// Exact unless there is an offset.
    pub intercept: f64,
    pub working_weight: f64,
}

impl ConstantMean {
    pub fn of(family: Family, observed: &Observed) -> Self {
        let mean_of = |values| weighted_mean(values, observed.weights.as_deref());
        Self::at(
            family,
            mean_of(&observed.response),
            mean_of(&observed.offset),
        )
    }

    pub fn of_survey(family: Family, survey: &Survey) -> Self {
        let mean = survey.response.mean;
        Self::at(family, mean, mean - survey.target.mean)
    }

    fn at(family: Family, mut mean: f64, mean_offset: f64) -> Self {
        // A fold may train on one outcome alone.
        if family.distribution.boundary(mean).is_some() {
            mean = family.distribution.starting_mean(mean);
        }
        let eta = family.link.linkfun(mean);
        Self {
            intercept: eta - mean_offset,
            working_weight: Linearised::at(family, mean, eta).weight,
        }
    }
}
