//! Generalised linear models on scanned rows. The iteration is that of loaded ones, and each of its
//! questions is a pass in which every batch answers as a loaded sample would.

mod benchmarks;
mod counts;
mod problem;
mod response;
mod round;
mod scorer;
mod separation;
mod suspects;
mod working;

pub(super) use benchmarks::Benchmarks;
pub(super) use problem::structure_of;
pub use response::check_any_response;
pub(super) use scorer::GlmScorer;
pub(super) use separation::Separation;
pub(super) use working::Scanned;

use crate::model::scanned::Scorer;
use crate::scan::{Poser, Sendable};

/// What this module sends to a worker.
pub fn sendables() -> Vec<Sendable> {
    let mut sendables = vec![
        Sendable::statistic::<benchmarks::Benchmarking>(),
        Sendable::statistic::<counts::Counting>(),
        Sendable::statistic::<response::RequiringRange>(),
        Sendable::statistic::<round::Round>(),
        Sendable::statistic::<separation::Gathering>(),
        Sendable::step::<Separation>(),
        Sendable::step::<suspects::Pinned>(),
    ];
    sendables.extend(problem::GlmProblem::sendables());
    sendables.extend(GlmScorer::sendables());
    sendables
}
