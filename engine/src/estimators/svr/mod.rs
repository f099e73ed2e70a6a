//! Soft-margin ε support vector regression on standardised predictors.

mod cache;
mod details;
mod estimator;
mod expansion;
mod kernel;
mod machine;
mod problem;
mod settings;
mod smo;
mod stored;
mod working_set;

pub use settings::{KernelSetting, MAX_KERNEL_DEGREE, Svr};
pub use stored::RESTORERS;
