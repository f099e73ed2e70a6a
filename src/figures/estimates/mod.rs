//! A model's coefficients: with their intervals, along a penalty's path, against the penalty's
//! ball, and by quantile.

mod intervals;
mod path;
mod penalty;
mod quantiles;

pub use intervals::intervals;
pub(super) use path::path;
pub use penalty::penalty;
pub use quantiles::quantiles;
