//! One evaluator for scalars and columns, and its functions.

mod attach;
mod bind;
mod evaluate;
mod extended;
mod extremes;
pub mod functions;
mod label;
mod learn;
mod node;
mod operators;
pub mod polynomial;
mod scope;
pub mod signature;
pub mod stored;

pub use extremes::check_extremes;
pub use functions::Nature;
pub use node::{FunctionCall, Node, NodeKind};
pub use operators::{is_undefined, numeric};
pub use scope::{Binder, Scope};
