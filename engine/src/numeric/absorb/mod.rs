//! Takes the effects of several factors out of columns, without ever forming their dummies.
//!
//! The factor with most levels, the *leading* one, is eliminated exactly, by its groups' means.
//! What remains is a system in the other factors' levels, the *nodes*: its Schur complement.

mod absorber;
mod cholesky;
mod conjugate;
mod leverage;
mod rank;
mod schur;

pub use absorber::{Absorber, Projection};
pub use leverage::MAX_LEVERAGE_LEVELS;
pub use rank::Rank;
