//! Made-up rows for asking a model "what if": every predictor at a typical value, and some set
//! otherwise.

mod categories;
mod dependences;
mod values;

pub use categories::Categories;
pub use dependences::keep_dependences;
pub use values::{Typical, equal_to, levels, ordered_variable, spell};
