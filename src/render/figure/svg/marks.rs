//! A panel's layers as SVG elements, their text aside.

use super::plot::Plot;
use super::shapes::{fill, marker, ring, stroke, thin_line};
use super::{density, heat};
use crate::render::figure::geometry::{Raster, Segment};
use crate::report::figure::{Layer, Mark, Point};

/// Past this many in a panel, points are drawn as their density, which keeps the file small.
const MOST_POINTS: usize = 6000;
/// So they are in a small panel, past one to this many square pixels.
const LEAST_AREA_FOR_POINT: f64 = 16.0;
/// In points per thousand square pixels: below this, large markers seldom touch.
const SPARSE: f64 = 0.6;
/// From this on, only the smallest markers leave the cloud's shape visible.
const CROWDED: f64 = 5.0;
/// The opacity of a density among others, which must show through it.
const SHARED_OPACITY: f64 = 0.6;
/// In radii of a plain point.
const LARGEST_BUBBLE: f64 = 3.0;
/// In pixels.
const SMALLEST_RADIUS: f64 = 1.5;
const RUG_HEIGHT: f64 = 7.0;

/// A line of more pieces is a tangle, and is drawn as its density.
const MOST_SEGMENTS: usize = 20_000;
/// In pixels: a shorter step along a line is joined to the next.
const SHORTEST_STEP: f64 = 0.5;
/// An arrow's head, in pixels.
const HEAD_LENGTH: f64 = 9.0;
const HEAD_HALF_WIDTH: f64 = 3.5;

pub fn draw(plot: &Plot) -> String {
    let layers = &plot.panel.layers;
    let counts: Vec<usize> = layers.iter().map(|it| points_in_view(plot, it)).collect();
    let crowd = Crowd {
        points: counts.iter().sum(),
        layers: counts.iter().filter(|&&count| count > 0).count(),
        area: plot.size.width * plot.size.height,
    };
    let mut svg = String::new();
    for (layer, count) in layers.iter().zip(counts) {
        svg += &match &layer.mark {
            Mark::Points(points) if crowd.is_dense(count) => cloud(plot, layer, points, &crowd),
            Mark::Points(points) => markers(plot, layer, points, &crowd),
            Mark::Observed(points) => heat::observed(plot, points, crowd.radius_and_opacity().0),
            Mark::Bubbles(points) => bubbles(plot, layer, points, &crowd),
            Mark::Rug(values) => rug(plot, layer, values),
            Mark::Rings(points) => rings(plot, layer, points),
            Mark::Line(points) | Mark::Dashed(points) => line(plot, layer, points),
            rule @ (Mark::HorizontalRule(_) | Mark::VerticalRule(_)) => {
                stroke(layer, plot.palette, &path(plot, plot.frame.rule(rule)))
            }
            Mark::Area(outline) => area(plot, layer, outline),
            Mark::Bars(bars) | Mark::Blocks(bars) => rectangles(plot, layer, bars),
            Mark::Arrows(arrows) => arrows.iter().map(|&it| arrow(plot, layer, it)).collect(),
            Mark::Heat(map) => heat::tiles(plot, map),
            Mark::Mesh(faces) => faces.iter().map(|it| face(plot, it)).collect(),
            Mark::Labels(_) | Mark::Texts(_) | Mark::Boxes(_) => String::new(),
        };
    }
    svg
}

fn points_in_view(plot: &Plot, layer: &Layer) -> usize {
    match &layer.mark {
        Mark::Points(points) => plot.frame.visible(points).count(),
        Mark::Observed(points) | Mark::Bubbles(points) => points.len(),
        _ => 0,
    }
}

/// The points of all of a panel's layers.
struct Crowd {
    points: usize,
    /// That have any.
    layers: usize,
    /// Of the plot, in square pixels.
    area: f64,
}

