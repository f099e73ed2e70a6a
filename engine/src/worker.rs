//! What a cluster's machines do: turn a stretch of a scanned table into a state.

use crate::context::Context;
use crate::error::Result;
use crate::{analysis, estimators, expr, model, scan};

/// The answer to one task of a job, both as [`scan::Cluster::run`] was given them.
pub fn work(job: &[u8], task: &[u8], context: &Context) -> Result<Vec<u8>> {
    let kinds = [
        scan::kinds(),
        expr::scanned::kinds(),
        model::scanned::kinds(),
        model::scanned_folds::kinds(),
        model::scanned_predictions::kinds(),
        estimators::glm::scanned::kinds(),
        estimators::penalised::kinds(),
        analysis::scanned::kinds(),
        analysis::anova::kinds(),
        analysis::overview::scanned::kinds(),
        analysis::predict::kinds(),
        analysis::score::kinds(),
    ];
    let kinds: Vec<scan::Kind> = kinds.into_iter().flatten().collect();
    scan::work(job, task, &kinds, context)
}
