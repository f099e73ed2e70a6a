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
use crate::scan::{Kind, Poser};

/// What this module sends to a worker.
pub fn kinds() -> Vec<Kind> {
    let mut kinds = vec![
        Kind::statistic::<benchmarks::Benchmarking>(),
        Kind::statistic::<counts::Counting>(),
        Kind::statistic::<response::RequiringRange>(),
        Kind::statistic::<round::Round>(),
        Kind::statistic::<separation::Gathering>(),
        Kind::step::<Separation>(),
        Kind::step::<suspects::Pinned>(),
    ];
    kinds.extend(problem::GlmProblem::kinds());
    kinds.extend(GlmScorer::kinds());
    kinds
}
