//! A Poisson model of amounts that are not counts. Its estimates need only the mean to be right,
//! but it has no likelihood, and no variance that follows from the mean.

use super::{Distribution, Sample, Spec, StandardErrors};
use crate::context::Context;
use crate::error::Result;
use crate::words::exact;

impl Sample {
    /// Whether it is for a Poisson model, and its response is not all counts.
    pub fn is_pseudo_poisson(&self) -> bool {
        let has_fractions = || match &self.survey {
            Some(survey) => survey.has_fractions,
            None => self.first_fraction().is_some(),
        };
        self.preparation.family.distribution == Distribution::Poisson && has_fractions()
    }

    fn first_fraction(&self) -> Option<usize> {
        self.response.values().iter().position(|y| y.fract() > 0.0)
    }

    pub(super) fn require_counts_for_classic_errors(
        &self,
        spec: &Spec,
        context: &Context,
    ) -> Result<()> {
        let is_classic = spec.errors == StandardErrors::Classic && spec.roles.cluster.is_none();
        match is_classic && self.is_pseudo_poisson() {
            true if self.rows.is_scanned() => self.require_scanned_counts(context),
            true => self.require_counts(),
            false => Ok(()),
        }
    }

    pub(super) fn require_counts(&self) -> Result<()> {
        let Some(position) = self.first_fraction() else {
            return Ok(());
        };
        let error = error!("poisson needs counts, and {} is {} in {}",
            self.response_scale.label(), exact(self.response.values()[position]),
            self.rows.place(position);
            "for a rate, model the count and add offset(log(exposure)); or add se=hc1, se=quasi or \
             cluster=, to fit any amounts by pseudo-Poisson");
        Err(error.at(&self.response_scale.variable.span))
    }
}
