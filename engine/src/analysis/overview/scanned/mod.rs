//! Descriptions, counts and summaries of a scanned table. Their memory grows with the groups, and
//! never with the rows.

mod association;
mod description;
mod keys;
mod labelled;
mod profiles;
mod rationed;
mod stage;
mod summaries;

pub use association::associate;
pub use description::{describe, describe_all};
pub use keys::count;
pub use labelled::{Labelled, Noted};
pub use summaries::summarize;

use crate::scan::Sendable;

/// What this module sends to a worker.
pub fn sendables() -> Vec<Sendable> {
    vec![
        Sendable::statistic::<association::Associating>(),
        Sendable::statistic::<keys::Keys>(),
        Sendable::statistic::<profiles::Profiling>(),
        Sendable::statistic::<stage::Stage>(),
    ]
}
