//! Quantile regression (Koenker and Bassett 1978), solved exactly as a linear program.

mod band;
mod basis;
mod coordinates;
mod density;
mod details;
mod estimator;
mod geometry;
mod interior;
mod normal_equations;
mod process;
mod program;
mod simplex;
mod solver;
mod stages;
#[cfg(test)]
mod tests;

pub use estimator::{Quantreg, RESTORERS};
pub use process::QuantileProcess;
