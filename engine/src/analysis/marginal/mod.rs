//! What a model means: average effects, adjusted means, and the contrasts between those.
//!
//! Each is an average of predictions for counterfactual rows. An `Averager` gives such averages
//! with their gradients in the coefficients, and the core's delta method does the rest.

mod absorbed;
mod adjustment;
mod average;
mod averager;
mod cells;
mod change;
mod contrasts;
mod effects;
mod held;
mod means;
mod population;
mod profile;
mod question;
mod request;
mod results;
mod scale;
mod sums;
mod target;

pub use adjustment::Adjustment;
pub use contrasts::contrasts;
pub use effects::{Effect, average_effects, effects};
pub use means::Means;
pub use profile::{Profile, profile};
pub use question::weighted_sum;
pub use request::{At, Request};
pub use results::about_errors;
pub use scale::Scale;
