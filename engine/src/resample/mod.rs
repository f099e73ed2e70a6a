//! Folds, their scores, and the rules that choose among candidates; and the bootstrap's draws.

mod binomial;
mod choice;
mod copies;
mod curve;
mod deal;
mod dealer;
mod draw;
mod folds;
mod plan;
mod random_groups;
pub mod scanned;
mod score;
pub mod stored;
mod structure;

pub use choice::{Choice, Rule};
pub use curve::{Curve, Measure, Validation};
pub use dealer::Dealer;
pub use draw::Population;
pub use folds::Folds;
pub use plan::FoldPlan;
pub use random_groups::{kept_whole, outermost};
pub use score::{FoldLoss, Score};
pub use structure::{Structure, require_times};
