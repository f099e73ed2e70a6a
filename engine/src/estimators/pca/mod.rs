//! Principal components, as R's `prcomp` gives them.

mod components;
mod summary;

pub use components::Pca;
