//! The mean alone of a response of two levels.

use crate::context::Context;
use crate::error::Result;
use crate::estimators::ols::Ols;
use crate::model::{Estimate, Estimator, Profile, Sample};
use crate::stored::{Remarks, Store, Tagged};

/// Least squares on the second level's indicator. Unlike a logit, it can be fitted to a fold that
/// lacks a rare level.
pub struct Share;

impl Estimator for Share {
    fn profile(&self) -> Profile {
        Profile {
            takes_classes: true,
            ..Ols.profile()
        }
    }

    fn fit(&self, sample: &Sample, context: &Context) -> Result<Estimate> {
        Ols.fit(sample, context)
    }
}

impl Store for Share {
    fn store(&self, remarks: &mut Remarks) -> Result<Tagged> {
        Ols.store(remarks)
    }
}
