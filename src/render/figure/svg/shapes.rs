//! The shapes that a layer and its sample in the legend have in common. Lengths are in pixels.

use crate::render::figure::palette::{SERIES_COLOURS, for_series, ink_colour};
use crate::report::figure::{Ink, Layer, Mark, Point};

/// A rectangle of the page, on which y grows downwards.
#[derive(Clone, Copy)]
pub struct Rect {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    pub fn right(self) -> f64 {
        self.left + self.width
    }

    pub fn bottom(self) -> f64 {
        self.top + self.height
    }

    pub fn middle(self) -> Point {
        (self.left + self.width / 2.0, self.top + self.height / 2.0)
    }

    /// The attributes that place an element here.
    pub fn attributes(self) -> String {
        format!(
            "x=\"{:.1}\" y=\"{:.1}\" width=\"{:.1}\" height=\"{:.1}\"",
            self.left, self.top, self.width, self.height
        )
    }
}

#[derive(Clone, Copy)]
enum Shape {
    Circle,
    Triangle,
    Square,
    Diamond,
}

/// Series differ in shape as well as colour.
const SHAPES: [Shape; 4] = [
    Shape::Circle,
    Shape::Triangle,
    Shape::Square,
    Shape::Diamond,
];

/// Every shape looks about as large as a circle of this radius.
pub fn marker(ink: Ink, (x, y): Point, radius: f64) -> String {
    // From the middle to a pointed corner.
    let reach = 1.25 * radius;
    let apex = y - reach;
    match for_series(&SHAPES, ink) {
        Shape::Circle => format!("<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius:.1}\"/>"),
        Shape::Triangle => {
            let height = 1.8 * reach;
            let base = 2.0 * reach;
            format!("<path d=\"M{x:.1} {apex:.1}l{reach:.1} {height:.1}h-{base:.1}z\"/>")
        }
        Shape::Square => {
            let side = 1.8 * radius;
            let left = x - side / 2.0;
            let top = y - side / 2.0;
            format!("<path d=\"M{left:.1} {top:.1}h{side:.1}v{side:.1}h-{side:.1}z\"/>")
        }
        Shape::Diamond => format!(
            "<path d=\"M{x:.1} {apex:.1}l{reach:.1} {reach:.1}l-{reach:.1} {reach:.1}\
             l-{reach:.1} -{reach:.1}z\"/>"
        ),
    }
}

pub fn ring(ink: Ink, (x, y): Point) -> String {
    let colour = ink_colour(ink);
    format!(
        "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"5.5\" fill=\"none\" stroke=\"{colour}\" \
         stroke-width=\"1.5\"/>"
    )
}

/// A path in the colour, width and dashes of its layer.
pub fn stroke(layer: &Layer, path: &str) -> String {
    let is_line = matches!(layer.mark, Mark::Line(_));
    let repeats_a_colour = matches!(layer.ink, Ink::Series(index) if index >= SERIES_COLOURS);
    let dashes = if !is_line {
        " stroke-dasharray=\"6 4\""
    } else if repeats_a_colour {
        " stroke-dasharray=\"9 3\""
    } else {
        ""
    };
    let is_prominent = is_line && !matches!(layer.ink, Ink::Faint | Ink::Light);
    let width = if is_prominent { 2.2 } else { 1.3 };
    let colour = ink_colour(layer.ink);
    format!(
        "<path d=\"{path}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"{width}\" \
         stroke-linejoin=\"round\"{dashes}/>\n"
    )
}
