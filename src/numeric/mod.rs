//! Least-squares kernels and distributions. Nothing here knows of formulas or tables.

pub mod columns;
pub mod distributions;
pub mod kernels;
pub mod linear;
pub mod moments;
pub mod normality;
pub mod random;
pub mod solve;
pub mod spectrum;
pub mod stats;
pub mod triangular;

pub type Matrix = nalgebra::DMatrix<f64>;
pub use qd::Quad;