impl Crowd {
    /// Whether a layer of this many has more than its share of too many.
    fn is_dense(&self, count: usize) -> bool {
        let most = MOST_POINTS.min((self.area / LEAST_AREA_FOR_POINT) as usize);
        self.points > most && count * self.layers > most
    }

    fn radius_and_opacity(&self) -> (f64, f64) {
        match self.points as f64 / self.area * 1e3 {
            ..SPARSE => (4.0, 0.85),
            ..CROWDED => (3.0, 0.6),
            _ => (1.7, 0.5),
        }
    }
}

fn markers(plot: &Plot, layer: &Layer, points: &[Point], crowd: &Crowd) -> String {
    let (mut radius, mut opacity) = crowd.radius_and_opacity();
    if layer.is_light {
        radius *= 0.75;
        opacity *= 0.7;
    }
    let places = plot.frame.visible(points);
    let markers: String = places
        .map(|place| marker(layer.ink, plot.pixel(place), radius))
        .collect();
    let fill = plot.palette.colour(layer.ink);
    format!("<g fill=\"{fill}\" fill-opacity=\"{opacity:.2}\">{markers}</g>\n")
}

fn cloud(plot: &Plot, layer: &Layer, points: &[Point], crowd: &Crowd) -> String {
    let counts = density::raster(plot.size).counts(plot.frame.visible(points));
    let is_alone = crowd.layers == 1 && !layer.is_light;
    let darkest = if is_alone { 1.0 } else { SHARED_OPACITY };
    density::draw(&counts, plot.size, plot.palette.colour(layer.ink), darkest)
}

/// The heaviest of the panel has the largest radius; the lightest is still to be seen.
fn bubbles(plot: &Plot, layer: &Layer, points: &[(Point, f64)], crowd: &Crowd) -> String {
    if crowd.is_dense(points.len()) {
        let points: Vec<Point> = points.iter().map(|&(point, _)| point).collect();
        return cloud(plot, layer, &points, crowd);
    }
    let weights = plot
        .panel
        .layers
        .iter()
        .flat_map(|layer| match &layer.mark {
            Mark::Bubbles(points) => points.as_slice(),
            _ => &[],
        });
    let heaviest = weights.map(|&(_, weight)| weight).fold(0.0, f64::max);
    let largest = LARGEST_BUBBLE * crowd.radius_and_opacity().0;
    let colour = plot.palette.colour(layer.ink);
    let mut svg = format!("<g fill=\"{colour}\" fill-opacity=\".5\">");
    for (place, weight) in plot.frame.visible_with(points) {
        let radius = (largest * (weight / heaviest).sqrt()).max(SMALLEST_RADIUS);
        svg += &marker(layer.ink, plot.pixel(place), radius);
    }
    svg + "</g>\n"
}

/// One stroke for each pixel that holds a value.
fn rug(plot: &Plot, layer: &Layer, values: &[f64]) -> String {
    let raster = Raster {
        columns: plot.size.width.ceil() as usize,
        rows: 1,
    };
    let mut path = String::new();
    for (column, count) in raster
        .counts(plot.frame.rug(values))
        .into_iter()
        .enumerate()
    {
        if count > 0 {
            let (x, y) = plot.pixel((raster.x_of(column), 0.0));
            path += &format!("M{x:.1} {y:.1}v-{RUG_HEIGHT}");
        }
    }
    thin_line(&path, plot.palette.colour(layer.ink))
}

/// Of too many, one for each cell that holds any.
fn rings(plot: &Plot, layer: &Layer, points: &[Point]) -> String {
    let colour = plot.palette.colour(layer.ink);
    let places = plot.thinned(
        plot.frame
            .visible(points)
            .map(|place| (place, ()))
            .collect(),
    );
    let rings = places.iter().map(|&(it, ())| ring(colour, plot.pixel(it)));
    rings.collect()
}

