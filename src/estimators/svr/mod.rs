//! Soft-margin ε support vector regression on standardised predictors.

mod cache;
mod estimator;
mod expansion;
mod fit;
mod kernel;
mod machine;
mod problem;
mod smo;
mod working_set;

pub use fit::SvrFit;
pub use kernel::Kernel;
pub use machine::Svr;
