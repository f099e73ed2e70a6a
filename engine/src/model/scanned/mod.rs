//! Fitting on scanned rows. A scanned `Sample` holds no row: a `Sieve` leaves the usable ones of each
//! batch, and a `Sampler` makes of those an ordinary sample under what was learnt from them all.

mod cluster_totals;
mod residuals;
mod sampler;
mod sandwich;
mod sieve;
mod surveying;

pub use sampler::{SampleProblem, Sampler};
pub use sandwich::{LinearScorer, Scorer};
pub use sieve::Sieve;

use crate::scan::{Kind, Poser};

/// What this module sends to a worker.
pub fn kinds() -> Vec<Kind> {
    let mut kinds = vec![
        Kind::step::<Sieve>(),
        Kind::statistic::<Sieve>(),
        Kind::statistic::<surveying::Surveying>(),
        Kind::statistic::<surveying::RequiringCounts>(),
        Kind::statistic::<residuals::Residuals>(),
    ];
    kinds.extend(SampleProblem::kinds());
    kinds.extend(LinearScorer::kinds());
    kinds
}
