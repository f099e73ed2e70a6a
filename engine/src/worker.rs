//! What a cluster's machines do: turn a stretch of a scanned table into a state.

use crate::context::Context;
use crate::error::Result;
use crate::{analysis, estimators, expr, model, resample, scan};

/// The answer to one task of a job, both as [`scan::Cluster::run`] was given them.
pub fn work(job: &[u8], task: &[u8], context: &Context) -> Result<Vec<u8>> {
    let sendables = [
        scan::sendables(),
        expr::scanned::sendables(),
        resample::scanned::sendables(),
        model::sendables(),
        estimators::glm::scanned::sendables(),
        estimators::penalised::sendables(),
        analysis::scanned::sendables(),
        analysis::anova::sendables(),
        analysis::overview::scanned::sendables(),
        analysis::predict::sendables(),
        analysis::score::sendables(),
    ];
    let sendables: Vec<scan::Sendable> = sendables.into_iter().flatten().collect();
    scan::work(job, task, &sendables, context)
}
