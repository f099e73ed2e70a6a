//! Text among the marks, each piece where it hides least and touches no other. Lengths are in
//! pixels.

use super::cover::{Cover, covers};
use super::plot::Plot;
use super::shapes::{Rect, Size, thin_line};
use super::text::{ANNOTATION, TextStyle, text};
use crate::render::figure::captions::tail_of_arrow_to;
use crate::render::figure::geometry::{Position, Raster, Segment, spots_along};
use crate::report::figure::{Layer, Mark, Point};
use crate::words::counted;
use std::f64::consts::TAU;

const ON_LINE: TextStyle = ANNOTATION.sized(11.5);
const LEADER_COLOUR: &str = "#555";
/// Beside a text, on both sides together.
const PADDING: f64 = 5.0;

/// From a point to its label. At the first it is clear of a ring, and needs no leader.
const DISTANCES: [f64; 8] = [5.5, 16.0, 26.0, 38.0, 54.0, 74.0, 100.0, 140.0];
const DIRECTIONS: u32 = 16;
/// A leader stops this short of its point, and no label comes nearer to a labelled point.
const POINT_RADIUS: f64 = 4.0;
/// The places along a line that are tried for its label.
const SPOTS_ON_LINE: usize = 41;
/// A plot has no room for more.
const MOST_LABELS: usize = 400;

/// A place costs its distance from the point, and besides, in the same units:
/// for lying opposite to the direction that is preferred;
const COST_OF_TURNING: f64 = 24.0;
/// or to its arrow, where it would seem to name another;
const COST_OF_TURNING_BACK: f64 = 400.0;
/// for what it hides, cell by cell;
/// for a leader that crosses another;
const COST_OF_CROSSING: f64 = 60.0;
/// and for standing without a leader beside a second point, which it might seem to name.
const COST_OF_DOUBT: f64 = 40.0;
/// A label on a line goes far along it to keep clear of a point.
const COST_OF_POINT_BY_LINE: f64 = 40.0;
const CELL: f64 = 4.0;

/// `inset` is a legend's box, which is kept clear.
pub fn draw(plot: &Plot, inset: Option<Rect>) -> String {
    let layers = &plot.panel.layers;
    let has_text = |layer: &Layer| {
        layer.label.is_some() || matches!(layer.mark, Mark::Labels(_) | Mark::Texts(_))
    };
    if !layers.iter().any(has_text) {
        return String::new();
    }
    let first_try = Labeller::new(plot, inset).labelled();
    if first_try.named == point_labels(plot).count() {
        return first_try.svg;
    }
    // A corner is kept for saying how many found no room.
    let remark = |count: usize| {
        let words = format!("{} left out", counted(count, "label"));
        ON_LINE.fitted(&words, plot.size.width - PADDING)
    };
    let total = point_labels(plot).count();
    let size = size_of_text(&remark(total), ON_LINE);
    let middle = (
        plot.size.width - size.width / 2.0,
        plot.size.height - size.height / 2.0,
    );
    let corner = Rect::around(middle, size);
    let mut labeller = Labeller::new(plot, inset.into_iter().chain([corner])).labelled();
    if labeller.named < total {
        labeller.write(&remark(total - labeller.named), corner, ON_LINE);
    }
    labeller.svg
}

/// Those in view.
fn point_labels<'a>(plot: &'a Plot) -> impl Iterator<Item = &'a (Point, String)> {
    let layers = plot.panel.layers.iter();
    let labels = layers.flat_map(|layer| match &layer.mark {
        Mark::Labels(labels) => labels.as_slice(),
        _ => &[],
    });
    labels.filter(|(point, _)| plot.locate(*point).is_some())
}

struct Labeller<'a> {
    plot: &'a Plot<'a>,
    raster: Raster,
    covers: Vec<Cover>,
    /// The points that have labels.
    anchors: Vec<Point>,
    /// How many of them have been given theirs.
    named: usize,
    taken: Vec<Rect>,
    leaders: Vec<Segment>,
    svg: String,
}

