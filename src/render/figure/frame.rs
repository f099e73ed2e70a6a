//! From a panel's data coordinates to the unit square.

use super::geometry::{Segment, clipped_polygon, is_inside};
use super::ruler::{Padding, Ruler};
use crate::report::figure::{Axis, Figure, Mark, Panel, Point, Scale};

/// The share of the data's range that is added at each end, to keep points off the axes. As in R.
const PADDING: f64 = 0.04;
/// A logarithmic axis starts at this share of the shortest bar, which would otherwise vanish.
const BELOW_SHORTEST_BAR: f64 = 0.5;

/// A panel's two rulers.
#[derive(Clone)]
pub struct Frame {
    pub x: Ruler,
    pub y: Ruler,
    /// The values at the ends of its scale of colours.
    pub colours: (f64, f64),
}

impl Frame {
    /// One for each panel.
    pub fn all(figure: &Figure) -> Vec<Self> {
        let extent_of = |panel: &Panel| {
            let [x, y] = panel.extent();
            [x, y, panel.colour_range()]
        };
        let mut extents: Vec<_> = figure.panels.iter().map(extent_of).collect();
        let sharing = [
            figure.shares_x,
            figure.shares_y,
            figure.shares_x && figure.shares_y,
        ];
        for (axis, is_shared) in sharing.into_iter().enumerate() {
            if is_shared {
                let ranges = extents.iter().map(|extent| extent[axis]);
                let whole = ranges.fold((f64::NAN, f64::NAN), |a, b| (a.0.min(b.0), a.1.max(b.1)));
                for extent in &mut extents {
                    extent[axis] = whole;
                }
            }
        }
        let panels = figure.panels.iter().zip(extents);
        let mut frames: Vec<Self> = panels.map(|(panel, it)| Self::new(panel, it)).collect();
        // The ticks under a column of a matrix serve for its histogram too.
        let size = figure.matrix.unwrap_or(0);
        for column in 0..size {
            let scatter = (column + 1) % size * size + column;
            frames[column * size + column].x = frames[scatter].x.clone();
        }
        frames
    }

    fn new(panel: &Panel, [x_extent, y_extent, colours]: [(f64, f64); 3]) -> Self {
        let share = if panel.heat().is_some() { 0.0 } else { PADDING };
        let has_bars = has(panel, |mark| matches!(mark, Mark::Bars(_)));
        let are_bars_level = has_bars && panel.y.is_categorical();
        let ruler = |axis: &Axis, (mut least, greatest): (f64, f64), is_base: bool| {
            let mut padding = Padding {
                low: share,
                high: share,
            };
            if is_base && has_bars && axis.scale == Scale::Log {
                least *= BELOW_SHORTEST_BAR;
            } else if is_base && least == 0.0 {
                padding.low = 0.0;
            }
            Ruler::new(axis, (least, greatest), padding)
        };
        Self {
            x: ruler(&panel.x, x_extent, are_bars_level),
            y: ruler(&panel.y, y_extent, has_bars || is_density(panel)),
            colours,
        }
    }

    /// Widens one ruler so that a unit is as long on both, in a plot of this width over height.
    pub fn make_square(&mut self, aspect: f64) {
        let y_span = (self.x.span() / aspect).max(self.y.span());
        self.x.set_span(y_span * aspect);
        self.y.set_span(y_span);
    }

    pub fn place(&self, (x, y): Point) -> Point {
        (self.x.place(x), self.y.place(y))
    }

    /// How far up the scale of colours a value is.
    pub fn shade(&self, value: f64) -> f64 {
        let (low, high) = self.colours;
        (value - low) / (high - low)
    }

    /// `None` for a point that is out of view.
    pub fn place_in_view(&self, point: Point) -> Option<Point> {
        Some(self.place(point)).filter(|&place| is_inside(place))
    }

    /// The places of the points that are in view.
    pub fn visible(&self, points: &[Point]) -> impl Iterator<Item = Point> {
        points.iter().filter_map(|&point| self.place_in_view(point))
    }

    /// The same, each with its value.
    pub fn visible_with(&self, points: &[(Point, f64)]) -> impl Iterator<Item = (Point, f64)> {
        points
            .iter()
            .filter_map(|&(point, value)| Some((self.place_in_view(point)?, value)))
    }

    /// The places along the x axis of the values that are in view.
    pub fn rug(&self, values: &[f64]) -> impl Iterator<Item = Point> {
        let places = values.iter().map(|&x| (self.x.place(x), 0.0));
        places.filter(|&place| is_inside(place))
    }

    /// The part of a straight line that is in view.
    pub fn segment(&self, from: Point, to: Point) -> Option<Segment> {
        Segment::new(self.place(from), self.place(to)).clipped()
    }

    /// The parts of a line that are in view.
    pub fn segments(&self, line: &[Point]) -> impl Iterator<Item = Segment> {
        line.windows(2)
            .filter_map(|pair| self.segment(pair[0], pair[1]))
    }

    /// What is in view of a rule.
    pub fn rule(&self, mark: &Mark) -> Option<Segment> {
        let whole = match *mark {
            Mark::HorizontalRule(y) => Segment::new((0.0, self.y.place(y)), (1.0, self.y.place(y))),
            Mark::VerticalRule(x) => Segment::new((self.x.place(x), 0.0), (self.x.place(x), 1.0)),
            _ => return None,
        };
        whole.clipped()
    }

    /// The corners of what is in view of a polygon.
    pub fn polygon(&self, outline: &[Point]) -> Vec<Point> {
        let places = outline.iter().map(|&point| self.place(point));
        clipped_polygon(places.filter(|(x, y)| (x + y).is_finite()).collect())
    }

    /// The bottom left and the top right of what is in view of a rectangle.
    pub fn rectangle(&self, (from, to): (Point, Point)) -> Option<(Point, Point)> {
        let (x0, y0) = self.place(from);
        let (x1, y1) = self.place(to);
        let bottom_left = (x0.min(x1).max(0.0), y0.min(y1).max(0.0));
        let top_right = (x0.max(x1).min(1.0), y0.max(y1).min(1.0));
        let is_in_view = bottom_left.0 <= top_right.0 && bottom_left.1 <= top_right.1;
        (is_in_view && !(x0 + x1 + y0 + y1).is_nan()).then_some((bottom_left, top_right))
    }
}

fn has(panel: &Panel, is_wanted: impl Fn(&Mark) -> bool) -> bool {
    panel.layers.iter().any(|layer| is_wanted(&layer.mark))
}

/// A density stands on the axis, as bars do. An area among points is a band.
fn is_density(panel: &Panel) -> bool {
    has(panel, |mark| matches!(mark, Mark::Area(_)))
        && !has(panel, |mark| {
            matches!(mark, Mark::Points(_) | Mark::Bubbles(_))
        })
}
