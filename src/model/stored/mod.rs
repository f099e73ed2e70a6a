//! The core's parts in a model file.

mod coefficients;
mod inputs;
mod kinds;
mod predictor;
mod spec;

pub use coefficients::LINEAR;
pub use inputs::StoredInput;
pub use kinds::{Kinds, Restorer};
pub use predictor::{StoredFamily, StoredPredictor};
pub use spec::StoredSpec;