impl<'a> Labeller<'a> {
    fn new(plot: &'a Plot, kept_clear: impl IntoIterator<Item = Rect>) -> Self {
        let raster = Raster {
            columns: (plot.size.width / CELL).ceil() as usize,
            rows: (plot.size.height / CELL).ceil() as usize,
        };
        let anchors = point_labels(plot).filter_map(|(point, _)| plot.locate(*point));
        Self {
            plot,
            raster,
            covers: covers(plot, raster),
            anchors: anchors.take(MOST_LABELS).collect(),
            named: 0,
            taken: kept_clear.into_iter().collect(),
            leaders: Vec::new(),
            svg: String::new(),
        }
    }

    fn labelled(mut self) -> Self {
        let plot = self.plot;
        for layer in &plot.panel.layers {
            if let Mark::Texts(texts) = &layer.mark {
                for (point, text) in texts {
                    self.centre(*point, text);
                }
            }
        }
        for (point, label) in point_labels(plot).take(MOST_LABELS) {
            self.label_point(*point, label);
        }
        for layer in &plot.panel.layers {
            if let (Some(label), Mark::Line(line) | Mark::Dashed(line)) =
                (&layer.label, &layer.mark)
            {
                self.label_line(line, label);
            }
        }
        self
    }

    /// Moved as little as keeps it in the plot.
    fn centre(&mut self, point: Point, label: &str) {
        if let Some(middle) = self.plot.locate(point) {
            let size = size_of_text(label, ANNOTATION);
            let Size { width, height } = self.plot.size;
            let spare = Size::new(width - size.width, height - size.height);
            let middles = Rect::around((width / 2.0, height / 2.0), spare);
            let bounds = Rect::around(middles.nearest_to(middle), size);
            if self.taken.iter().all(|other| !bounds.overlaps(*other)) {
                self.write(label, bounds, ANNOTATION);
            }
        }
    }

    /// It is left out only if there is no place at all.
    fn label_point(&mut self, point: Point, label: &str) {
        let Some(anchor) = self.plot.locate(point) else {
            return;
        };
        let label = ANNOTATION.fitted(label, self.plot.size.width / 2.0);
        let size = size_of_text(&label, ANNOTATION);
        let preferred = self.outwards(point, anchor);
        let cost_of_turning = match tail_of_arrow_to(self.plot.panel, point) {
            Some(_) => COST_OF_TURNING_BACK,
            None => COST_OF_TURNING,
        };
        let mut places = Vec::new();
        for distance in DISTANCES {
            for step in 0..DIRECTIONS {
                let angle = TAU * f64::from(step) / f64::from(DIRECTIONS);
                let bounds = beyond(anchor, angle, distance, size);
                let leader = Segment::new(anchor, bounds.nearest_to(anchor));
                let leader = Some(leader).filter(|_| distance > DISTANCES[0]);
                if let Some(cost) = self.cost_beside(anchor, bounds, leader) {
                    let turn = cost_of_turning * (1.0 - (angle - preferred).cos()) / 2.0;
                    places.push((cost + distance + turn, bounds, leader));
                }
            }
        }
        let best = places.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((_, bounds, leader)) = best {
            self.write(&label, bounds, ANNOTATION);
            self.named += 1;
            if let Some(leader) = leader {
                let (x0, y0) = leader.along(POINT_RADIUS / leader.length());
                let (x1, y1) = leader.to;
                self.svg += &thin_line(&format!("M{x0:.1} {y0:.1}L{x1:.1} {y1:.1}"), LEADER_COLOUR);
                self.leaders.push(leader);
            }
        }
    }

    /// The angle of the point's arrow, or else that from the middle of the plot.
    fn outwards(&self, point: Point, anchor: Point) -> f64 {
        let tail = tail_of_arrow_to(self.plot.panel, point);
        let place = tail.map_or((0.5, 0.5), |tail| self.plot.frame.place(tail));
        let direction = Segment::new(self.plot.pixel(place), anchor);
        direction.dy().atan2(direction.dx())
    }

