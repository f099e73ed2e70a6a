//! Cross-validation on scanned rows.

use super::fold_moments::SummingGroups;
use crate::resample;
use crate::scan::Kind;

/// What this module sends to a worker.
pub fn kinds() -> Vec<Kind> {
    let mut kinds = vec![Kind::statistic::<SummingGroups>()];
    kinds.extend(resample::scanned::kinds());
    kinds
}
