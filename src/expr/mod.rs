//! One evaluator for scalars and columns, and its functions.

mod bind;
pub mod functions;
mod node;
mod operators;
pub mod polynomial;
pub mod signature;

pub use bind::{Binder, Scope};
pub use node::{Node, NodeKind};
pub use operators::{is_undefined, numeric};
