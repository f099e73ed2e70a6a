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

/// For an estimator that predicts a level's share, which has no link to keep it between 0 and 1.
pub fn require_no_offset_on_classes(sample: &Sample) -> Result<()> {
    if sample.response_scale.classes.is_some() && sample.offset.is_some() {
        refuse!("{} predicts a probability of {}, to which no offset can be added",
            sample.preparation.estimator, sample.response_scale.label();
            "make the offset a predictor, or use logit, where it adds to the log-odds");
    }
    Ok(())
}
