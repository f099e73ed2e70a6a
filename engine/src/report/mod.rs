//! Results as plain values, with their numbers unrounded. Rendering comes later and elsewhere.

mod blocks;
pub mod figure;
mod grid;

pub use blocks::{Block, Data, Report};
pub use grid::{Cell, Grid};
