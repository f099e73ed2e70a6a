//! What a model predicts, over one predictor or two.

mod axes;
mod curve;
mod curves;
mod gaps;
mod surface;

pub use curves::curves;
pub use surface::surface;
