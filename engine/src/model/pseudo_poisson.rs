//! A Poisson model of amounts that are not counts. Its estimates need only the mean to be right,
//! but it has no likelihood, and no variance that follows from the mean.

use super::{Distribution, Sample, Spec, StandardErrors};
use crate::error::Result;
use crate::words::exact;

impl Sample {
    /// Whether it is for a Poisson model, and its response is not all counts.
    pub fn is_pseudo_poisson(&self) -> bool {
        self.first_amount().is_some()
    }

    fn first_amount(&self) -> Option<usize> {
        if self.preparation.family.distribution != Distribution::Poisson {
            return None;
        }
        self.response.values().iter().position(|y| y.fract() > 0.0)
    }

    pub(super) fn require_counts_for_classic_errors(&self, spec: &Spec) -> Result<()> {
        let is_classic = spec.errors == StandardErrors::Classic && spec.roles.cluster.is_none();
        let Some(position) = self.first_amount().filter(|_| is_classic) else {
            return Ok(());
        };
        let error = error!("poisson needs counts, and {} is {} in row {}",
            self.response_scale.label(), exact(self.response.values()[position]),
            self.rows.id(position) + 1;
            "for a rate, model the count and add offset(log(exposure)); or add se=hc1, se=quasi or \
             cluster=, to fit any amounts by pseudo-Poisson");
        Err(error.at(&self.response_scale.variable.span))
    }
}
