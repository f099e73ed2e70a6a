//! A folder or a pattern of files with the same columns, as one table.

mod clash;
mod combine;
mod listing;
mod outline;
mod part;
mod partitions;
mod receipt;

pub use combine::parse_parts;
pub use listing::Listing;
pub use outline::Outline;
pub use part::Part;
