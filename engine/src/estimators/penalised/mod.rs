//! Ridge, the lasso and the elastic net: RSS + λ (mix Σ|β| + (1 − mix) Σβ²) on the standardised
//! columns, or the deviance in place of RSS.

mod active_factor;
mod active_set;
mod candidates;
mod cholesky;
mod details;
mod estimator;
mod least_squares;
mod likelihood;
mod notes;
mod path;
mod search;
mod settings;
mod stored;
mod units;

pub use settings::Penalised;
pub use stored::RESTORERS;
pub use units::Tool;

use super::deviance::TestDeviance;
use crate::scan::Sendable;

/// What this module sends to a worker.
pub fn sendables() -> Vec<Sendable> {
    let mut sendables = likelihood::sendables();
    sendables.push(Sendable::statistic::<TestDeviance>());
    sendables
}
