//! Text among the marks: labels beside points, and boxes over them. Lengths are in pixels.

use super::shapes::Rect;
use super::text::{ANNOTATION, Anchor, text, text_width};
use crate::render::figure::palette::Rgb;
use crate::report::figure::Point;

/// From a point to its label, clear of a ring around the point.
const OFFSET: f64 = 7.0;
const HALF_HEIGHT: f64 = 6.5;
/// A label's middle keeps this far from the top and bottom, so that none of it is cut off.
const EDGE_CLEARANCE: f64 = 8.0;
/// Up to three lines up or down. Any further, and it would be unclear which point is meant.
const SHIFTS: [f64; 7] = [0.0, -14.0, 14.0, -28.0, 28.0, -42.0, 42.0];

const BOX_LINE_HEIGHT: f64 = 16.0;
/// The space around a box's text, on both sides together.
const BOX_PADDING_X: f64 = 14.0;
const BOX_PADDING_Y: f64 = 8.0;

#[derive(Clone, Copy)]
struct Bounds {
    left: f64,
    top: f64,
    right: f64,
    bottom: f64,
}

impl Bounds {
    fn is_clear_of(&self, other: &Self) -> bool {
        self.right < other.left
            || other.right < self.left
            || self.bottom < other.top
            || other.bottom < self.top
    }
}

/// Places the labels of one plot so that none covers another.
pub struct Labeller {
    plot: Rect,
    taken: Vec<Bounds>,
}

impl Labeller {
    pub fn new(plot: Rect) -> Self {
        Self {
            plot,
            taken: Vec::new(),
        }
    }

    /// Beside its point, moved up or down where another label is in the way, or else left out.
    pub fn label(&mut self, (x, y): Point, label: &str) -> String {
        let width = text_width(label, ANNOTATION.size);
        let left = if x + OFFSET + width < self.plot.width {
            x + OFFSET
        } else {
            (x - OFFSET - width).max(0.0)
        };
        let Some(bounds) = self.free_bounds(left, width, y) else {
            return String::new();
        };
        self.taken.push(bounds);
        // The width is an estimate, so the text is anchored at the end that is nearer its point.
        let middle = bounds.top + HALF_HEIGHT;
        if left > x {
            text(
                label,
                bounds.left,
                middle,
                ANNOTATION.anchored(Anchor::Start),
            )
        } else {
            text(
                label,
                bounds.right,
                middle,
                ANNOTATION.anchored(Anchor::End),
            )
        }
    }

    fn free_bounds(&self, left: f64, width: f64, y: f64) -> Option<Bounds> {
        for shift in SHIFTS {
            let middle = (y + shift).clamp(EDGE_CLEARANCE, self.plot.height - EDGE_CLEARANCE);
            let bounds = Bounds {
                left,
                top: middle - HALF_HEIGHT,
                right: left + width,
                bottom: middle + HALF_HEIGHT,
            };
            if self.taken.iter().all(|other| bounds.is_clear_of(other)) {
                return Some(bounds);
            }
        }
        None
    }
}

/// Lines of text in a box, centred on a point.
pub fn boxed((x, y): Point, label: &str, border: Rgb) -> String {
    let widths = label.lines().map(|line| text_width(line, ANNOTATION.size));
    let width = widths.fold(0.0, f64::max) + BOX_PADDING_X;
    let height = BOX_LINE_HEIGHT * label.lines().count() as f64 + BOX_PADDING_Y;
    let outline = Rect {
        left: x - width / 2.0,
        top: y - height / 2.0,
        width,
        height,
    };
    let mut svg = format!(
        "<rect {} rx=\"5\" fill=\"#fff\" stroke=\"{border}\" stroke-width=\"1.5\"/>\n",
        outline.attributes()
    );
    let first_middle = outline.top + (BOX_PADDING_Y + BOX_LINE_HEIGHT) / 2.0;
    for (index, line) in label.lines().enumerate() {
        let middle = first_middle + BOX_LINE_HEIGHT * index as f64;
        svg += &text(line, x, middle, ANNOTATION);
    }
    svg
}