    fn cost_beside(&self, anchor: Point, bounds: Rect, leader: Option<Segment>) -> Option<f64> {
        let cost = self.cost_of(bounds)?;
        let Some(leader) = leader else {
            let margins = 2.0 * DISTANCES[0];
            let reach = Size::new(bounds.width + margins, bounds.height + margins);
            let mut nearby = self.cells_under(Rect::around(bounds.middle(), reach));
            let own = self.raster.index_of(self.cell_of(anchor));
            let has_rival = nearby.any(|cell| cell != own && self.covers[cell].has_point);
            return Some(cost + COST_OF_DOUBT * f64::from(has_rival));
        };
        if self.taken.iter().any(|&text| text.meets(leader)) {
            return None;
        }
        let crossings = self.leaders.iter().filter(|&&other| leader.crosses(other));
        Some(cost + COST_OF_CROSSING * crossings.count() as f64)
    }

    /// `None` where text may not go.
    fn cost_of(&self, bounds: Rect) -> Option<f64> {
        let Size { width, height } = self.plot.size;
        let is_free = bounds.left.min(bounds.top) >= 1.0
            && bounds.right() <= width - 1.0
            && bounds.bottom() <= height - 1.0
            && self.taken.iter().all(|&other| !bounds.overlaps(other))
            && self
                .anchors
                .iter()
                .all(|&it| bounds.distance_to(it) >= POINT_RADIUS)
            && self.leaders.iter().all(|&it| !bounds.meets(it));
        let costs = self.cells_under(bounds).map(|cell| self.covers[cell].cost);
        is_free.then(|| costs.map(f64::from).sum())
    }

    fn cell_of(&self, (x, y): Point) -> Position {
        let Size { width, height } = self.plot.size;
        self.raster.position_of((x / width, 1.0 - y / height))
    }

    fn cells_under(&self, bounds: Rect) -> impl Iterator<Item = usize> {
        let first = self.cell_of((bounds.left, bounds.top));
        let last = self.cell_of((bounds.right(), bounds.bottom()));
        let starts = (first.row..=last.row).map(|row| row * self.raster.columns);
        starts.flat_map(move |start| start + first.column..=start + last.column)
    }

    /// On the line, near the middle of what is in view unless it would hide more there.
    fn label_line(&mut self, line: &[Point], label: &str) {
        let segments = self.plot.frame.segments(line);
        let segments: Vec<Segment> = segments.map(|it| self.plot.in_pixels(it)).collect();
        let size = size_of_text(label, ON_LINE);
        let spots = spots_along(&segments, SPOTS_ON_LINE).into_iter();
        let places = spots.enumerate().filter_map(|(rank, spot)| {
            let bounds = Rect::around(spot, size);
            let margins = 2.0 * POINT_RADIUS;
            let reach = Rect::around(spot, Size::new(size.width + margins, size.height + margins));
            let cost = self.cost_of(bounds)? + rank as f64;
            let points = self
                .cells_under(reach)
                .filter(|&cell| self.covers[cell].has_point);
            Some((cost + COST_OF_POINT_BY_LINE * points.count() as f64, bounds))
        });
        if let Some((_, bounds)) = places.min_by(|a, b| a.0.total_cmp(&b.0)) {
            self.write(label, bounds, ON_LINE);
        }
    }

    /// On a pale backing, through which the marks still show.
    fn write(&mut self, label: &str, bounds: Rect, style: TextStyle) {
        let (x, y) = bounds.middle();
        let place = bounds.attributes();
        self.svg += &format!("<rect {place} rx=\"3\" fill=\"#fff\" fill-opacity=\".75\"/>");
        self.svg += &text(label, x, y, style);
        self.taken.push(bounds);
    }
}

fn size_of_text(label: &str, style: TextStyle) -> Size {
    Size::new(style.width(label) + PADDING, style.line_height())
}

/// A box whose nearest side or corner is at this angle and distance from a point.
fn beyond((x, y): Point, angle: f64, distance: f64, size: Size) -> Rect {
    let (sine, cosine) = angle.sin_cos();
    // All but level or upright, it is centred on the ray; otherwise its corner is on it.
    let side = |share: f64| (3.0 * share).clamp(-1.0, 1.0) / 2.0;
    let middle_x = x + cosine * distance + side(cosine) * size.width;
    Rect::around(
        (middle_x, y + sine * distance + side(sine) * size.height),
        size,
    )
}
