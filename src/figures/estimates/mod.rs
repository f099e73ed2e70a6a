//! A model's coefficients: with their intervals, along a penalty's path, and against the penalty's
//! ball.

mod intervals;
mod path;
mod penalty;

pub use intervals::intervals;
pub(super) use path::path;
pub use penalty::penalty;
