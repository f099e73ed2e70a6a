//! Linear mixed models, by the profiled (restricted) likelihood of Bates, Mächler, Bolker and
//! Walker (2015).
//!
//! The response has covariance σ²V with V = W⁻¹ + Z G Zᵀ, where G repeats one small block for each
//! level of each term. β and σ are profiled out, and the search is over G itself rather than its
//! Cholesky factor: there the gradient tells whether to leave the boundary, and a projection lands
//! exactly on it.

#[cfg(test)]
mod cases;
mod chart;
mod criterion;
mod cross_products;
mod curvature;
mod elimination;
mod fit;
mod level;
mod optimiser;
mod pattern;
mod pivot;
mod problem;
mod random_design;
mod scatter;
mod small;
mod term_estimate;
#[cfg(test)]
mod tests;

pub use fit::{MixedSolution, fit_mixed};
pub use problem::{MixedProblem, RandomColumns};
pub use term_estimate::{Boundary, TermEstimate};
