//! Linear mixed models, by restricted or full maximum likelihood. The mathematics is in
//! `numeric::mixed`.

mod boundary;
mod copies;
mod details;
mod estimator;
mod spread;
mod terms;
mod variances;

pub use details::is_reml;
pub use estimator::{Mixed, RESTORERS, admit_random_effects};
