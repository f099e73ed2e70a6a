//! What a model predicts, over one predictor or two.

mod axes;
mod camera;
mod contours;
mod curve;
mod curves;
mod effect;
mod gaps;
mod perspective;
mod pins;
mod roc;
mod section;
mod sheet;
mod strata;
mod surface;
mod sweep;

pub use curve::{Bands, IntervalKind};
pub use curves::curves;
pub use effect::{EffectOptions, effects};
pub use perspective::perspective;
pub use roc::roc;
pub use section::CurveOptions;
pub use sheet::SurfaceOptions;
pub use strata::Subject;
pub use surface::surface;
