//! Least squares, and what follows from its factorisation.

mod compact;
mod coordinates;
mod extended_products;
mod ladder;
mod penalised;
mod reduce;
mod reorder;
mod solution;
mod whitener;

pub use super::kernels::sum_of_squares;
pub use compact::CompactTriangle;
pub use coordinates::Coordinates;
pub use extended_products::ExtendedProducts;
pub use ladder::{
    HARMLESS_LOSS, from_moments, least_squares, least_squares_from, least_squares_given,
};
pub use reduce::{ExtendedQr, Qr};
pub use solution::{DEPENDENCE, Restricted, Rung, Solution};
pub use whitener::{LevelsEliminated, Whitener};
