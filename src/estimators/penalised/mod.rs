//! Ridge, the lasso and the elastic net: RSS + λ (mix Σ|β| + (1 − mix) Σβ²) on the standardised
//! columns.

mod active_set;
mod cholesky;
mod estimator;
mod fit;
mod path;
mod settings;
mod units;

pub use fit::PenalisedFit;
pub use path::{nonzero, solve_path};
pub use settings::Penalised;
pub use units::Tool;
