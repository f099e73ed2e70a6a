//! A folder or a pattern of files with the same columns, as one table.

mod clash;
mod combine;
mod listing;
mod part;
mod partitions;
mod receipt;

pub use combine::parse_parts;
pub use listing::Listing;
