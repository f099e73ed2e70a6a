//! A heat map and its colour bar.

use super::shapes::Rect;
use super::text::{ANNOTATION, Anchor, LABEL, TICK, TextStyle, fitted, text};
use crate::render::figure::captions::correlation_text;
use crate::render::figure::palette::heat_colour;
use crate::render::figure::ruler::{Padding, Ruler};
use crate::report::figure::{Axis, Heat, Point};

/// Tiles reach this far under their neighbours, so that no seam shows.
const TILE_OVERLAP: f64 = 0.5;
/// A tile must be wider than this to hold "-0.12" in the smallest font.
const ROOM_FOR_NUMBER: f64 = 30.0;
/// The width of such a number and the space around it, in font sizes.
const NUMBER_WIDTH: f64 = 3.4;
/// Numbers stay legible, and do not outgrow the titles.
const SMALLEST_FONT: f64 = 10.0;
const LARGEST_FONT: f64 = 16.0;
/// A stronger correlation has a tile too dark for dark text.
const DARK_CORRELATION: f64 = 0.75;

/// The room to the right of a plot for the bar, its ticks and its title.
pub const COLOUR_BAR_ROOM: f64 = 96.0;
/// Enough for the bar to look smooth. A gradient would need an id.
const BAR_STEPS: u32 = 48;
const BAR_STEP_OVERLAP: f64 = 0.6;
const BAR_TICKS: usize = 5;

/// The map, between two corners in pixels.
pub fn tiles(heat: &Heat, (left, bottom): Point, (right, top): Point) -> String {
    let (low, high) = heat.range();
    let width = (right - left) / heat.columns as f64;
    let height = (bottom - top) / heat.rows() as f64;
    let mut tiles = String::new();
    let mut numbers = String::new();
    for (index, &value) in heat.values.iter().enumerate() {
        if !value.is_finite() {
            continue;
        }
        let tile = Rect {
            left: left + width * (index % heat.columns) as f64,
            top: bottom - height * (index / heat.columns + 1) as f64,
            width,
            height,
        };
        let overlapping = Rect {
            width: width + TILE_OVERLAP,
            height: height + TILE_OVERLAP,
            ..tile
        };
        let fill = heat_colour(heat, (value - low) / (high - low));
        tiles += &format!("<rect {} fill=\"{fill}\"/>", overlapping.attributes());
        if heat.correlations && width > ROOM_FOR_NUMBER {
            numbers += &correlation(value, tile);
        }
    }
    format!("<g shape-rendering=\"crispEdges\">{tiles}</g>\n{numbers}")
}

fn correlation(value: f64, tile: Rect) -> String {
    let size = (tile.width / NUMBER_WIDTH).clamp(SMALLEST_FONT, LARGEST_FONT);
    let mut style = ANNOTATION.sized(size.round());
    if value.abs() > DARK_CORRELATION {
        style.colour = "#fff";
    }
    let (x, y) = tile.middle();
    text(&correlation_text(value), x, y, style)
}

pub fn colour_bar(heat: &Heat, plot: Rect) -> String {
    const TITLE: TextStyle = LABEL.sized(14.0).rotated(-90.0);
    let left = plot.right() + 12.0;
    let step_height = plot.height / f64::from(BAR_STEPS);
    let height = step_height + BAR_STEP_OVERLAP;
    let mut svg = String::new();
    for step in (0..BAR_STEPS).map(f64::from) {
        let top = plot.top + step_height * step;
        let fill = heat_colour(heat, 1.0 - (step + 0.5) / f64::from(BAR_STEPS));
        svg += &format!(
            "<rect x=\"{left:.1}\" y=\"{top:.1}\" width=\"14\" height=\"{height:.1}\" \
             fill=\"{fill}\"/>\n"
        );
    }
    let ruler = Ruler::new(&Axis::default(), heat.range(), Padding::NONE);
    for tick in ruler.ticks(BAR_TICKS) {
        let y = plot.top + (1.0 - tick.place) * plot.height;
        svg += &text(&tick.label, left + 18.0, y, TICK.anchored(Anchor::Start));
    }
    let title = fitted(&heat.label, TITLE.size, plot.height);
    svg + &text(&title, left + 74.0, plot.middle().1, TITLE)
}
