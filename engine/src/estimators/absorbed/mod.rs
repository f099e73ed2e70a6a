//! What the estimators that absorb effects share. By Frisch and Waugh's theorem, the coefficients
//! and residuals of a fit with the effects' dummies are those of a fit to the columns from which
//! the effects have been taken out.

mod demeaned;
mod effects;
mod summary;
mod within;

pub use demeaned::Demeaned;
pub use effects::Absorbed;
pub use within::Within;
