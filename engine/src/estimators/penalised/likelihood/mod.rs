//! The penalties for any family: the deviance takes the place of RSS.
//!
//! Each λ is solved by Newton's method, whose steps the active-set solver finds on the weighted
//! cross-products. Time goes into passes over the rows, so those cross-products are kept while they
//! still predict the gradient, and the folds share each pass with the fit on all the rows.

mod basis;
mod blocks;
mod descent;
mod information;
mod lockstep;
mod passes;
mod quadratic;
mod responses;
mod scanned;
mod search;
mod start;

pub use scanned::sendables;
pub use search::search;
pub use start::{family_for, takes_theta_from_all_terms};
