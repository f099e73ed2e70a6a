//! The shapes that a layer and its sample in the legend have in common. Lengths are in pixels.

use crate::render::figure::geometry::Segment;
use crate::render::figure::palette::{Palette, for_series};
use crate::report::figure::{Ink, Layer, Mark, Point, Rgb};
use std::fmt::Display;

#[derive(Clone, Copy, Default)]
pub struct Size {
    pub width: f64,
    pub height: f64,
}

impl Size {
    pub const fn new(width: f64, height: f64) -> Self {
        Self { width, height }
    }

    pub fn times(self, factor: f64) -> Self {
        Self::new(self.width * factor, self.height * factor)
    }

    /// Each side as a multiple of the other's.
    pub fn over(self, other: Self) -> Self {
        Self::new(self.width / other.width, self.height / other.height)
    }

    pub fn min(self, other: Self) -> Self {
        Self::new(self.width.min(other.width), self.height.min(other.height))
    }

    pub fn shorter(self) -> f64 {
        self.width.min(self.height)
    }
}

/// Room is the width and the height that something has, as shares of what it would like.
pub const ENOUGH_ROOM: Size = Size::new(1.0, 1.0);

/// A rectangle of the page, on which y grows downwards.
#[derive(Clone, Copy)]
pub struct Rect {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    pub fn at((left, top): Point, Size { width, height }: Size) -> Self {
        Self {
            left,
            top,
            width,
            height,
        }
    }

    pub fn around((x, y): Point, size: Size) -> Self {
        Self::at((x - size.width / 2.0, y - size.height / 2.0), size)
    }

    pub fn size(self) -> Size {
        Size::new(self.width, self.height)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.left < other.right()
            && other.left < self.right()
            && self.top < other.bottom()
            && other.top < self.bottom()
    }

    /// The point of it that is nearest to this one, which is itself if it is inside.
    pub fn nearest_to(self, (x, y): Point) -> Point {
        (
            x.min(self.right()).max(self.left),
            y.min(self.bottom()).max(self.top),
        )
    }

    pub fn distance_to(self, point: Point) -> f64 {
        Segment::new(point, self.nearest_to(point)).length()
    }

    pub fn meets(self, segment: Segment) -> bool {
        let within = |(x, y): Point| ((x - self.left) / self.width, (y - self.top) / self.height);
        let relative = Segment::new(within(segment.from), within(segment.to));
        relative.clipped().is_some()
    }

    /// A path around it.
    pub fn outline(self) -> String {
        let (right, bottom) = (self.right(), self.bottom());
        let Self { left, top, .. } = self;
        format!("M{left:.1} {bottom:.1}H{right:.1}V{top:.1}H{left:.1}z")
    }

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

pub fn ring(colour: Rgb, (x, y): Point) -> String {
    format!(
        "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"5.5\" fill=\"none\" stroke=\"{colour}\" \
         stroke-width=\"1.5\"/>"
    )
}

/// A path in the colour, width and dashes of its layer.
pub fn stroke(layer: &Layer, palette: &Palette, path: &str) -> String {
    let is_solid = matches!(layer.mark, Mark::Line(_) | Mark::Arrows(_));
    let dashes = if !is_solid {
        " stroke-dasharray=\"6 4\""
    } else if palette.repeats(layer.ink) {
        " stroke-dasharray=\"9 3\""
    } else {
        ""
    };
    let width = match (&layer.mark, layer.ink) {
        _ if layer.is_light => 1.0,
        (Mark::Line(_), Ink::Series(_) | Ink::Dark) => 2.2,
        (Mark::Arrows(_), _) => 1.6,
        _ => 1.3,
    };
    let colour = palette.colour(layer.ink);
    format!(
        "<path d=\"{path}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"{width}\" \
         stroke-linejoin=\"round\"{dashes}/>\n"
    )
}

/// A filled path in the manner of its layer: a band, or bars.
pub fn fill(layer: &Layer, palette: &Palette, path: &str) -> String {
    let colour = palette.colour(layer.ink);
    let (opacity, outline) = match (&layer.mark, layer.is_light) {
        (Mark::Area(_), true) => (0.07, String::new()),
        (Mark::Area(_), false) => (0.2, String::new()),
        (_, true) => (0.2, format!(" stroke=\"{colour}\"")),
        (_, false) => (0.45, format!(" stroke=\"{colour}\"")),
    };
    format!("<path d=\"{path}\" fill=\"{colour}\" fill-opacity=\"{opacity}\"{outline}/>\n")
}

pub fn thin_line(path: &str, colour: impl Display) -> String {
    format!("<path d=\"{path}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\".9\"/>\n")
}
