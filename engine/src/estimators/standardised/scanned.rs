//! The standardised design of scanned rows.

use super::design::{Scaling, Standardised};
use crate::context::Context;
use crate::error::Result;
use crate::model::Sample;
use crate::numeric::regression::{CrossProducts, Regression};
use crate::numeric::solve::Qr;

impl Standardised {
    /// As [`Standardised::new`]. In place of the columns it takes their triangular factor.
    pub(super) fn of_scanned(
        sample: &Sample,
        scaling: Scaling,
        trust: impl Fn(&Self) -> Result<bool>,
        context: &Context,
    ) -> Result<Self> {
        let mut problem = sample.posed(context);
        // Otherwise the moments are about zero, and large means would cancel the variances.
        problem.poser.intercept = true;
        let surveyed = sample.survey.as_ref().and_then(|it| it.moments.as_ref());
        let moments = match surveyed.filter(|_| sample.formula.intercept) {
            Some(moments) => moments.clone(),
            None => problem.reduce(CrossProducts)?,
        };
        let quick = Self::from_moments(&moments, scaling, context);
        if is_tall(sample) && trust(&quick)? {
            return Ok(quick);
        }
        let factor = problem.reduce(Qr(moments.shift.clone()))?;
        Ok(quick.with_factor(factor.into_matrix(), &moments.shift))
    }
}

/// However small such a scanned design is, cross-products spare it passes.
pub(super) fn is_tall(sample: &Sample) -> bool {
    sample.row_count() > sample.recipe.layout.slots
}
