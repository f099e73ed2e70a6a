//! A panel's layers as SVG elements.

use super::heat;
use super::labels::{Labeller, boxed};
use super::shapes::{Rect, marker, ring, stroke};
use crate::render::figure::frame::Frame;
use crate::render::figure::geometry::{Raster, is_inside};
use crate::render::figure::palette::ink_colour;
use crate::report::figure::{Ink, Layer, Mark, Panel, Point};

/// Past this many, points are drawn as their density, which keeps the file small.
const MOST_POINTS: usize = 6000;
/// In points per thousand square pixels: below this, large markers seldom touch.
const SPARSE: f64 = 0.6;
/// From this on, only the smallest markers leave the cloud's shape visible.
const CROWDED: f64 = 5.0;

/// The side of a cell of a density in pixels, about that of the smallest marker.
const DENSITY_CELL: f64 = 3.0;
/// Opacities from 0.3 to 1, in tenths.
const DENSITY_SHADES: usize = 8;
/// It takes at least this many points to give a cell the darkest shade.
const DARKEST_COUNT: u32 = 4;

/// A shape's corners are kept within this many plots' lengths, where viewers still draw them well.
const FURTHEST_PLACE: f64 = 100.0;

/// In an inner `svg`, which cuts off what lies beyond it.
pub fn draw(panel: &Panel, frame: &Frame, area: Rect) -> String {
    let point_count: usize = panel.layers.iter().map(point_count).sum();
    let plot = Plot {
        frame,
        area,
        crowding: point_count as f64 / (area.width * area.height) * 1e3,
    };
    let mut labeller = Labeller::new(area);
    let mut svg = format!("<svg {}>\n", area.attributes());
    for layer in &panel.layers {
        svg += &plot.layer(layer, &mut labeller);
    }
    svg + "</svg>\n"
}

fn point_count(layer: &Layer) -> usize {
    match &layer.mark {
        Mark::Points(points) => points.len(),
        _ => 0,
    }
}

struct Plot<'a> {
    frame: &'a Frame,
    area: Rect,
    /// The points of all layers, per thousand square pixels.
    crowding: f64,
}

