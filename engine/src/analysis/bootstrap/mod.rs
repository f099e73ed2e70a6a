//! The nonparametric bootstrap (Efron 1979), of a model's coefficients or of any numbers.

mod coefficients;
mod draws;
mod numbers;
mod percentile;
mod result;
mod tables;

pub use coefficients::{model_notes, of_model, require_independent_rows, require_same_baselines};
pub use draws::{Draws, Settings};
pub use numbers::Numbers;
pub use result::Bootstrap;
pub use tables::{TableDraw, TableSampler, have_same_rows};
