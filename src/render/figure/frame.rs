//! From a panel's data coordinates to the unit square.

use super::geometry::{Segment, is_inside};
use super::ruler::{Padding, Ruler};
use crate::report::figure::{Mark, Panel, Point};

/// The share of the data's range that is added at each end, to keep points off the axes. As in R.
const PADDING: f64 = 0.04;

/// A panel's two rulers.
pub struct Frame {
    pub x: Ruler,
    pub y: Ruler,
}

impl Frame {
    pub fn of(panel: &Panel) -> Self {
        let [x_extent, y_extent] = panel.extent();
        let share = if panel.heat().is_some() { 0.0 } else { PADDING };
        let x_padding = Padding {
            low: share,
            high: share,
        };
        let mut y_padding = x_padding;
        if y_extent.0 == 0.0 && stands_on_axis(panel) {
            y_padding.low = 0.0;
        }
        Self {
            x: Ruler::new(&panel.x, x_extent, x_padding),
            y: Ruler::new(&panel.y, y_extent, y_padding),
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

    /// The places of the points that are in view.
    pub fn visible(&self, points: &[Point]) -> impl Iterator<Item = Point> {
        points
            .iter()
            .map(|&point| self.place(point))
            .filter(|&place| is_inside(place))
    }

    /// The parts of a line that are in view.
    pub fn segments(&self, line: &[Point]) -> impl Iterator<Item = Segment> {
        line.windows(2)
            .filter_map(|pair| Segment::new(self.place(pair[0]), self.place(pair[1])).clipped())
    }
}

/// Bars and densities do. An area among points is a band.
fn stands_on_axis(panel: &Panel) -> bool {
    let marks = || panel.layers.iter().map(|layer| &layer.mark);
    let has_bars = marks().any(|mark| matches!(mark, Mark::Bars(_)));
    let has_area = marks().any(|mark| matches!(mark, Mark::Area(_)));
    let has_points = marks().any(|mark| matches!(mark, Mark::Points(_)));
    has_bars || (has_area && !has_points)
}
