//! Least-squares kernels and distributions. Nothing here knows of formulas or tables.

pub mod absorb;
pub mod batches;
pub mod columns;
pub mod derivative;
pub mod distributions;
pub mod elementary;
pub mod extent;
pub mod gamma;
pub mod kernels;
pub mod levels;
pub mod linear;
pub mod log_f;
mod matrix;
pub mod measure;
pub mod merge;
pub mod mixed;
pub mod moments;
pub mod normality;
mod parallel;
mod problem;
mod product_sums;
pub mod random;
mod real;
pub mod regression;
pub mod reweighted;
pub mod separation;
pub mod sketch;
pub mod solve;
pub mod spectrum;
pub mod stats;
pub mod studentized_range;
pub mod sums;
pub mod triangular;

pub use matrix::Matrix;
pub use qd::Quad;
