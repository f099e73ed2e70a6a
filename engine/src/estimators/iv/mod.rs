//! Instrumental variables, by two-stage least squares.

mod anderson_rubin;
mod auxiliary;
mod details;
mod diagnostics;
mod estimator;
mod examination;
mod identification;
mod notes;
mod projection;
mod regressors;
mod stages;
mod tables;
mod variables;

pub use estimator::{Iv, RESTORERS};
pub use notes::weakness_caveat;
