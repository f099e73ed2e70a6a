//! Random forests (Breiman 2001).

mod bag;
mod details;
mod estimator;
mod grow;
mod out_of_bag;
mod stored;

pub use estimator::Forest;
pub use stored::RESTORERS;
