//! Tables, their verbs, and reading and writing them. The only user of polars.

mod combine;
pub mod datasets;
pub mod dates;
mod download;
mod errors;
mod files;
mod frame;
pub mod groups;
pub mod numbers;
mod order;
mod parquet;
pub mod read;
mod rows;
mod scalars;
mod text;
mod vector;
pub mod verbs;
pub mod write;

pub use frame::Table;
pub use rows::Rows;
pub use text::compare_text;
pub use vector::{Kind, Vector};
