//! The regressions that a fit poses to the solver's ladder.

use crate::context::Context;
use crate::error::Result;
use crate::estimators::glm::loaded::Loaded;
use crate::estimators::glm::objective::{Objective, Totals};
use crate::estimators::glm::separation::with_structure;
use crate::estimators::glm::working::Working;
use crate::model::Sample;
use crate::model::scanned::Sampler;
use crate::numeric::linear::Linear;
use crate::numeric::regression::Reduction;
use crate::numeric::solve::{Solution, least_squares};
use crate::scan::{ColumnSet, Posed, Poser};
use crate::table::Rows;
use serde::{Deserialize, Serialize};

/// Where the likelihood is linearised.
#[derive(Clone, Serialize, Deserialize)]
pub struct Point {
    pub objective: Objective,
    /// `None` for where each row's mean is near its own response.
    pub estimates: Option<Linear>,
    /// `None` leaves each batch to take its own.
    pub shift: Option<Vec<f64>>,
}

impl Point {
    /// Without estimates, the totals are zero.
    pub fn linearise<'a>(
        &self,
        batch: &'a Sample,
        context: &'a Context,
    ) -> Result<(Loaded<'a>, Totals)> {
        let mut working = Loaded::new(batch, self.shift.clone(), context)?;
        let mut totals = Totals::default();
        match &self.estimates {
            Some(estimates) => totals = working.at(&self.objective, estimates)?,
            None => working.at_response(&self.objective)?,
        }
        Ok((working, totals))
    }
}

/// What is regressed on the design.
#[derive(Clone, Serialize, Deserialize)]
pub enum Target {
    /// The working response, under the working weights.
    Working(Point),
    /// Under the sample's weights.
    Constant(f64),
    /// Nothing, with no weights, to show which columns depend on others.
    Nothing,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct GlmProblem {
    sampler: Sampler,
    target: Target,
}

/// `rows` are the sample's, or some of them.
pub fn posed<'a>(
    target: Target,
    sample: &Sample,
    rows: &'a Rows,
    context: &'a Context,
) -> Posed<'a, GlmProblem> {
    let sampler = sample.sampler();
    Posed {
        poser: GlmProblem { sampler, target },
        rows,
        context,
    }
}

/// Which columns depend on others in these of the sample's rows.
pub fn structure_of(sample: &Sample, rows: &Rows, context: &Context) -> Result<Solution> {
    least_squares(&posed(Target::Nothing, sample, rows, context))
}

impl Poser for GlmProblem {
    fn columns(&self) -> ColumnSet {
        self.sampler.columns()
    }

    fn has_intercept(&self) -> bool {
        self.sampler.recipe.formula.intercept
    }

    fn reduce<R: Reduction>(
        &self,
        rows: &Rows,
        reduction: &R,
        context: &Context,
    ) -> Result<R::State> {
        let batch = self.sampler.sample(rows, context)?;
        match &self.target {
            Target::Working(point) => reduction.of(&point.linearise(&batch, context)?.0.problem()),
            Target::Constant(value) => {
                let constant = vec![*value; rows.len()];
                reduction.of(&batch.problem(&batch.design(context)?, &constant))
            }
            Target::Nothing => with_structure(&batch.design(context)?, |it| reduction.of(it)),
        }
    }
}
