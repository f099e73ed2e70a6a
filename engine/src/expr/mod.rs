//! One evaluator for scalars and columns, and its functions.

mod attach;
mod bind;
pub mod calls;
pub mod digest;
mod evaluate;
mod expand;
mod extended;
mod extremes;
pub mod functions;
mod grouped;
mod grouping;
mod label;
mod learn;
mod node;
mod operators;
mod ordering;
pub mod polynomial;
pub mod scanned;
mod scope;
pub mod signature;
mod spellings;
pub mod staged;
pub mod stored;
mod undefined;
mod verdicts;

pub use extremes::check_extremes;
pub use functions::Nature;
pub use grouped::require_one_value;
pub use grouping::Grouping;
pub use node::{FunctionCall, Node, NodeKind};
pub use operators::numeric;
pub use scope::{Binder, Scope};
pub use verdicts::Verdicts;
