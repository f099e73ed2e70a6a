//! A design with its columns standardised, for the estimators that shrink or rotate them, and its
//! cross-validation.

mod design;
mod level_gram;
mod products;
mod ridge;
mod rough;
mod scanned;
mod series;

pub use design::{Scaling, Standardised, divided};
pub use level_gram::{LevelFactor, LevelGram};
pub use products::Products;
pub use series::{Prepared, Series};
