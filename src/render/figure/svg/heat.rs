//! A heat map, the points on it, and its colour bar.

use super::plot::Plot;
use super::shapes::{Rect, Size};
use super::text::{ANNOTATION, Anchor, LABEL, Paragraph, TICK, text};
use crate::render::figure::captions::correlation_text;
use crate::render::figure::geometry::is_inside;
use crate::render::figure::palette::{Palette, legible_on};
use crate::render::figure::ruler::{Padding, Ruler, Tick};
use crate::report::figure::{Axis, Heat, Panel, Point, Rgb};

/// Tiles reach this far under their neighbours, so that no seam shows.
const TILE_OVERLAP: f64 = 0.6;
/// The width of "-0.12" and the space around it, in font sizes.
const NUMBER_WIDTH: f64 = 3.2;
/// Numbers stay legible, and do not outgrow the titles.
const SMALLEST_FONT: f64 = 8.0;
const LARGEST_FONT: f64 = 16.0;

/// From the plot to the bar, the bar's own width, and from there to its labels and their name.
const BAR_GAP: f64 = 12.0;
const BAR_WIDTH: f64 = 14.0;
const TEXT_GAP: f64 = 5.0;
/// Enough for the bar to look smooth. A gradient would need an id.
const BAR_STEPS: u32 = 64;
const BAR_TICK_SPACING: f64 = 70.0;

pub fn tiles(plot: &Plot, heat: &Heat) -> String {
    let (left, bottom) = plot.frame.place(heat.corners.0);
    let (right, top) = plot.frame.place(heat.corners.1);
    let place = |column: f64, row: f64| {
        let x = left + (right - left) * column / heat.columns as f64;
        (x, bottom + (top - bottom) * row / heat.rows() as f64)
    };
    let in_view = |(x, y): Point| (x.clamp(0.0, 1.0), y.clamp(0.0, 1.0));
    let mut tiles = String::new();
    let mut numbers = String::new();
    for (index, &value) in heat.values.iter().enumerate() {
        let column = (index % heat.columns) as f64;
        let row = (index / heat.columns) as f64;
        let corners = (place(column, row), place(column + 1.0, row + 1.0));
        let tile = plot.rect((in_view(corners.0), in_view(corners.1)));
        if value.is_finite() && tile.size().shorter() > 0.0 {
            let overlapping = Rect {
                top: tile.top - TILE_OVERLAP,
                width: tile.width + TILE_OVERLAP,
                height: tile.height + TILE_OVERLAP,
                ..tile
            };
            let fill = plot.palette.on_scale(plot.frame.shade(value));
            tiles += &format!("<rect {} fill=\"{fill}\"/>", overlapping.attributes());
            if heat.correlations && is_inside(place(column + 0.5, row + 0.5)) {
                numbers += &correlation(value, tile, fill);
            }
        }
    }
    format!("<g shape-rendering=\"crispEdges\">{tiles}</g>\n{numbers}")
}

/// Nothing, on a tile that is too small.
fn correlation(value: f64, tile: Rect, background: Rgb) -> String {
    let style = ANNOTATION.sized((tile.width / NUMBER_WIDTH).min(LARGEST_FONT));
    let style = style.within_pitch(tile.height);
    if style.size < SMALLEST_FONT {
        return String::new();
    }
    let (x, y) = tile.middle();
    let style = style.coloured(legible_on(background));
    text(&correlation_text(value), x, y, style)
}

/// Each has the colour of its value, so that it stands out from the map as far as it is off it.
pub fn observed(plot: &Plot, points: &[(Point, f64)], radius: f64) -> String {
    let radius = radius + 1.0;
    let mut svg = String::from("<g stroke=\"#fff\" stroke-width=\".9\">");
    for (place, value) in plot.thinned(plot.frame.visible_with(points).collect()) {
        let (x, y) = plot.pixel(place);
        let fill = plot.palette.on_scale(plot.frame.shade(value));
        svg += &format!("<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius}\" fill=\"{fill}\"/>");
    }
    svg + "</g>\n"
}

pub struct ColourBar {
    ticks: Vec<Tick>,
    name: Paragraph,
}

impl ColourBar {
    pub fn of(panel: &Panel, range: (f64, f64), height: f64) -> Option<Self> {
        let name = &panel.heat()?.label;
        let ruler = Ruler::new(&Axis::default(), range, Padding::NONE);
        Some(Self {
            ticks: ruler.ticks(((height / BAR_TICK_SPACING) as usize).max(1)),
            name: Paragraph::new(name, LABEL.sized(14.0).rotated(-90.0), height, 2),
        })
    }

    /// From the plot to the far side of the name.
    pub fn width(&self) -> f64 {
        let labels = TICK.widest(self.ticks.iter().map(|tick| &tick.label));
        BAR_GAP + BAR_WIDTH + TEXT_GAP + labels + self.name.height_with(TEXT_GAP)
    }

    pub fn draw(&self, plot: Rect, palette: &Palette) -> String {
        let left = plot.right() + BAR_GAP;
        let steps = f64::from(BAR_STEPS);
        let step = Size::new(BAR_WIDTH, plot.height / steps + TILE_OVERLAP);
        let mut svg = String::from("<g shape-rendering=\"crispEdges\">");
        for index in (0..BAR_STEPS).map(f64::from) {
            let tile = Rect::at((left, plot.top + plot.height * index / steps), step);
            let fill = palette.on_scale(1.0 - (index + 0.5) / steps);
            svg += &format!("<rect {} fill=\"{fill}\"/>", tile.attributes());
        }
        svg += "</g>\n";
        for tick in &self.ticks {
            let y = plot.bottom() - tick.place * plot.height;
            let x = left + BAR_WIDTH + TEXT_GAP;
            svg += &text(&tick.label, x, y, TICK.anchored(Anchor::Start));
        }
        let name_left = plot.right() + self.width() - self.name.height();
        svg + &self.name.draw(name_left, plot.middle().1)
    }
}
