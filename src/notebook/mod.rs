//! Jupyter's `.ipynb` files: reading one as a script, and writing one.

mod read;
mod write;

pub use read::{MOST_MEGABYTES, cells, is_named_as_one, is_notebook, script, too_large};
pub use write::{NewCell, Role, to_json};

/// The name of the kernel, and of its language.
const KERNEL: &str = "rgs";
