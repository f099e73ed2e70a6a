//! Least squares, and what follows from its factorisation.

mod ladder;
mod penalised;
mod reduce;
mod reorder;
mod solution;

pub use super::kernels::sum_of_squares;
pub use ladder::{
    HARMLESS_LOSS, from_moments, least_squares, least_squares_from, least_squares_given,
};
pub use reduce::{ExtendedQr, Qr};
pub use solution::{DEPENDENCE, Restricted, Rung, Solution};
