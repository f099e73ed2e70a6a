//! Generalised additive models: penalised regression splines, with their smoothness chosen by REML.
//!
//! `iteration` turns the likelihood into least-squares problems, `mixed` sees each as a mixed model,
//! and `reml` chooses its smoothness. `posterior` is the finished fit.

mod curvature;
mod estimator;
mod iteration;
mod mixed;
mod notes;
mod posterior;
mod reml;
mod significance;
mod smoothed;
mod stiffness;
mod summary;
mod variance;

pub use estimator::{Gam, RESTORERS, admit_smooths};
