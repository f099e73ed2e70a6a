//! Tables, their verbs, and reading and writing them. The only user of polars.

pub mod datasets;
pub mod dates;
mod download;
mod frame;
pub mod groups;
pub mod numbers;
mod parquet;
pub mod read;
mod rows;
mod scalars;
mod vector;
pub mod verbs;
pub mod write;

pub use frame::Table;
pub use rows::Rows;
pub use vector::{Kind, Vector, compare_text};

impl From<polars::error::PolarsError> for crate::error::Error {
    fn from(error: polars::error::PolarsError) -> Self {
        Self::new(error.to_string().lines().next().unwrap_or_default())
    }
}
