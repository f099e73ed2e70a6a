//! One figure, drawn in the terminal and as SVG, from which come the PNG and the PDF.
//!
//! A `Frame` takes data coordinates to the unit square, whose origin is at the bottom left. Each
//! renderer goes on from there to its pixels or its character cells.

mod captions;
mod font_file;
mod fonts;
mod frame;
mod geometry;
mod image;
mod palette;
pub mod pdf;
pub mod png;
mod ruler;
mod scene;
pub mod svg;
pub mod terminal;
mod ticks;

pub use image::Image;
