//! How the user wants a figure to look, whatever it shows.

use std::fmt;

/// As in CSS, so that an SVG is as large on paper as its PDF.
pub const PIXELS_PER_INCH: f64 = 96.0;
pub const POINTS_PER_INCH: f64 = 72.0;

#[derive(Clone, Debug, Default)]
pub struct Style {
    pub width: Option<Length>,
    pub height: Option<Length>,
    /// Of the axes' names, in points. Other text, lines and markers keep in proportion.
    pub font_size: Option<f64>,
    /// In place of the first colours of the palette, or of a heat map's scale.
    pub colours: Vec<Rgb>,
    pub legend: Option<LegendPlace>,
}

/// A PNG has exactly the pixels that were asked for, and as many to the inch as look sharp.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Length {
    Pixels(f64),
    Inches(f64),
}

impl Length {
    pub fn pixels(self) -> f64 {
        match self {
            Self::Pixels(pixels) => pixels,
            Self::Inches(inches) => inches * PIXELS_PER_INCH,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LegendPlace {
    Hidden,
    Top,
    Bottom,
    Left,
    Right,
    /// Inside the plot.
    Corner {
        is_top: bool,
        is_left: bool,
    },
}

/// Displays as `#rrggbb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rgb(pub [u8; 3]);

impl fmt::Display for Rgb {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}
