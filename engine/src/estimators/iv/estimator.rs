//! The estimator, and its place in a model file.

use super::details::IvDetails;
use super::stages::Stages;
use super::variables::Variables;
use crate::context::Context;
use crate::error::Result;
use crate::estimators::absorbed::Within;
use crate::estimators::ols::Ols;
use crate::model::stored::Restorer;
use crate::model::{
    Coefficients, Estimate, Estimator, Inference, PartsTaken, Profile, Sample, Weights,
};
use crate::stored::{Remarks, Store, Tagged};
use std::sync::Arc;

const KIND: &str = "iv";

pub const RESTORERS: &[Restorer] = &[Restorer::Estimator(KIND, |_| Ok(Arc::new(Iv)))];

pub struct Iv;

impl Estimator for Iv {
    fn profile(&self) -> Profile {
        Profile {
            name: KIND,
            parts: PartsTaken {
                absorbed: true,
                instruments: true,
                random: false,
            },
            ..Ols.profile()
        }
    }

    fn fit(&self, sample: &Sample, context: &Context) -> Result<Estimate> {
        // An update may have taken out the last instrumented term.
        let Some(first_stage) = sample.formula.first_stage() else {
            return Ols.fit(sample, context);
        };
        if matches!(sample.roles.weights, Some(Weights::Estimated(_))) {
            refuse!("variance= takes the residuals of least squares, so iv cannot keep it";
                "write weights=none in its place, with se=hc1 for unequal variance");
        }
        let within = within_groups(sample, context)?;
        let variables = Variables::new(&first_stage, within.as_ref(), sample, context)?;
        let stages = Stages::new(variables, sample, context)?;
        // Some of the rows may leave a coefficient undetermined, which is then aliased.
        if !sample.rows.is_resampled() {
            stages.require_identified(sample, context)?;
        }
        let coefficients = Coefficients::of_solution(&stages.second, &sample.recipe);
        let group_effects = within.map(|within| within.group_effects(&coefficients));
        let parameters = stages.parameters();
        Ok(Estimate {
            group_effects: group_effects.unwrap_or_default(),
            ..Estimate::linear(coefficients, parameters, IvDetails::new(stages, sample))
        })
    }
}

fn within_groups<'a>(sample: &'a Sample, context: &'a Context) -> Result<Option<Within<'a>>> {
    if sample.absorbed.is_empty() {
        return Ok(None);
    }
    let design = sample.design(context)?;
    Within::fit(sample, &design, &sample.target(), sample.weights(), context).map(Some)
}

impl Store for Iv {
    fn store(&self, _: &mut Remarks) -> Result<Tagged> {
        Tagged::bare(KIND)
    }
}
