//! Questions to a model of two levels.

mod confusion;
mod evidence;

pub use confusion::confusion;
pub use evidence::Evidence;
