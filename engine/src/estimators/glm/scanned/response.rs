//! Whether a scanned response is one that a distribution can have.

use crate::context::Context;
use crate::error::Result;
use crate::estimators::glm::response::{
    admits, check_response, is_known_to_be_in_range, require_in_range, require_variety,
};
use crate::model::scanned::Sampler;
use crate::model::{Distribution, Sample};
use crate::scan::{ColumnSet, Statistic};
use crate::table::Rows;
use serde::{Deserialize, Serialize};

/// Where a distribution admits one fraction between its ends, it admits them all.
const ANY_FRACTION: f64 = 0.5;

/// As `check_response`, of rows that may be scanned. Those take a pass only to name a row that the
/// survey shows to be there.
pub fn check_any_response(
    distribution: Distribution,
    sample: &Sample,
    context: &Context,
) -> Result<()> {
    let Some(survey) = &sample.survey else {
        return check_response(distribution, sample);
    };
    let is_admitted = |y: f64| admits(distribution, sample, y);
    let is_clear = is_admitted(survey.response_extent.least)
        && is_admitted(survey.response_extent.greatest)
        && (!survey.has_fractions || is_admitted(ANY_FRACTION));
    if !is_clear && !is_known_to_be_in_range(distribution, sample) {
        let requiring = RequiringRange {
            sampler: sample.sampler(),
            distribution,
        };
        sample.rows.pass(&requiring, context)?;
    }
    require_variety(distribution, sample)
}

#[derive(Serialize, Deserialize)]
pub struct RequiringRange {
    sampler: Sampler,
    distribution: Distribution,
}

impl Statistic for RequiringRange {
    type State = usize;

    fn columns(&self) -> ColumnSet {
        self.sampler.columns()
    }

    fn of(&self, rows: &Rows, context: &Context) -> Result<usize> {
        require_in_range(self.distribution, &self.sampler.sample(rows, context)?)?;
        Ok(rows.len())
    }
}
