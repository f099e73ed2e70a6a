//! What several estimators ask of a sample.

use crate::error::Result;
use crate::model::Sample;

/// A fold may lose its only factor's other levels, which is no fault of the user's.
pub fn require_predictors(sample: &Sample) -> Result<()> {
    if sample.recipe.layout.slots < 2 && !sample.rows.is_fold() {
        refuse!("{} needs at least one predictor", sample.preparation.estimator;
            "add a term; y ~ 1 by least squares gives the mean");
    }
    Ok(())
}
