//! The verbs of a scanned table.

mod derive;
mod draw;
mod filter;
mod first_rows;
mod lottery;

pub use derive::derive;
pub use draw::{count_past, take};
pub use filter::{Demand, filter};
pub use first_rows::{Preview, first_rows};
pub use lottery::draw_by_lot;

use crate::scan::Kind;

/// What this module sends to a worker.
pub fn kinds() -> Vec<Kind> {
    vec![
        Kind::step::<derive::Derive>(),
        Kind::step::<filter::Filter>(),
        Kind::statistic::<draw::CountPast>(),
        Kind::statistic::<lottery::Lottery>(),
    ]
}
