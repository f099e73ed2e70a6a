//! Generalised linear models.

mod absorbed;
mod absorbed_newton;
mod estimator;
mod interior;
mod irls;
mod likelihood;
mod linearised;
mod loaded;
mod maximum;
mod movement;
mod notes;
mod objective;
mod outline;
mod response;
pub mod scanned;
mod scores;
mod separation;
mod start;
mod summary;
mod theta;
mod weighing;
mod working;

pub use estimator::{Glm, RESTORERS, holding_theta};
pub use likelihood::loglik;
pub use linearised::{Curvature, Linearised};
pub use notes::{
    errors_allow_for_dispersion, is_overdispersed, overdispersion_note, separation_finding,
    units_note,
};
pub use response::check_response;
pub use scanned::check_any_response;
pub use scores::linear_predictor;