impl Plot<'_> {
    /// From the unit square to pixels within the plot.
    fn pixel(&self, (x, y): Point) -> Point {
        let x = x.clamp(-FURTHEST_PLACE, FURTHEST_PLACE);
        let y = y.clamp(-FURTHEST_PLACE, FURTHEST_PLACE);
        (x * self.area.width, (1.0 - y) * self.area.height)
    }

    /// From data coordinates to pixels within the plot.
    fn locate(&self, point: Point) -> Point {
        self.pixel(self.frame.place(point))
    }

    fn layer(&self, layer: &Layer, labeller: &mut Labeller) -> String {
        let ink = layer.ink;
        match &layer.mark {
            Mark::Points(points) if points.len() > MOST_POINTS => self.density(points, ink),
            Mark::Points(points) => self.points(points, ink),
            Mark::Rings(points) => self.rings(points, ink),
            Mark::Line(line) | Mark::Dashed(line) => stroke(layer, &self.path(line)),
            Mark::HorizontalRule(y) => {
                let (_, y) = self.pixel((0.0, self.frame.y.place(*y)));
                stroke(layer, &format!("M0 {y:.1}h{:.1}", self.area.width))
            }
            Mark::VerticalRule(x) => {
                let (x, _) = self.pixel((self.frame.x.place(*x), 0.0));
                stroke(layer, &format!("M{x:.1} 0v{:.1}", self.area.height))
            }
            Mark::Area(outline) => self.polygon(outline, ink),
            Mark::Bars(bars) | Mark::Blocks(bars) => self.bars(bars, ink),
            Mark::Labels(labels) => self.labels(labels, labeller),
            Mark::Boxes(boxes) => boxes
                .iter()
                .map(|(point, label)| boxed(self.locate(*point), label, ink_colour(ink)))
                .collect(),
            Mark::Arrows(_) | Mark::Texts(_) | Mark::Observed(_) | Mark::Mesh(_) => String::new(),
            Mark::Heat(heat) => {
                let (bottom_left, top_right) = heat.corners;
                heat::tiles(heat, self.locate(bottom_left), self.locate(top_right))
            }
        }
    }

    fn points(&self, points: &[Point], ink: Ink) -> String {
        let (radius, opacity) = match self.crowding {
            ..SPARSE => (4.0, 0.85),
            ..CROWDED => (3.0, 0.6),
            _ => (1.7, 0.5),
        };
        let markers: String = self
            .frame
            .visible(points)
            .map(|place| marker(ink, self.pixel(place), radius))
            .collect();
        let fill = ink_colour(ink);
        format!("<g fill=\"{fill}\" fill-opacity=\"{opacity}\">{markers}</g>\n")
    }

    /// One path for each shade, which goes with the logarithm of a cell's count.
    fn density(&self, points: &[Point], ink: Ink) -> String {
        let raster = Raster {
            columns: (self.area.width / DENSITY_CELL).ceil() as usize,
            rows: (self.area.height / DENSITY_CELL).ceil() as usize,
        };
        let counts = raster.counts(self.frame.visible(points));
        let darkest = counts.iter().copied().fold(DARKEST_COUNT, u32::max);
        let log_darkest = f64::from(darkest).ln();
        let mut paths = vec![String::new(); DENSITY_SHADES];
        for (cell, count) in raster.positions().zip(counts) {
            if count > 0 {
                let share = f64::from(count).ln() / log_darkest;
                let shade = (share * (DENSITY_SHADES - 1) as f64).round() as usize;
                paths[shade] += &format!("M{} {}h1v1h-1z", cell.column, cell.row);
            }
        }

        let fill = ink_colour(ink);
        let cell_width = self.area.width / raster.columns as f64;
        let cell_height = self.area.height / raster.rows as f64;
        let mut svg = format!(
            "<g fill=\"{fill}\" transform=\"scale({cell_width:.4} {cell_height:.4})\" \
             shape-rendering=\"crispEdges\">"
        );
        for (shade, path) in paths.iter().enumerate() {
            let opacity = 0.3 + 0.1 * shade as f64;
            svg += &format!("<path d=\"{path}\" fill-opacity=\"{opacity:.2}\"/>");
        }
        svg + "</g>\n"
    }

    /// Thinned evenly, where there are too many.
    fn rings(&self, points: &[Point], ink: Ink) -> String {
        let stride = points.len().div_ceil(MOST_POINTS).max(1);
        let places = self.frame.visible(points).step_by(stride);
        places.map(|place| ring(ink, self.pixel(place))).collect()
    }

    fn path(&self, line: &[Point]) -> String {
        let mut path = String::new();
        let mut pen = None;
        for segment in self.frame.segments(line) {
            if pen != Some(segment.from) {
                let (x, y) = self.pixel(segment.from);
                path += &format!("M{x:.1} {y:.1}");
            }
            let (x, y) = self.pixel(segment.to);
            path += &format!("L{x:.1} {y:.1}");
            pen = Some(segment.to);
        }
        path
    }

    fn polygon(&self, outline: &[Point], ink: Ink) -> String {
        let corners: String = outline
            .iter()
            .map(|&point| self.locate(point))
            .filter(|(x, y)| (x + y).is_finite())
            .map(|(x, y)| format!("{x:.1},{y:.1} "))
            .collect();
        let fill = ink_colour(ink);
        format!("<polygon points=\"{corners}\" fill=\"{fill}\" fill-opacity=\".2\"/>\n")
    }

    fn bars(&self, bars: &[(Point, Point)], ink: Ink) -> String {
        let mut path = String::new();
        for &(from, to) in bars {
            let (left, bottom) = self.locate(from);
            let (right, top) = self.locate(to);
            path += &format!("M{left:.1} {bottom:.1}H{right:.1}V{top:.1}H{left:.1}z");
        }
        let fill = ink_colour(ink);
        format!("<path d=\"{path}\" fill=\"{fill}\" fill-opacity=\".45\" stroke=\"{fill}\"/>\n")
    }

    fn labels(&self, labels: &[(Point, String)], labeller: &mut Labeller) -> String {
        let mut svg = String::new();
        for (point, label) in labels {
            let place = self.frame.place(*point);
            if is_inside(place) {
                svg += &labeller.label(self.pixel(place), label);
            }
        }
        svg
    }
}
