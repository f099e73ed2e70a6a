//! The files of a scanned table, read a batch at a time.

mod allocator;
mod conform;
mod cutting;
mod files;
mod levels;
mod part;
mod reader;
mod sampling;

pub use super::read::Sizes;
pub(super) use conform::{blank, conformed};
pub use files::Files;
pub use levels::MOST_LEVELS;
pub use part::Part;
pub use reader::{Flow, Reader};
