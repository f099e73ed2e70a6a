//! The core's parts in a model file.

mod coefficients;
mod family;
mod group_effects;
mod inputs;
mod kinds;
mod predictor;
mod sandwich;
mod spec;
mod whitener;

pub use coefficients::LINEAR;
pub use family::StoredFamily;
pub use inputs::StoredInput;
pub use kinds::{Kinds, Restorer};
pub use predictor::StoredPredictor;
pub use spec::StoredSpec;