fn line(plot: &Plot, layer: &Layer, points: &[Point]) -> String {
    let path = path(plot, plot.frame.segments(points));
    if path.matches('L').count() <= MOST_SEGMENTS {
        return stroke(layer, plot.palette, &path);
    }
    let raster = density::raster(plot.size);
    let segments = plot.frame.segments(points);
    let counts = raster.counts(segments.flat_map(|segment| raster.trace(segment)));
    density::draw(&counts, plot.size, plot.palette.colour(layer.ink), 1.0)
}

/// Through segments of the unit square. It stops once it has too many to be drawn.
fn path(plot: &Plot, segments: impl IntoIterator<Item = Segment>) -> String {
    let mut segments = segments.into_iter().map(|it| plot.in_pixels(it)).peekable();
    let mut path = String::new();
    let mut pen = None;
    let mut count = 0;
    while count <= MOST_SEGMENTS
        && let Some(Segment { from, to }) = segments.next()
    {
        let start = *pen.get_or_insert_with(|| {
            path += &format!("M{:.1} {:.1}", from.0, from.1);
            from
        });
        let goes_on = segments.peek().is_some_and(|next| next.from == to);
        if !goes_on || Segment::new(start, to).length() >= SHORTEST_STEP {
            path += &format!("L{:.1} {:.1}", to.0, to.1);
            pen = goes_on.then_some(to);
            count += 1;
        }
    }
    path
}

fn sides(corners: &[Point]) -> impl Iterator<Item = Segment> {
    let next_corners = corners.iter().cycle().skip(1);
    let pairs = corners.iter().zip(next_corners);
    pairs.map(|(&from, &to)| Segment::new(from, to))
}

/// A light one has an outline, though not at its upright ends, nor where the plot cuts it.
fn area(plot: &Plot, layer: &Layer, outline: &[Point]) -> String {
    let corners = plot.frame.polygon(outline);
    let mut svg = fill(layer, plot.palette, &path(plot, sides(&corners)));
    if layer.is_light {
        let edges = sides(&corners).filter(|side| !side.is_on_edge() && !side.is_vertical());
        svg += &thin_line(&path(plot, edges), plot.palette.colour(layer.ink));
    }
    svg
}

fn rectangles(plot: &Plot, layer: &Layer, bars: &[(Point, Point)]) -> String {
    let visible = bars.iter().filter_map(|&bar| plot.frame.rectangle(bar));
    let outlines: String = visible.map(|it| plot.rect(it).outline()).collect();
    fill(layer, plot.palette, &outlines)
}

/// It has a head only if its end is in view.
fn arrow(plot: &Plot, layer: &Layer, (tail, head): (Point, Point)) -> String {
    let Some(shaft) = plot.frame.segment(tail, head) else {
        return String::new();
    };
    let pixels = plot.in_pixels(shaft);
    let length = pixels.length();
    if plot.locate(head).is_none() || length < HEAD_LENGTH {
        return stroke(layer, plot.palette, &path(plot, [shaft]));
    }
    let share = 1.0 - HEAD_LENGTH / length;
    let stem = path(plot, [Segment::new(shaft.from, shaft.along(share))]);
    let (x, y) = pixels.along(share);
    let [dx, dy] = [pixels.dy(), -pixels.dx()].map(|it| it / length * HEAD_HALF_WIDTH);
    let corners = [pixels.to, (x + dx, y + dy), (x - dx, y - dy)];
    let corners = corners.map(|(x, y)| format!("{x:.1} {y:.1}")).join("L");
    let colour = plot.palette.colour(layer.ink);
    stroke(layer, plot.palette, &stem) + &format!("<path d=\"M{corners}z\" fill=\"{colour}\"/>\n")
}

fn face(plot: &Plot, (corners, height): &([Point; 4], f64)) -> String {
    let outline = path(plot, sides(&plot.frame.polygon(corners)));
    let colour = plot.palette.on_scale(*height);
    format!(
        "<path d=\"{outline}z\" fill=\"{colour}\" fill-opacity=\".55\" stroke=\"{colour}\" \
         stroke-width=\".7\" stroke-linejoin=\"round\"/>\n"
    )
}
