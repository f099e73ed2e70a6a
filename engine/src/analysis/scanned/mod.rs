//! The verbs of a scanned table.

mod derive;
mod draw;
mod filter;
mod first_rows;
mod lottery;

pub use derive::derive;
pub use draw::take;
pub use filter::{Demand, filter};
pub use first_rows::{Preview, first_rows};
pub use lottery::draw_by_lot;

use crate::scan::Sendable;

/// What this module sends to a worker.
pub fn sendables() -> Vec<Sendable> {
    vec![
        Sendable::step::<derive::Derive>(),
        Sendable::step::<filter::Filter>(),
        Sendable::statistic::<lottery::Lottery>(),
    ]
}
