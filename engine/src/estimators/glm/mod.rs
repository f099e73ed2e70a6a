//! Generalised linear models.

mod absorbed;
mod absorbed_newton;
mod estimator;
mod interior;
mod irls;
mod likelihood;
mod linearised;
mod maximum;
mod notes;
mod response;
pub mod scanned;
mod separation;
mod start;
mod summary;
mod theta;
mod working;

pub use estimator::{Glm, RESTORERS, holding_theta};
pub use irls::linear_predictor;
pub use likelihood::loglik;
pub use linearised::{Curvature, Linearised};
pub use notes::{
    errors_allow_for_dispersion, is_overdispersed, overdispersion_note, separation_finding,
    units_note,
};
pub use response::check_response;
pub use theta::estimate_theta;
