//! How every search among a model's terms begins and ends.

use crate::context::Context;
use crate::error::Result;
use crate::formula::Formula;
use crate::model::{Fit, Provenance, Purpose, Sample, SearchRecord, Spec, Weights};
use crate::table::Rows;
use std::sync::Arc;

/// The rows and weights that all the candidates share.
pub fn sample_to_select_on(spec: &Spec, rows: &Rows, context: &Context) -> Result<Sample> {
    if let Some(Weights::Estimated(_)) = spec.roles.weights {
        refuse!("{} cannot keep variance=, because each candidate would estimate weights of its \
            own, and their fits could not be compared", spec.name();
            "give weights= in its place, or weights=none");
    }
    spec.sample(rows, context)
}

/// The model that the user gets, on the rows and weights that the search used.
pub fn fit_selected(
    spec: &Spec,
    sample: &Sample,
    chosen: Formula,
    record: SearchRecord,
    purpose: Purpose,
    context: &Context,
) -> Result<Fit> {
    let fit = spec.fit_sample(purpose, sample.with_formula(chosen, context)?, context)?;
    Ok(fit.with_provenance(Provenance {
        procedure: Some(spec.clone()),
        record: Some(Arc::new(record)),
        is_selected: true,
    }))
}
