//! Estimates: with their intervals, along a penalty's path, against the penalty's ball, by quantile
//! and by time.

mod event;
mod intervals;
mod layout;
mod path;
mod penalty;
mod places;
mod quantiles;
mod table;

pub use event::{event_study, is_event_study};
pub use intervals::intervals;
pub use layout::Layout;
pub(super) use path::path;
pub use penalty::penalty;
pub use quantiles::quantiles;
pub use table::{Estimates, Intervals};
