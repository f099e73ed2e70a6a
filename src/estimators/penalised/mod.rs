//! Ridge, the lasso and the elastic net: RSS + λ (mix Σ|β| + (1 − mix) Σβ²) on the standardised
//! columns.

mod active_set;
mod cholesky;
mod details;
mod estimator;
mod path;
mod search;
mod settings;
mod stored;
mod units;

pub use settings::Penalised;
pub use stored::RESTORERS;
pub use units::Tool;
