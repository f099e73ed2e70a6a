//! Fitting and scoring on scanned rows. A scanned `Sample` holds no row: a `Sieve` leaves the usable ones of each
//! batch, and a `Sampler` makes of those an ordinary sample under what was learnt from them all.

mod cluster_totals;
mod fold_errors;
mod held_out;
mod reading;
mod residuals;
mod sampler;
mod sandwich;
mod sieve;
mod surveying;
mod training_errors;

pub use fold_errors::{FoldErrors, fold_errors};
pub use held_out::{Estimable, Tester};
pub use reading::Reading;
pub use sampler::{SampleProblem, Sampler};
pub use sandwich::{LinearScorer, Scorer};
pub use sieve::Sieve;
pub(super) use training_errors::training_errors;

use crate::scan::{Poser, Sendable};

/// What this module sends to a worker.
pub fn sendables() -> Vec<Sendable> {
    let mut sendables = vec![
        Sendable::step::<Sieve>(),
        Sendable::statistic::<Sieve>(),
        Sendable::statistic::<surveying::Surveying>(),
        Sendable::statistic::<surveying::RequiringCounts>(),
        Sendable::statistic::<residuals::Residuals>(),
        Sendable::step::<Tester>(),
        Sendable::statistic::<Tester>(),
        Sendable::step::<Estimable>(),
        Sendable::step::<held_out::Counting>(),
        Sendable::statistic::<held_out::Counting>(),
        Sendable::statistic::<fold_errors::FoldScoring>(),
        Sendable::statistic::<training_errors::TrainingErrors>(),
    ];
    sendables.extend(SampleProblem::sendables());
    sendables.extend(LinearScorer::sendables());
    sendables
}
