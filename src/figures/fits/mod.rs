//! What a model predicts, over one predictor or two.

mod axes;
mod curves;
mod surface;

pub use curves::curves;
pub use surface::surface;
