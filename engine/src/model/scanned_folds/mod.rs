//! Cross-validation on scanned rows.

mod testing;

pub use testing::{Estimable, Tester};

use super::fold_moments::SummingGroups;
use crate::resample;
use crate::scan::Kind;

/// What this module sends to a worker.
pub fn kinds() -> Vec<Kind> {
    let mut kinds = vec![
        Kind::statistic::<SummingGroups>(),
        Kind::step::<Tester>(),
        Kind::statistic::<Tester>(),
        Kind::step::<Estimable>(),
        Kind::step::<testing::Counting>(),
        Kind::statistic::<testing::Counting>(),
    ];
    kinds.extend(resample::scanned::kinds());
    kinds
}
