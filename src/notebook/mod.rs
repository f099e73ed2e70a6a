//! Jupyter's `.ipynb` files: reading one as a script, and writing one.

mod dialect;
mod read;
mod write;

pub use dialect::to_jupyter;
pub use read::{MOST_MEGABYTES, cells, is_named_as_one, is_notebook, script, too_large};
pub use write::{NewCell, Role, to_json};

/// The name of the kernel, and of its language.
const KERNEL: &str = "rgs";
