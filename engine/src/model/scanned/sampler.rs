//! A scanned sample, one batch at a time.

use crate::context::Context;
use crate::error::Result;
use crate::formula::{Recipe, Variable};
use crate::model::response::ResponseScale;
use crate::model::roles::Roles;
use crate::model::sample::{Preparation, Sample};
use crate::model::weighting::Weighting;
use crate::numeric::moments::Problem;
use crate::numeric::regression::Reduction;
use crate::scan::{ColumnSet, Posed, Poser};
use crate::table::Rows;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// All that a sample learnt.
#[derive(Clone, Serialize, Deserialize)]
pub struct Sampler {
    pub recipe: Arc<Recipe>,
    pub response_scale: ResponseScale,
    pub preparation: Preparation,
    /// Its clusters have learnt.
    pub roles: Roles,
    pub weights: Option<Variable>,
}

impl Sampler {
    /// Without the clusters'.
    pub fn columns(&self) -> ColumnSet {
        let roles = self.weights.iter().chain(&self.response_scale.trials);
        Variable::column_set(self.recipe.formula.all_variables().chain(roles))
    }

    /// Of some usable rows that are in memory. It learns nothing from them.
    pub fn sample(&self, rows: &Rows, context: &Context) -> Result<Sample> {
        let mut sample = Sample::under(
            &Arc::new(self.recipe.formula.clone()),
            &self.roles,
            self.preparation,
            self.recipe.clone(),
            self.response_scale.clone(),
            rows.clone(),
            context,
        )?;
        sample.set_weighting(self.weights.clone().map(Weighting::Given), context)?;
        Ok(sample)
    }
}

impl Sample {
    /// For passes over `self.rows`.
    pub fn sampler(&self) -> Sampler {
        Sampler {
            recipe: self.recipe.clone(),
            response_scale: self.response_scale.clone(),
            preparation: self.preparation,
            roles: self.roles.clone(),
            weights: match &self.weighting {
                Some(Weighting::Given(variable)) => Some(variable.clone()),
                Some(Weighting::Estimated { .. }) | None => None,
            },
        }
    }

    /// The regression of its target, a pass at a time.
    pub fn posed<'a>(&'a self, context: &'a Context) -> Posed<'a, SampleProblem> {
        let poser = SampleProblem {
            sampler: self.sampler(),
            intercept: self.formula.intercept,
        };
        Posed {
            poser,
            rows: &self.rows,
            context,
        }
    }
}

/// The regression of a sample's target on its design, under its weights.
#[derive(Clone, Serialize, Deserialize)]
pub struct SampleProblem {
    sampler: Sampler,
    pub intercept: bool,
}

impl Poser for SampleProblem {
    fn columns(&self) -> ColumnSet {
        self.sampler.columns()
    }

    fn has_intercept(&self) -> bool {
        self.intercept
    }

    fn reduce<R: Reduction>(
        &self,
        rows: &Rows,
        reduction: &R,
        context: &Context,
    ) -> Result<R::State> {
        let sample = self.sampler.sample(rows, context)?;
        reduction.of(&Problem {
            intercept: self.intercept,
            ..sample.problem(&sample.design(context)?, &sample.target())
        })
    }
}
