//! What a model predicts, over one predictor or two.

mod axes;
mod curve;
mod curves;
mod gaps;
mod roc;
mod surface;

pub use curves::curves;
pub use roc::roc;
pub use surface::surface;
