//! Predicting and scoring scanned rows.

mod folds;
mod reading;
mod training;

pub use folds::{FoldErrors, fold_errors};
pub use reading::Reading;
pub(super) use training::training_errors;

use super::{fingerprint, likeness};
use crate::scan::Kind;

/// What this module sends to a worker.
pub fn kinds() -> Vec<Kind> {
    vec![
        Kind::statistic::<folds::FoldScoring>(),
        Kind::statistic::<training::TrainingErrors>(),
        Kind::statistic::<fingerprint::Digesting>(),
        Kind::statistic::<fingerprint::Tallying>(),
        Kind::statistic::<likeness::Likening>(),
    ]
}
