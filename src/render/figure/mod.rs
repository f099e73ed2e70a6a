//! One figure, drawn in the terminal, as SVG and as PNG.
//!
//! A `Frame` takes data coordinates to the unit square, whose origin is at the bottom left. Each
//! renderer goes on from there to its pixels or its character cells.

mod captions;
mod frame;
mod geometry;
mod palette;
pub mod png;
mod ruler;
pub mod svg;
pub mod terminal;
mod ticks;
