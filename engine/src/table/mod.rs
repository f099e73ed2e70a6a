//! Tables, their verbs, and reading and writing them. The only user of polars.

mod column;
mod combine;
pub mod confinement;
pub mod dates;
pub mod download;
mod errors;
mod exemplar;
pub mod files;
pub mod folders;
mod frame;
pub mod groups;
mod levels;
mod numbering;
pub mod numbers;
mod order;
mod packed;
mod pieces;
pub mod read;
pub mod replace;
mod rows;
mod scalars;
pub mod scan;
mod text;
mod types;
mod vector;
pub mod verbs;
mod wholes;
pub mod write;

pub use exemplar::Exemplar;
pub use frame::Table;
pub use numbering::Numbering;
pub use rows::Rows;
pub use text::{compare_text, is_calendar_name};
pub use types::{Kind, Type};
pub use vector::Vector;
pub use wholes::is_long_whole;
