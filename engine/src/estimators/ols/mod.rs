//! Least squares, ordinary and weighted.

mod absorbed;
mod condition;
mod downdating;
mod shortcuts;
mod solve;
mod summary;

use crate::context::Context;
use crate::error::Result;
use crate::formula::Coding;
use crate::model::stored::Restorer;
use crate::model::{
    Coefficients, Estimate, Estimator, Family, PartsTaken, Predictor, Profile, Sample, SeSupport,
};
use crate::resample::Folds;
use crate::stored::{Remarks, Store, Tagged};
use absorbed::AbsorbedOls;
use std::sync::Arc;
use summary::OlsDetails;

pub struct Ols;

/// The least-squares estimates alone, with the directions that they leave undetermined.
pub fn coefficients(sample: &Sample, context: &Context) -> Result<Coefficients> {
    let sums = solve::sums_of_squares(sample, context)?;
    Ok(Coefficients::of_solution(&sums.solution, &sample.recipe))
}

impl Estimator for Ols {
    fn profile(&self) -> Profile {
        Profile {
            parts: PartsTaken {
                absorbed: true,
                ..PartsTaken::default()
            },
            scans: true,
            ..Profile::new(
                "ols",
                Coding::Contrasts,
                Family::GAUSSIAN,
                SeSupport::Sandwich,
            )
        }
    }

    fn is_plain_linear(&self) -> bool {
        true
    }

    fn fit(&self, sample: &Sample, context: &Context) -> Result<Estimate> {
        if !sample.absorbed.is_empty() {
            let (fit, coefficients, group_effects) = AbsorbedOls::fit(sample, context)?;
            let rank = fit.sums.rank();
            return Ok(Estimate {
                group_effects,
                ..Estimate::linear(coefficients, rank, OlsDetails::absorbing(fit))
            });
        }
        let sums = solve::sums_of_squares(sample, context)?;
        let coefficients = Coefficients::of_solution(&sums.solution, &sample.recipe);
        let rank = sums.rank();
        Ok(Estimate::linear(coefficients, rank, OlsDetails::new(sums)))
    }

    fn held_out_shortcut(
        &self,
        sample: &Sample,
        folds: &Folds,
        context: &Context,
    ) -> Result<Option<Vec<f64>>> {
        shortcuts::held_out(sample, folds, context)
    }

    fn fold_predictors(
        &self,
        sample: &Sample,
        folds: &Folds,
        context: &Context,
    ) -> Result<Option<Vec<Predictor>>> {
        shortcuts::fold_predictors(sample, folds, context)
    }
}

const KIND: &str = "ols";

pub const RESTORERS: &[Restorer] = &[Restorer::Estimator(KIND, |_| Ok(Arc::new(Ols)))];

impl Store for Ols {
    fn store(&self, _: &mut Remarks) -> Result<Tagged> {
        Tagged::bare(KIND)
    }
}
