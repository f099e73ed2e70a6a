//! Expressions on scanned rows. What they take from the rows as a whole is learnt from digests, in as
//! few passes as their nesting allows. After that they work row by row, on any batch.

mod digests;
mod learn;
mod learner;
mod specimen;
mod value;

pub use digests::Request;
pub use learner::{Learner, Learnt, learn_all, learning};
pub use specimen::missing_like;

use crate::scan::Sendable;

/// What this module sends to a worker.
pub fn sendables() -> Vec<Sendable> {
    vec![Sendable::statistic::<digests::Digests>()]
}
