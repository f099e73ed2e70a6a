//! A model's coefficients: with their intervals, along a penalty's path, against the penalty's
//! ball, by quantile and by time.

mod event;
mod intervals;
mod path;
mod penalty;
mod quantiles;

pub use event::{event_study, is_event_study};
pub use intervals::intervals;
pub(super) use path::path;
pub use penalty::penalty;
pub use quantiles::quantiles;
