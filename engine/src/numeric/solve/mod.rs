//! Least squares, and what follows from its factorisation.

mod compact;
mod compact_factoring;
mod compact_solution;
mod coordinates;
mod eliminated;
mod extended_products;
mod growing;
mod ladder;
mod level_products;
mod penalised;
mod reduce;
mod reorder;
mod rung;
mod solution;
mod subsets;
mod whitener;

pub use super::kernels::sum_of_squares;
pub use coordinates::Coordinates;
pub use eliminated::LevelsEliminated;
pub use extended_products::ExtendedProducts;
pub use growing::{Dependent, GrowingFactor};
pub use ladder::{
    HARMLESS_LOSS, from_moments, least_squares, least_squares_from, least_squares_given,
};
pub use reduce::{ExtendedQr, Qr};
pub use rung::{DEPENDENCE, Rung};
pub use solution::Solution;
pub use subsets::Restricted;
pub use whitener::Whitener;
