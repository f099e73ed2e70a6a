//! Passes over tables that are not in memory.
//!
//! A scanned table stands in for its rows: it has the columns and no row, and carries a [`Scan`].
//! A [`Step`] changes each batch as it is read, and a [`Statistic`] makes of each a state that
//! merges. Both see ordinary rows, so they run the code that serves a loaded table.

mod cluster;
mod columns;
mod head;
mod job;
mod keyed;
mod packing;
mod pass;
mod pipeline;
mod posed;
mod route;
mod select;
mod source;
mod statistic;
mod step;

pub use crate::numeric::merge::{Merge, Portable};
pub use cluster::Cluster;
pub use columns::ColumnSet;
pub use head::Head;
pub use job::work;
pub use keyed::{Key, Keyed};
pub use packing::{Name, Sendable, leaked};
pub use posed::{Posed, Poser};
pub use source::Scan;
pub use statistic::Statistic;
pub use step::Step;

/// What this module sends to a worker.
pub fn sendables() -> Vec<Sendable> {
    vec![
        Sendable::statistic::<Head>(),
        Sendable::statistic::<pass::Count>(),
        Sendable::step::<select::Select>(),
    ]
}
