//! The pass for the shape of a linear fit's residuals.

use super::sampler::Sampler;
use crate::context::Context;
use crate::error::Result;
use crate::model::residual_shape::ResidualShape;
use crate::model::sample::Sample;
use crate::numeric::linear::Linear;
use crate::scan::{ColumnSet, Statistic};
use crate::table::Rows;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(super) struct Residuals {
    sampler: Sampler,
    fit: Linear,
}

impl Statistic for Residuals {
    type State = ResidualShape;

    const LABEL: &'static str = "summing residuals";

    fn columns(&self) -> ColumnSet {
        self.sampler.columns()
    }

    fn of(&self, rows: &Rows, context: &Context) -> Result<ResidualShape> {
        let batch = self.sampler.sample(rows, context)?;
        let residuals = batch.standardised(batch.residuals_of(&self.fit, context)?);
        Ok(ResidualShape::of(&residuals, batch.frequencies(), |at| at))
    }
}

impl Sample {
    pub(in crate::model) fn scanned_residual_shape(
        &self,
        fit: &Linear,
        context: &Context,
    ) -> Result<ResidualShape> {
        let (sampler, fit) = (self.sampler(), fit.clone());
        self.rows.pass(&Residuals { sampler, fit }, context)
    }
}
